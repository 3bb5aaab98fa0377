// Reading what the preprocessor prints under `-E -dD -dI`.
#pragma once

#include "support/Error.h"

namespace repair {

/// A file as the listing names it.
struct ListedFile {
  std::string Path;
  bool IsEdited = false;
};

/// The text of a header that includes all that the unit reads ahead of its own
/// code and of the code of any edited file, and defines what the unit does.
std::string
leadingIncludes(StringRef Listing,
                llvm::function_ref<ListedFile(const std::string &)> Resolve);

/// All that the compiler proper would get, without white space.
std::string listedCode(StringRef Listing);

} // namespace repair
