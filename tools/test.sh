#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh build bundle test
tools/setup-review-tests.sh
# tools/lint.sh may be running beside this.
flock CMakePresets.json cmake --preset default
flock CMakePresets.json cmake --build --preset default
ctest --preset default -j "$(nproc)" "$@"
