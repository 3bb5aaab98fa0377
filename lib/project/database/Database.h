// Reading compile_commands.json.
#pragma once

#include "sandbox/Layers.h"

namespace repair {

/// As the file spells it, but that `Directory` is absolute.
struct DatabaseEntry {
  std::string Directory, File, Output;
  std::vector<std::string> Args;
};

/// Fails, with the next step, on a database that is malformed or empty.
Expected<std::vector<DatabaseEntry>> readDatabase(const Layers &Files,
                                                  const std::string &Path);

} // namespace repair
