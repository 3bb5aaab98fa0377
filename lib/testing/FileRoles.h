// Which sources are the code under test, and so may be edited.
#pragma once

#include "testing/Suite.h"

namespace repair {

enum class FileRole {
  /// Code under test, within the paths that the user named.
  Editable,
  /// Code under test, outside those paths.
  Excluded,
  Test,
  /// A test framework, or generated or system code.
  Foreign,
};

class FileRoles {
public:
  /// `Tests` is null where there is no suite.
  FileRoles(const Project &Proj, const Suite *Tests, const SourceFiles &Sources,
            const Options &Opts);

  /// `File` is a path from the project root.
  FileRole roleOf(StringRef File) const;
  bool editable(StringRef File) const {
    return roleOf(File) == FileRole::Editable;
  }

private:
  std::map<std::string, FileRole, std::less<>> Roles;
  /// `Sources` and the paths that the user named, from the project root.
  std::vector<std::string> Globs, Paths;
};

} // namespace repair
