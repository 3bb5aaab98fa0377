// Where the checkout and the built programs are.
#pragma once

#include "support/Error.h"

namespace repair::test {

std::string sourcePath(StringRef Relative);
/// Such as "bin/clang-repair".
std::string builtPath(StringRef Relative);

} // namespace repair::test
