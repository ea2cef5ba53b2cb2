#!/usr/bin/env bash
# Installs the agent CLIs that the tests drive, and the linters for the scripted model, in target/tools.
set -euo pipefail

tools=$PWD/target/tools
mkdir -p "$tools"

# once FOLDER INSTALLER PACKAGE...: installs, unless the folder already holds exactly these packages.
once() {
  local folder=$tools/$1 install=$2
  shift 2
  if [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]]; then
    rm -rf "$folder"
    mkdir -p "$folder"
    "$install" "$folder" "$@"
    echo "$*" >"$folder/.installed"
  fi
}

from_npm() {
  local folder=$1
  shift
  npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error "$@"
}

from_npm_with_scripts() {
  local folder=$1
  from_npm "$@"
  # These two need their install scripts, which may start the CLI: they get no network and no logins.
  mkdir "$folder/.home"
  unshare --net --map-root-user env -i HOME="$folder/.home" PATH="$folder/node_modules/.bin:$PATH" \
    npm rebuild --prefix "$folder" --loglevel error @anthropic-ai/claude-code opencode-ai
  rm -rf "$folder/.home"
}

from_pypi() {
  local folder=$1
  shift
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}

missing=()
for pair in tmux:tmux bwrap:bubblewrap ip:iproute2 nsenter:util-linux ps:procps shellcheck:shellcheck; do
  command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
fi

once agents from_npm_with_scripts "node-linux-$(node -p process.arch)@22.24.0" @anthropic-ai/claude-code@2.1.358 \
  @openai/codex@0.177.3 opencode-ai@1.19.5 @google/gemini-cli@0.72.0
once acp from_npm @agentclientprotocol/claude-agent-acp@0.101.0 @agentclientprotocol/codex-acp@2.13.0 \
  @qwen-code/qwen-code@0.24.4
once aider from_pypi aider-chat==0.86.2
once lint from_pypi ruff==0.17.8 mypy==2.5.0
