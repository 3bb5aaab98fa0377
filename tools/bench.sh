#!/usr/bin/env bash
# Measures speed and break-and-fix on GoogleMock, from Debian's googletest package.
# Usage: tools/bench.sh [FOLDER]    The folder, build/bench by default, keeps the cases and results.
# COUNT: how many faults to seed (10). BENCH: a clang-repair-bench to use instead of building one.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)
work=${1:-$top/build/bench}

"$top/tools/setup.sh" build bench
if [ -z "${BENCH:-}" ]; then
  (cd "$top" && cmake --preset default && cmake --build --preset default --target clang-repair-bench)
  BENCH=$top/build/bin/clang-repair-bench
fi

if [ ! -d "$work/cases/break-001" ]; then
  mkdir -p "$work/project"
  cp -r /usr/src/googletest/google{test,mock} "$work/project"
  cp "$top/tools/clang-repair-bench/googlemock.cmake" "$work/project/CMakeLists.txt"
  "$BENCH" break "$work/project" -o "$work/cases" --count="${COUNT:-10}" -- \
    --sources='googlemock/src/gmock-*.cc' --sources=googlemock/src/gmock.cc
fi
"$BENCH" speed "$work/cases/break-001" --json="$work/speed.json"
"$BENCH" run "$work/cases" --by=group -- --time-limit=120
