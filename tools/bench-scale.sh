#!/usr/bin/env bash
# Repairs one bug in a generated project, and in one with ten times its files and tests.
# Usage: tools/bench-scale.sh [FOLDER]    The folder, build/scale by default, must not exist.
# MODULES: the smaller project's source files (30). REPAIR: the clang-repair to measure.
set -euo pipefail
shopt -s inherit_errexit
top=$(cd "$(dirname "$0")/.." && pwd)
work=${1:-$top/build/scale}
repair=${REPAIR:-$top/build/bin/clang-repair}
small=${MODULES:-30}

# Module N has twenty fees, and a test program with a case for each of five.
# The first fee of the first module has '>' for '>='.
write_module() {
  local module=$1 fee operator
  for fee in $(seq 20); do
    operator='>='
    [ "$module.$fee" != 1.1 ] || operator='>'
    printf 'int fee%s_%s(int total) {\n  if (total %s %s)\n    return 0;\n  return %s;\n}\n' \
      "$module" "$fee" "$operator" $((fee * 10)) "$fee"
  done >"src/fees$module.c"
  {
    echo '#include <stdlib.h>'
    for fee in $(seq 5); do echo "int fee${module}_$fee(int);"; done
    printf 'int main(int count, char **words) {\n  switch (atoi(words[count - 1])) {\n'
    for fee in $(seq 5); do
      echo "  case $fee: return fee${module}_$fee($((fee * 10 - 1))) != $fee ||"
      echo "    fee${module}_$fee($((fee * 10))) || fee${module}_$fee($((fee * 10 + 1)));"
    done
    printf '  }\n  return 1;\n}\n'
  } >"test/check$module.c"
}

# Prints the seconds and the peak KiB of the largest process.
measure() {
  local modules=$1 module
  mkdir -p "$work/$modules/"{src,test}
  cd "$work/$modules"
  for module in $(seq "$modules"); do write_module "$module"; done
  cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.20)
project(fees C)
enable_testing()
file(GLOB sources src/*.c)
add_library(fees \${sources})
foreach(module RANGE 1 $modules)
  add_executable(check\${module} test/check\${module}.c)
  target_link_libraries(check\${module} fees)
  foreach(fee RANGE 1 5)
    add_test(NAME fee\${module}_\${fee} COMMAND check\${module} \${fee})
  endforeach()
endforeach()
CMAKE
  cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
  cmake --build build >/dev/null
  /usr/bin/time -o ../usage -f '%e %M' "$repair" -p build -q --exit-zero \
    --work-dir="$work/cache$modules" --diff=../fix.diff >/dev/null
  grep -q '^+  if (total >= 10)' ../fix.diff || {
    echo "the first fix in $PWD is not the right one" >&2
    exit 1
  }
  cat ../usage
}

"$top/tools/setup.sh" bench
mkdir "$work"
work=$(realpath "$work")
before=$(measure "$small")
after=$(measure $((small * 10)))
echo "$small $before $after" | awk '{
  printf "%5d modules: %6.1f s, %5d MiB\n", $1, $2, $3 / 1024
  printf "%5d modules: %6.1f s, %5d MiB\n", $1 * 10, $4, $5 / 1024
  printf "ratios: time %.1f, memory %.1f\n", $4 / $2, $5 / $3 }'
