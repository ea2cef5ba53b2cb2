#!/usr/bin/env bash
# Installs GitHub's command line, which the pull request tests point at a stand-in server.
set -euo pipefail

version=2.102.0
folder=$PWD/target/tools/gh

if [ -x "$folder/bin/gh" ] && compgen -G "$folder/conda-meta/gh-$version-*.json" >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "error: installing \`gh\` needs \`micromamba\` on PATH" >&2
  exit 1
fi

rm -rf "$folder"
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "gh=$version"
