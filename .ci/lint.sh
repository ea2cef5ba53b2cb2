#!/usr/bin/env bash
# Lints what is not Rust: the stand-in servers and the shell scripts. Needs .ci/install/agents.sh to have run.
set -euo pipefail

lint=target/tools/lint/bin
"$lint/ruff" check --no-cache fixtures/model fixtures/github tests
"$lint/ruff" format --no-cache --check fixtures/model fixtures/github
"$lint/mypy" --strict --cache-dir target/mypy fixtures/model
"$lint/mypy" --strict --cache-dir target/mypy fixtures/github
git ls-files -z '*.sh' .ci/run .ci/package | xargs -0 shellcheck
target/tools/actionlint/bin/actionlint
