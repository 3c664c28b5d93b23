#!/usr/bin/env bash
# Checks both math libraries and the decimal.js oracles against independent test vectors, where those are present.
set -euo pipefail

vectors=../shared/vectors
if [ ! -d "$vectors" ]; then
  echo "Skipped the math vectors: $vectors is absent."
  exit 0
fi
for accelerator in host wasm; do
  npm run -s conformance -- math --vectors "$vectors" --accelerator "$accelerator"
done
