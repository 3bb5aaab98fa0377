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
using Words = std::array<Word, 6>;

inline int asInt(Word Value) { return int(reinterpret_cast<intptr_t>(Value)); }
inline Word asWord(intptr_t Value) { return __builtin_bit_cast(Word, Value); }

/// The view that this process was started in. It is empty outside one.
const PathMap &view();
/// Its `NAME=VALUE`, or null.
const char *viewSetting();

/// The function that a stand-in hides.
class Hidden {
public:
  constexpr explicit Hidden(const char *Name) : Name(Name) {}

  Word operator()(const Words &With) {
    if (!Found)
      Found = dlsym(RTLD_NEXT, Name);
    return reinterpret_cast<Word (*)(Word, ...)>(Found.load())(
        With[0], With[1], With[2], With[3], With[4], With[5]);
  }

  /// For a call that no signal interrupts, but while it waits for the
  /// supervisor.
  Word uninterrupted(const Words &With) {
    const int Before = errno;
    while (true) {
      errno = Before;
      char *const Result = (*this)(With);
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
    static constinit Hidden Real(#Name);                                       \
    return __VA_ARGS__(Real, {A, B, C, D, E, F});                              \
  }
