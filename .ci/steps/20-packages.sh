#!/usr/bin/env bash
# Every package works from its tarball, and tessamp from this repository's git address.
set -euo pipefail
npm run --silent pack:check
