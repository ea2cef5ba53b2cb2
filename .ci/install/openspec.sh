#!/usr/bin/env bash
# Installs OpenSpec, whose own CLI must find a change complete once planwave has run it.
set -euo pipefail

version=1.13.2
folder=target/tools/openspec

if grep -qs "\"version\": \"$version\"" "$folder/node_modules/@fission-ai/openspec/package.json"; then
  exit 0
fi
if ! command -v npm >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends nodejs npm
fi

mkdir -p "$folder"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" "@fission-ai/openspec@$version"
