// Finding, reading and writing `.clang-repair`.
#pragma once

#include "config/Option.h"

namespace repair {

/// The `.clang-repair` nearest above the sources, or "". The sources are at
/// `Source` if that is given, else where the build in `BuildDir` or in
/// `Directory` says, else in `Directory`.
std::string findConfigFile(StringRef Source, StringRef BuildDir,
                           StringRef Directory);

/// Sets the table's variables. Paths in the file are from its folder.
Error readConfigFile(StringRef Path, const OptionTable &Table);

/// The table's variables, as `readConfigFile` takes them.
std::string dumpConfig(const OptionTable &Table);

} // namespace repair
