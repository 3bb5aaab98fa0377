// Which sources are the code under test, and so may be edited.
#pragma once

#include "testing/Suite.h"

namespace repair {

enum class Role {
  /// Code under test, within the paths that the user named.
  Editable,
  /// Code under test, outside those paths.
  Excluded,
  Test,
  /// A test framework, or generated or system code.
  Foreign,
};

class Scope {
public:
  /// `Tests` is null where there is no suite.
  Scope(const Project &Proj, const Suite *Tests, const SourceFiles &Sources,
        const Options &Opts);

  /// `File` is a path from the project root.
  Role roleOf(StringRef File) const;
  bool editable(StringRef File) const { return roleOf(File) == Role::Editable; }

private:
  std::map<std::string, Role, std::less<>> Roles;
  /// `Sources` and the paths that the user named, from the project root.
  std::vector<std::string> Globs, Paths;
};

} // namespace repair
