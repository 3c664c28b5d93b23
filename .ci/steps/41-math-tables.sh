# The tables of math-precise are what their generator writes.
set -euo pipefail
npm run --silent generate -w libs/math-precise
git diff --exit-code --stat -- libs/math-precise/src/tables
