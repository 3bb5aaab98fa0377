#include "support/TemporaryFolder.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

namespace repair {

Expected<std::unique_ptr<TemporaryFolder>>
TemporaryFolder::make(StringRef Prefix) {
  llvm::SmallString<128> Made;
  if (const std::error_code Code =
          llvm::sys::fs::createUniqueDirectory(Prefix, Made))
    return fail("cannot make a temporary folder: {0}", Code.message());
  return std::unique_ptr<TemporaryFolder>(
      new TemporaryFolder(std::string(Made)));
}

TemporaryFolder::~TemporaryFolder() {
  std::ignore = llvm::sys::fs::remove_directories(Path);
}

} // namespace repair
