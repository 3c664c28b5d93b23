#!/usr/bin/env bash
# Checks both math libraries and the decimal.js oracles against independent test vectors, where those are present.
set -euo pipefail

for vectors in ../shared/vectors ../shared/vectors-hard; do
  if [ ! -d "$vectors" ]; then
    echo "Skipped the math vectors: $vectors is absent."
    continue
  fi
  for accelerator in host wasm; do
    npm run -s conformance -- math --vectors "$vectors" --accelerator "$accelerator"
  done
done
