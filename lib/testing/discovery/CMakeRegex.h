// Regular expressions in CMake's dialect.
#pragma once

#include "support/Error.h"
#include "llvm/Support/Regex.h"
#include <memory>

namespace repair::suite {

/// `^` and `$` are the ends of the whole text, `.` matches a newline, braces
/// are plain, and a backslash makes any character plain. As in CTest, a pattern
/// that is not valid matches nothing.
class CMakeRegex {
public:
  explicit CMakeRegex(StringRef Pattern);

  bool foundIn(StringRef Text) const { return Compiled->match(Text); }

private:
  std::shared_ptr<const llvm::Regex> Compiled;
};

} // namespace repair::suite
