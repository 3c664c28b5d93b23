#!/usr/bin/env bash
# `npm test` ran on the machine's Node. This runs the toolchains and the workers on Node 24 too.
set -euo pipefail

prefix="${TMPDIR:-/tmp}/node-24"
[ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge nodejs=24
export PATH="$prefix/bin:$PATH"
node --version | grep '^v24\.'
npx vitest run apps/acceptance/test/toolchains.test.ts libs/backend-{wasm,native}/test/process.test.ts
node apps/conformance/dist/cli.js run --accelerator wasm
