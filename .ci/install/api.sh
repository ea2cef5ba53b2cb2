#!/usr/bin/env bash
# Installs the official MCP client and schemathesis, which test the API from outside.
set -euo pipefail

folder=target/tools/api
pins=(mcp==2.4.1 schemathesis==4.32.5)

if [ "$(cat "$folder/pins" 2>/dev/null)" = "${pins[*]}" ]; then
  exit 0
fi
if ! command -v ip >/dev/null || ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends iproute2 python3 python3-venv
fi

python3 -m venv "$folder"
"$folder/bin/python" -m pip install -q --disable-pip-version-check "${pins[@]}"
echo "${pins[*]}" >"$folder/pins"
