#!/usr/bin/env bash
# Unpacks GSD, whose own `gsd-tools` must be able to read the files that a run writes.
set -euo pipefail

version=1.42.3
folder=target/tools/gsd

if grep -qs "\"version\": \"$version\"" "$folder/package.json"; then
  exit 0
fi
if ! command -v npm >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends nodejs npm
fi

download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
npm pack --silent --pack-destination "$download" "get-shit-done-cc@$version" >/dev/null
rm -rf "$folder"
mkdir -p "$folder"
tar -xzf "$download"/*.tgz -C "$folder" --strip-components 1
