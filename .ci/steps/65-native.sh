#!/usr/bin/env bash
# The native accelerator with GCC and with Clang: as users build it, under the address and undefined-behaviour
# sanitisers, and compiled for AArch64 and AVX-512. Every kernel is a build, so each takes its own share of the suite.
set -euo pipefail
check=tools/native/check.sh

with() {
  $check "$1" 16 "$2" 8
  $check "$1+sanitisers" 16 $(($2 + 2)) 6
  $check "$1+sanitisers+8" 16 $(($2 + 4)) 6
  $check "$1+sanitisers+16" 32 $(($2 + 6)) 4
}

with clang 0 &
other=$!
with gcc 1
$check cross 32 8
wait "$other"
