#!/usr/bin/env bash
# `npm run test:long` runs the conformance suite in gpu.js's webgl2 mode. This runs it in the two modes that Node has.
set -euo pipefail

check() {
  local summary status=0
  summary=$(npm run --silent conformance -- run --accelerator "gpujs:$1") || status=$?
  echo "$summary"
  [ "$status" = 0 ] && grep -q ' 0 failed, 0 unsupported in ' <<< "$summary"
}

check cpu &
other=$!
check webasm
wait "$other"
