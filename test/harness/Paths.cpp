#include "harness/Paths.h"

#include "support/Files.h"

namespace repair::test {

std::string sourcePath(StringRef Relative) {
  return joinPath(SOURCE_DIR, Relative);
}

std::string builtPath(StringRef Relative) {
  return joinPath(BINARY_DIR, Relative);
}

} // namespace repair::test
