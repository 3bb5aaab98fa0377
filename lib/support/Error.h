// Making and passing on errors.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace repair {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

/// `llvm::formatv` as a string. It is an object so that an argument of an LLVM
/// type cannot bring in `llvm::format`.
inline constexpr auto format = // NOLINT(readability-identifier-naming)
    []<class... Ts>(const char *Format, Ts &&...Values) {
      return llvm::formatv(Format, std::forward<Ts>(Values)...).str();
    };

/// An error for the user to read: it names the cause and, where there is one,
/// the next step.
template <class... Ts> Error fail(const char *Format, Ts &&...Values) {
  return llvm::createStringError(
      llvm::inconvertibleErrorCode(),
      repair::format(Format, std::forward<Ts>(Values)...));
}

namespace detail {
inline Error takeError(Error &E) { return std::move(E); }
template <class T> Error takeError(Expected<T> &E) { return E.takeError(); }
inline void takeValue(Error &) {}
template <class T> T takeValue(Expected<T> &E) { return std::move(*E); }
} // namespace detail

} // namespace repair

/// The value of an `Expected`, or nothing for an `Error`. On failure, returns
/// the error from the enclosing function.
#define TRY(...)                                                               \
  ({                                                                           \
    auto TryResult = (__VA_ARGS__);                                            \
    if (::llvm::Error TryError = ::repair::detail::takeError(TryResult))       \
      return TryError;                                                         \
    ::repair::detail::takeValue(TryResult);                                    \
  })
