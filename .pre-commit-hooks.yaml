# Both hooks run the clang-repair on the PATH.
- id: clang-repair-lint
  name: clang-repair lint
  description: Fails on static findings in the C and C++ files being committed.
  entry: clang-repair lint --warnings-as-errors
  language: system
  types_or: [c, c++]
  require_serial: true
- id: clang-repair
  name: clang-repair
  description: Runs the tests before a push, and prints fixes for those that fail.
  entry: clang-repair
  language: system
  types_or: [c, c++]
  pass_filenames: false
  stages: [push]
