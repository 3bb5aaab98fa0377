// Errors that a caller can tell from others.
#pragma once

#include "support/Error.h"

namespace repair {

/// Derive `Kind` from this. It prints as its message alone, as `fail` does.
template <class Kind>
struct ErrorKind : llvm::ErrorInfo<Kind, llvm::StringError> {
  static inline char ID = 0;
  explicit ErrorKind(const std::string &Message) // NOLINT(*-crtp-*)
      : llvm::ErrorInfo<Kind, llvm::StringError>(
            Message, llvm::inconvertibleErrorCode()) {}
};

/// The project does not compile or link as it stands.
struct BuildFailure : ErrorKind<BuildFailure> {
  using ErrorKind::ErrorKind;
};

} // namespace repair
