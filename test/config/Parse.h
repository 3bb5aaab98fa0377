// Parsing a command line in a temporary folder.
#pragma once

#include "config/CommandLine.h"
#include "harness/Folder.h"

namespace repair::test {

inline Options parse(const Folder &In, const std::vector<std::string> &Words,
                     StringRef From = "") {
  return must(parseCommandLine(Words, In.path(From), {})).Opts;
}

inline std::string answer(const Folder &In,
                          const std::vector<std::string> &Words) {
  return must(parseCommandLine(Words, In.path(), {})).Answer.value();
}

inline std::string refusal(const Folder &In,
                           const std::vector<std::string> &Words) {
  return errorOf(parseCommandLine(Words, In.path(), {}));
}

} // namespace repair::test
