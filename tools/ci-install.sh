#!/usr/bin/env bash
# Installs clang-repair under PREFIX for a CI job, unless a cache has put it there already.
# Usage: tools/ci-install.sh PREFIX
set -euo pipefail
prefix=$(realpath -m "$1")
cd "$(dirname "$0")/.."

tools/setup.sh build
[ ! -x "$prefix/bin/clang-repair" ] || exit 0

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cmake --preset default -B "$build" -DBUILD_TESTING=OFF -DREPAIR_WERROR=OFF >/dev/null
cmake --build "$build"
cmake --install "$build" --prefix "$prefix" >/dev/null
