#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh build bundle test
tools/setup-review-tests.sh
cmake --preset default
cmake --build --preset default
ctest --preset default -j "$(nproc)" "$@"
