#!/usr/bin/env bash
# Installs what is missing, builds clang-repair, and repairs a copy of the example.
set -euo pipefail
cd "$(dirname "$0")/.."

step() { printf '\n==> %s\n' "$*"; }

tools/setup.sh build
step "Building clang-repair"
cmake --preset default >/dev/null
cmake --build --preset default --target clang-repair
program=$PWD/build/bin/clang-repair

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r docs/examples/shipping/. "$copy"
cd "$copy"

step "Building a copy of docs/examples/shipping; one of its tests fails"
cmake -S . -B build -G Ninja >/dev/null
cmake --build build
if build/shipping_test --gtest_brief=1; then
  echo "The example's tests should have failed." >&2
  exit 1
fi

step "clang-repair -p build --fix"
"$program" -p build --fix

step "Building it again; all its tests pass"
cmake --build build
build/shipping_test --gtest_brief=1
