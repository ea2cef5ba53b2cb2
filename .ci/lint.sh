#!/usr/bin/env bash
# Lints what is not Rust: the scripted model and the shell scripts. Needs .ci/install/agents.sh to have run.
set -euo pipefail

lint=target/tools/lint/bin
"$lint/ruff" check --no-cache fixtures/model tests
"$lint/ruff" format --no-cache --check fixtures/model
"$lint/mypy" --strict --cache-dir target/mypy fixtures/model
git ls-files -z '*.sh' .ci/run .ci/package | xargs -0 shellcheck
target/tools/actionlint/bin/actionlint
