#!/usr/bin/env bash
# Installs each package in target/dist as a user would, without Rust or a registry, and runs the demo with it.
set -euo pipefail

dist=$(cd "$(dirname "$0")/../target/dist" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir bin home
for program in awk basename bash cat chmod cp cut dirname env git grep head ls mkdir mv node npm readlink rm sed sh \
    sleep sort tail test tr uname uniq wc; do
    ln -s "$(type -P "$program")" bin/
done
python3 -m venv venv

as_user() {
    env -i HOME="$scratch/home" PATH="$scratch/bin" "$@"
}

# try NAME PROGRAM INSTALL-COMMAND...
try() {
    local name=$1 program=$2 start=$SECONDS
    shift 2
    as_user "$@"
    local took=$((SECONDS - start))
    as_user "$program" demo >demo.log 2>&1 || { cat demo.log; exit 1; }
    echo "$name: installed in $took s, and ran the demo"
    [ "$took" -lt 10 ]
}

try npm npm/bin/planwave npm install --global --prefix npm --offline --ignore-scripts --silent "$dist"/*.tgz
try wheel venv/bin/planwave venv/bin/pip install --quiet --no-index --disable-pip-version-check "$dist"/*.whl
if [ "$(uname -s)" = Linux ] && readelf --program-headers venv/bin/planwave | grep INTERP; then
    echo "error: the binary is not static" >&2
    exit 1
fi
