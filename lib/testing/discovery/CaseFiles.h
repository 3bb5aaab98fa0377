// Pairing the files of `--cases` by the names that judges and courses give
// them.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::suite {

/// Paths are from the folder.
struct CasePair {
  std::string Name, Input, Output;
};

struct CaseFiles {
  /// By name, with 2 ahead of 10.
  std::vector<CasePair> Pairs;
  /// The other files, but for hidden ones.
  std::vector<std::string> LeftOut;
};

/// Looks in subfolders too. Fails if there is no case, or if one lacks a half.
Expected<CaseFiles> findCaseFiles(const std::string &Folder);

} // namespace repair::suite
