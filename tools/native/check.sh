#!/usr/bin/env bash
# Runs a sample of the conformance suite and of generated kernels on the native accelerator, built in a given way.
#
#   tools/native/check.sh MODE STRIDE OFFSET [SEEDS]
#
# MODE is gcc or clang, optionally followed by +sanitisers and then by +8 or +16 for the portable instruction set at
# that many lanes. Or it is cross, which only compiles. It takes every STRIDE-th case, starting from OFFSET, and
# SEEDS generated kernels.
set -euo pipefail
cd "$(dirname "$0")/../.."
IFS=+ read -r compiler sanitisers lanes <<< "$1"
mapfile -t cases < <(node apps/conformance/dist/cli.js list | grep -E '^ +[A-Z0-9]+-[0-9]+/[^ ]+$' |
  awk -v stride="$2" -v offset="$3" '(NR - 1) % stride == offset { print $1 }')

backend=tools/native/forced.ts
if [ "$compiler" = cross ]; then backend=tools/native/cross.ts; else export CC=$compiler; fi
export LANES=$lanes

# Node is not built with the sanitisers, so their runtime is preloaded, into Node alone.
preload=
if [ -n "$sanitisers" ]; then
  export CC="env -u LD_PRELOAD $compiler -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
  export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0
  if [ "$compiler" = clang ]; then
    preload=$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")
  else
    preload="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libubsan.so)"
  fi
fi

status=0
output=$(LD_PRELOAD=$preload node --import tsx apps/conformance/dist/cli.js run --backend "$backend" "${cases[@]}" 2>&1) ||
  status=$?
if [ "$status" != 0 ] || ! grep ' 0 failed, 0 unsupported in ' <<< "$output" | sed "s|^$backend|$1|"; then
  echo "$output"
  exit 1
fi

if [ "${4:-0}" != 0 ]; then
  case $lanes in 8) target=portable8 ;; 16) target=portable ;; *) target=forced ;; esac
  LD_PRELOAD=$preload node apps/fuzz/dist/cli.js --from $(($3 * 1000)) --count "$4" --shrinks 0 --on "native:$target"
fi
