// From clang-repair's arguments, and `.clang-repair`, to its options.
#pragma once

#include "config/Commands.h"
#include "config/Options.h"

namespace repair {

struct ParsedCommandLine {
  /// Empty for the repair itself.
  std::string Subcommand;
  Options Opts;
  /// If set, all there is to do is print it: the help, the version or the
  /// configuration.
  std::optional<std::string> Answer;
};

/// `Words` is without the program's name. `Directory` is absolute.
Expected<ParsedCommandLine> parseCommandLine(ArrayRef<std::string> Words,
                                             std::string Directory,
                                             Environment Env);

/// The subcommands, for the manual and the shell completion.
const ProgramInfo &repairProgram();

/// The cores that this process may use, a container's quota included.
unsigned availableCores();

} // namespace repair
