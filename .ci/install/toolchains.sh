#!/usr/bin/env bash
# Installs the package managers whose projects must build in a worktree, and wheels for offline tests.
set -euo pipefail

folder=target/tools/toolchains
pins="uv==0.13.8 pnpm@10.18.0 pytest==8.4.2 setuptools==80.9.0"

if [ "$(cat "$folder/pins" 2>/dev/null)" = "$pins" ]; then
  exit 0
fi
if ! command -v npm >/dev/null || ! command -v make >/dev/null || ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends nodejs npm make python3 python3-venv
fi

read -r uv pnpm pytest setuptools <<<"$pins"
rm -rf "$folder"
mkdir -p "$folder"
python3 -m venv "$folder/python"
"$folder/python/bin/python" -m pip install -q --disable-pip-version-check "$uv"
"$folder/python/bin/python" -m pip download -q --disable-pip-version-check --dest "$folder/wheels" "$pytest" "$setuptools"
npm install --silent --no-audit --no-fund --prefix "$folder/node" "$pnpm"
echo "$pins" >"$folder/pins"
