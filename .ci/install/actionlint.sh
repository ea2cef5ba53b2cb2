#!/usr/bin/env bash
# Installs the linter of GitHub workflows.
set -euo pipefail

version=1.7.12
folder=$PWD/target/tools/actionlint

if ! compgen -G "$folder/conda-meta/actionlint-$version-*.json" >/dev/null; then
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "actionlint=$version"
fi
