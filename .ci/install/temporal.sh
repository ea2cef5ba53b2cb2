#!/usr/bin/env bash
# Installs Temporal's command line, whose development server the cluster tests run against.
set -euo pipefail

version=1.7.0
folder=$PWD/target/tools/temporal

if "$folder/bin/temporal" --version 2>/dev/null | grep -qF "version $version "; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "error: installing the Temporal server needs \`micromamba\` on PATH" >&2
  exit 1
fi

rm -rf "$folder"
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "temporalio-cli=$version"
