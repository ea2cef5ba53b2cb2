#!/usr/bin/env bash
# Installs Temporal's command line, whose development server the cluster tests run against.
set -euo pipefail

version=1.7.0
folder=$PWD/target/tools/temporal

# This build does not know its own version, but its package record does.
if [ -x "$folder/bin/temporal" ] && compgen -G "$folder/conda-meta/temporalio-cli-$version-*.json" >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "error: installing the Temporal server needs \`micromamba\` on PATH" >&2
  exit 1
fi

rm -rf "$folder"
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "temporalio-cli=$version"
