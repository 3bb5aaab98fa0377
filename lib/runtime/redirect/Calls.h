// Standing in for a function of the C library.
#pragma once

#include "runtime/redirect/Paths.h"
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <dlfcn.h>

namespace repair::redirect {

/// Every argument and result that we pass on is an integer or a pointer, and
/// those travel alike. So one signature serves all the functions.
using Word = char *;
using CallArguments = std::array<Word, 6>;

inline int asInt(Word Value) { return int(reinterpret_cast<intptr_t>(Value)); }
inline Word asWord(intptr_t Value) { return __builtin_bit_cast(Word, Value); }

/// The sandbox that this process was started in. It is empty outside one.
const PathMap &pathMap();
/// Its `NAME=VALUE`, or null.
const char *redirectSetting();

/// The function that a stand-in hides.
class RealFunction {
public:
  constexpr explicit RealFunction(const char *Name) : Name(Name) {}

  Word operator()(const CallArguments &Args) {
    if (!Found)
      Found = dlsym(RTLD_NEXT, Name);
    return reinterpret_cast<Word (*)(Word, ...)>(Found.load())(
        Args[0], Args[1], Args[2], Args[3], Args[4], Args[5]);
  }

  /// For a call that no signal interrupts, but while it waits for the
  /// supervisor.
  Word uninterrupted(const CallArguments &Args) {
    const int Before = errno;
    while (true) {
      errno = Before;
      char *const Result = (*this)(Args);
      if (asInt(Result) != -1 || errno != EINTR)
        return Result;
    }
  }

private:
  const char *Name;
  std::atomic<void *> Found = nullptr;
};

} // namespace repair::redirect

/// Exports `Name`, which returns `Handler(Real, Arguments)`.
#define STAND_IN(Name, ...)                                                    \
  [[gnu::visibility("default")]] Word standIn##Name(Word, Word, Word, Word,    \
                                                    Word, Word) asm(#Name);    \
  Word standIn##Name(Word A, Word B, Word C, Word D, Word E, Word F) {         \
    static constinit RealFunction Real(#Name);                                 \
    return __VA_ARGS__(Real, {A, B, C, D, E, F});                              \
  }
