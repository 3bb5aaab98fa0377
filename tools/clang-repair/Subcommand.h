// What a subcommand's file needs to register itself.
#pragma once

#include "config/Options.h"
#include "report/LiveView.h"
#include "support/Progress.h"

namespace repair {

enum ExitStatus { Done = 0, FixOffered = 1, CannotRun = 2, NoFix = 3 };

struct Invocation {
  const Options &Opts;
  /// Cancelled by SIGINT, SIGTERM and SIGHUP.
  const Deadline &Until;
  /// Writes to stderr. Begin a phase named "" to clear the live line.
  Progress &Status;
  /// Shows results as they come, and has what it has shown.
  LiveView &Live;
  /// Set once `--report` has the result, which a later error must not replace.
  bool &Reported;
};

/// `main` prints an error, reports it and exits with `CannotRun`, and applies
/// `--exit-zero`.
using RunSubcommand = Expected<ExitStatus> (*)(const Invocation &);

/// Define one at namespace scope. The repair itself is named "".
struct Subcommand {
  Subcommand(StringRef Name, RunSubcommand Run) { all()[Name] = Run; }

  static std::map<StringRef, RunSubcommand> &all() {
    static std::map<StringRef, RunSubcommand> Table;
    return Table;
  }
};

} // namespace repair
