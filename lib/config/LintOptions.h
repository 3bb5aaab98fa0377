// The options of `lint`.
#pragma once

#include <string>

namespace repair {

struct LintOptions {
  /// Globs, applied after "repair-*".
  std::string Checks;
  bool ListChecks = false, WarningsAsErrors = false;
  bool ValidateFixes = true;
};

} // namespace repair
