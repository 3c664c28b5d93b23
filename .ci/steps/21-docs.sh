#!/usr/bin/env bash
# Links lead somewhere, code blocks work, every export has a doc comment, and docs/api.md is up to date.
set -euo pipefail
npm run --silent docs:check
npm run --silent docs:api -- --check
