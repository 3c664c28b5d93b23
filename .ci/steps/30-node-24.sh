#!/usr/bin/env bash
# The tests ran on the machine's Node. This runs the toolchains and the workers on Node 24 too.
set -euo pipefail

prefix="${TMPDIR:-/tmp}/node-24"
[ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge nodejs=24
export PATH="$prefix/bin:$PATH"
node --version | grep '^v24\.'
# What the other toolchains emit does not depend on Node's version, and has been run already.
npx vitest run apps/acceptance/test/toolchains.test.ts -t 'plain Node|tsx|tsc to CommonJS|V8 coverage'
npx vitest run libs/backend-{wasm,native}/test/process.test.ts
node apps/conformance/dist/cli.js run --accelerator wasm
