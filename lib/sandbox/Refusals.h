// Telling which of the things that a program was denied are our doing.
#pragma once

#include "sandbox/SandboxFS.h"

namespace repair {

struct RefusalContext {
  /// `Mirror` is the folder that a copy has its files in, or "".
  RefusalContext(const SandboxSettings &Settings, const Command &Program,
                 Layers Files, StringRef Mirror);

  /// The variables that the program would have had outside, and may need.
  std::vector<std::string> Withheld;
  std::vector<std::string> Trees, Args;
  std::string Directory, Mirror;
  Layers Files;
};

/// From a supervisor's notes. It leaves out what would have failed outside too,
/// and what libraries only try.
std::vector<Refusal> findRefusals(StringRef Notes,
                                  const RefusalContext &Context);

/// Whether a script's text reads the variable before it sets it.
bool scriptReads(StringRef Script, StringRef Name);

} // namespace repair
