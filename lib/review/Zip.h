// Reading a stranger's zip archive, in memory and within bounds.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace repair::review {

/// The files whose names are `Wanted`, by name. Fails if they unpack to more
/// than `Largest` bytes, whatever the archive says of their sizes. Nothing is
/// written, so a name that leaves the folder, or a link, can do no harm.
Expected<std::map<std::string, std::string>>
unzip(StringRef Bytes, llvm::function_ref<bool(StringRef Name)> Wanted,
      size_t Largest);

} // namespace repair::review
