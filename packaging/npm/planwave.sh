#!/bin/sh
# The npm package's command. It becomes the binary for this machine, so signals and the exit status are planwave's own.

script=$0
while [ -L "$script" ]; do
  target=$(readlink "$script")
  case $target in
    /*) script=$target ;;
    *) script=${script%/*}/$target ;;
  esac
done
folder=$(CDPATH='' cd -P -- "${script%/*}" && pwd) || exit 2

system=$(uname -sm)
case $system in
  "Linux x86_64") platforms=linux-x64 ;;
  "Linux aarch64" | "Linux arm64") platforms=linux-arm64 ;;
  # Under Rosetta, Node and this shell can disagree about the processor.
  "Darwin arm64") platforms="darwin-arm64 darwin-x64" ;;
  "Darwin x86_64") platforms="darwin-x64 darwin-arm64" ;;
  *) platforms= ;;
esac

# npx hands its own options down, and an `npx` in a check would obey them.
if [ "${npm_command-}" = exec ]; then
  unset npm_command npm_config_package npm_config_call npm_config_yes npm_config_local_prefix
fi

# As Node would: the nearest node_modules that has the package.
while [ -n "$folder" ]; do
  for platform in $platforms; do
    binary=$folder/node_modules/planwave-$platform/bin/planwave
    [ ! -x "$binary" ] || exec "$binary" "$@"
  done
  folder=${folder%/*}
done

echo "error: no planwave binary for $system is installed" >&2
echo "help: it is an optional dependency, so install again without \`--omit=optional\`; or build it with Cargo" >&2
exit 2
