#!/usr/bin/env bash
# `npm test` runs the conformance suite in gpu.js's cpu and webgl2 modes. This runs it in the third.
set -euo pipefail
npm run --silent conformance -- run --accelerator gpujs:webasm
