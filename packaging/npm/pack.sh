#!/usr/bin/env bash
# Usage: pack.sh BINARY FOLDER
#
# Writes npm packages of a binary for this machine:
#   FOLDER/planwave-VERSION.tgz    holds the binary, and installs without a registry
#   FOLDER/registry/*.tgz          to publish: the binary's package, and a planwave that depends on every platform's
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
binary=$1
mkdir -p "$2/registry"
dist=$(cd "$2" && pwd)
version=$("$binary" --version | cut -d ' ' -f 2)
os=$(node -p process.platform)
cpu=$(node -p process.arch)
name=planwave-$os-$cpu

main=$(mktemp -d)
trap 'rm -rf "$main"' EXIT
own=$main/node_modules/$name
mkdir -p "$main/bin" "$own/bin"
install -m 755 "$here/planwave.sh" "$main/bin/planwave"
install -m 755 "$binary" "$own/bin/planwave"
cp "$here/package.json" "$here/../../LICENSE" "$own"
cp "$here/package.json" "$here/../../LICENSE" "$here/../../README.md" "$main"

cd "$own"
npm pkg set --json name="\"$name\"" version="\"$version\"" os="[\"$os\"]" cpu="[\"$cpu\"]"
npm pack --silent --pack-destination "$dist/registry"

cd "$main"
npm pkg set version="$version" bin.planwave=bin/planwave
cp package.json "$own/../plain.json"
npm pkg set optionalDependencies.planwave-{linux,darwin}-{x64,arm64}="$version"
npm pack --silent --pack-destination "$dist/registry"

# Without a network, npm would wait a minute for each optional package that it cannot fetch.
mv "$own/../plain.json" package.json
npm pkg set "dependencies.$name=$version" "bundleDependencies[0]=$name"
npm pack --silent --pack-destination "$dist"
