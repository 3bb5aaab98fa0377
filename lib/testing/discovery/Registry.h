// The places that tests are found in.
#pragma once

#include "testing/Entry.h"

namespace repair::suite {

class Executables;

/// What finding tests works with.
struct Survey {
  const Project &Proj;
  const Options &Opts;
  /// On the baseline.
  Sandbox &Box;
  Executables &Built;
  /// What a test's environment starts from.
  Environment Env;
  const Deadline &Until;
  Progress &Status;

  /// A command with that environment and modest limits, for asking questions.
  Command query(Arguments Args, std::string Directory) const {
    return {.Args = std::move(Args),
            .Directory = std::move(Directory),
            .Env = Env,
            .Limit = {.Wall = Seconds(60), .MemoryBytes = 4ULL << 30}};
  }
};

/// Tells what a runner adds to its tests' environment from what the workspace
/// adds to every program's.
class InheritedEnvironment {
public:
  static Expected<InheritedEnvironment> observe(const Survey &In);
  /// The environment to give a program so that it sees `Wanted`.
  Environment asGiven(Environment Wanted) const;

private:
  Environment Given, Seen;
};

/// From what `env -0` prints.
Environment parseEnvironment(StringRef Text);

/// A runner's log of its last run is read only up to this size.
inline constexpr uint64_t LargestLog = 64U << 20;

using Entries = std::vector<Entry>;

/// Each of these is empty for a project of another kind.
Expected<Entries> ctestEntries(const Survey &In);
Expected<Entries> mesonEntries(const Survey &In);
/// `--test-cmd`.
Entries commandEntries(const Survey &In);
/// `--cases`.
Expected<Entries> inputOutputEntries(const Survey &In);
/// The runs after linking of programs that `Known` does not start.
Entries postBuildEntries(const Survey &In, const Entries &Known);
/// The programs that look like tests, for a project that registers none.
Expected<Entries> guessedEntries(const Survey &In);

/// All of the above that apply, split into cases and selected by the options.
Expected<Entries> findEntries(const Survey &In);
/// Gives each entry its cases, joining those that run one case each.
Error splitIntoCases(const Survey &In, Entries &All);

} // namespace repair::suite
