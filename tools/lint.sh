#!/usr/bin/env bash
# Checks format, shell scripts, Python and clang-tidy's findings.
# Usage: tools/lint.sh [FOLDER...]    (default: everything)
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh build lint
# A folder of its own, since configuring rewrites files that a running CTest reads.
cmake --preset default -B build/lint >/dev/null

files() { git ls-files -z --cached --others --exclude-standard -- "${@:-.}"; }
files "$@" | { grep -zE '\.(h|c|cpp)$' || true; } |
  xargs -0r clang-format-19 --dry-run --Werror
files "$@" | { grep -zE '\.(sh|bash)$|^\.ci/run$' || true; } | xargs -0r shellcheck
python() { files "$@" | { grep -zE '\.py$' || true; }; }
python "$@" | xargs -0r flake8 --max-line-length=100
python "$@" | xargs -0r mypy --strict --ignore-missing-imports --cache-dir=/dev/null

folders=$(IFS='|' && echo "${*:-lib|tools|checks|fixpatterns|test}")
sed -nE 's/^ *"file": "(.*)",?$/\1/p' build/lint/compile_commands.json | sort -u |
  grep -E "^$PWD/(build/lint/)?($folders)/" |
  xargs -r -d '\n' -n 1 -P "$(nproc)" \
    clang-tidy-22 -p build/lint --quiet --config-file=.clang-tidy
