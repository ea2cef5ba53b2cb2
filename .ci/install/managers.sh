#!/usr/bin/env bash
# Installs Yarn 1 and 4, Bun, Poetry and Go, whose projects must build in a worktree.
set -euo pipefail

folder=$PWD/target/tools/managers
pins="yarn@1.22.22 @yarnpkg/cli-dist@4.19.0 bun@1.5.0 poetry==2.5.4 go-nocgo=1.26.3"

if [ "$(cat "$folder/pins" 2>/dev/null)" = "$pins" ]; then
  exit 0
fi

read -r yarn berry bun poetry go <<<"$pins"
rm -rf "$folder"
mkdir -p "$folder"
npm install --silent --no-audit --no-fund --prefix "$folder/node" "$yarn" "$bun"
npm rebuild --silent --prefix "$folder/node" bun
npm install --silent --no-audit --no-fund --prefix "$folder/berry" "$berry"
python3 -m venv "$folder/poetry"
"$folder/poetry/bin/python" -m pip install -q --disable-pip-version-check "$poetry"
micromamba create --quiet --yes --prefix "$folder/go" --channel conda-forge "$go"
echo "$pins" >"$folder/pins"
