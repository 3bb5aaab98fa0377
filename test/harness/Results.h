// Unwrapping `Error` and `Expected` in tests.
#pragma once

#include "support/Error.h"
#include <stdexcept>

namespace repair::test {

/// Ends the test, with the message, if there is an error.
inline void must(Error E) {
  if (E)
    throw std::runtime_error(toString(std::move(E)));
}
template <class T> T must(Expected<T> Value) {
  must(Value.takeError());
  return std::move(*Value);
}

/// The error's message, or "" for success.
inline std::string errorOf(Error E) { return toString(std::move(E)); }
template <class T> std::string errorOf(Expected<T> Value) {
  return errorOf(Value.takeError());
}

} // namespace repair::test
