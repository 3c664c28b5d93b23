#!/usr/bin/env bash
# Firefox, Bun and Deno pass the conformance suite, and pages and workerd do what the docs say.
set -euo pipefail

if ! command -v firefox-esr > /dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends firefox-esr
fi
prefix="${TMPDIR:-/tmp}/engines"
[ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge bun deno
[ -d "$prefix/npm" ] || npm install --silent --no-audit --ignore-scripts --prefix "$prefix/npm" workerd
PATH="$PATH:$prefix/bin:$prefix/npm/node_modules/.bin" npm run --silent engines:check
