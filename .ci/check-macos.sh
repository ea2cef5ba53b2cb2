#!/usr/bin/env bash
# Type-checks the default build for macOS, on Linux. Nothing is linked or run. It is not part of .ci/run.
set -euo pipefail

version=1.94.0
target=aarch64-apple-darwin
toolchain=$PWD/target/tools/rust-macos
[ -x "$toolchain/bin/cargo" ] ||
    micromamba create -q -y -p "$toolchain" -c conda-forge "rust=$version" "rust-std-$target=$version"

# A type check needs none of SQLite's C, so its compiler may do nothing.
PATH=$toolchain/bin:$PATH CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true \
    cargo check --locked --target "$target" --target-dir target/macos
