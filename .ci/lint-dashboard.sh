#!/usr/bin/env bash
# Type-checks and lints the dashboard and its browser tests. Needs .ci/install/dashboard.sh to have run.
set -euo pipefail

tools=target/tools/dashboard/node_modules/.bin
sources=(templates/dashboard tests/it/dashboard .ci/eslint.config.mjs)

"$tools/tsc" --project templates/dashboard/jsconfig.json
"$tools/eslint" --config .ci/eslint.config.mjs --max-warnings 0 "${sources[@]}"
"$tools/prettier" --print-width 120 --log-level warn --check "${sources[@]}"
