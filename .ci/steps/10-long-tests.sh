#!/usr/bin/env bash
# The tests that `npm test` leaves out, to stay under ten minutes on two cores.
set -euo pipefail

npm run test:long
