// Parsing a command line in a temporary folder.
#pragma once

#include "config/CommandLine.h"
#include "harness/Folder.h"

namespace repair::test {

inline Options parse(const Folder &Project,
                     const std::vector<std::string> &Words,
                     StringRef From = "") {
  return must(parseCommandLine(Words, Project.path(From), {})).Opts;
}

inline std::string answer(const Folder &Project,
                          const std::vector<std::string> &Words) {
  return must(parseCommandLine(Words, Project.path(), {})).Answer.value();
}

inline std::string refusal(const Folder &Project,
                           const std::vector<std::string> &Words) {
  return errorOf(parseCommandLine(Words, Project.path(), {}));
}

} // namespace repair::test
