#!/usr/bin/env bash
# The tests run WebGPU on SwiftShader. Lavapipe has other bugs, optimises floats as a GPU driver does, and alone
# allows tiles of 1,024 work-items. Debian's is too old for Dawn.
set -euo pipefail

prefix="${TMPDIR:-/tmp}/lavapipe"
[ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge mesa-lavapipe
export VK_ICD_FILENAMES="$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-/tmp}"
npx vitest run libs/backend-webgpu/test/{operations,kernels,failures,drivers}.test.ts
npm run --silent conformance -- run TEXT TILE TS ATOM DBG --accelerator webgpu
