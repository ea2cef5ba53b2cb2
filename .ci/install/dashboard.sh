#!/usr/bin/env bash
# Installs what tests and lints the dashboard: Chromium, Playwright, axe, TypeScript, ESLint and Prettier.
set -euo pipefail

folder=target/tools/dashboard
packages=(
  playwright-core@1.66.1 axe-core@4.14.1
  typescript@7.1.2 eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 prettier@3.10.3
)

missing=()
command -v chromium >/dev/null || missing+=(chromium fonts-inter fonts-dejavu-core)
command -v npm >/dev/null || missing+=(nodejs npm)
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

if ! grep -qsxF "${packages[*]}" "$folder/installed"; then
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --save-exact --prefix "$folder" "${packages[@]}"
  echo "${packages[*]}" >"$folder/installed"
fi
