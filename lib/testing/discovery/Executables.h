// What can be told of the built programs without running them.
#pragma once

#include "testing/TestEntry.h"

namespace repair::suite {

struct Executable {
  /// It is machine code.
  bool Compiled = false;
  const TestFramework *Framework = nullptr;
  bool UsesUnity = false;
  /// It differs from the user's, or the user has none.
  bool Rebuilt = false;
  /// The project's other programs that it may start or load.
  std::vector<size_t> Starts, Loads;
};

class Executables {
public:
  Executables(const Project &Proj, const Build &Built)
      : Proj(Proj), Built(Built) {}

  bool exists(StringRef Path) const;
  /// The canonical path of what a command starts, if that is in the project's
  /// trees; else "".
  std::string startedBy(const Command &Cmd) const;
  std::optional<size_t> programAt(StringRef Path) const;
  /// Says nothing of a script or a missing file.
  const Executable &inspect(const std::string &Path);
  /// Fills in the programs that the entry may run.
  void findPrograms(TestEntry &Entry);

private:
  std::vector<size_t> mentionedBy(const Command &Cmd) const;

  const Project &Proj;
  const Build &Built;
  std::map<std::string, Executable> Seen;
};

} // namespace repair::suite
