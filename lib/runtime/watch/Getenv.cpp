// A preloaded library that notes when a program asks for a variable that we
// withheld. It calls nothing that a sanitizer intercepts, since it may run
// before one is ready.
#include "runtime/Notes.h"
#include <array>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace repair::supervisor {
namespace {

/// A copy of `WatchVariable`, in which each line ends with a null.
std::array<char, 32 << 10> Watched;
size_t WatchedSize = 0;

/// What follows `Name` and then `End` at the start of `Text`, or null.
char *after(char *Text, const char *Name, char End) {
  for (; *Name && *Text == *Name; ++Name)
    ++Text;
  return !*Name && *Text == End ? Text + 1 : nullptr;
}

char *lookUp(const char *Name) {
  for (char **Entry = environ; *Name && Entry && *Entry; ++Entry)
    if (char *Value = after(*Entry, Name, '='))
      return Value;
  return nullptr;
}

[[gnu::constructor]] void readWatched() {
  const char *Lines = WatchedSize ? nullptr : lookUp(WatchVariable);
  for (; Lines && *Lines && WatchedSize + 1 < Watched.size(); ++Lines)
    Watched[WatchedSize++] = *Lines == '\n' ? '\0' : *Lines;
}

/// Takes the name off the list. Gives its length, or 0 if it was not there.
size_t forget(const char *Name) {
  readWatched();
  for (size_t Pos = 1; *Name && Pos < WatchedSize; ++Pos)
    if (const char *End =
            Watched[Pos - 1] ? nullptr : after(&Watched[Pos], Name, '\0')) {
      Watched[Pos] = '=';
      return End - 1 - &Watched[Pos];
    }
  return 0;
}

char *watchedLookUp(const char *Name) {
  char *Value = lookUp(Name);
  const size_t Length = Value ? 0 : forget(Name);
  if (Length == 0)
    return Value;
  const long File = syscall(SYS_openat, AT_FDCWD, Watched.data(),
                            O_WRONLY | O_APPEND | O_CLOEXEC);
  const Note Kind = Note::Variable;
  const struct {
    const void *Start;
    size_t Size;
  } Record[] = {{&Kind, 1}, {Name, Length + 1}};
  syscall(SYS_writev, File, Record, 2);
  syscall(SYS_close, File);
  return nullptr;
}

} // namespace

#define EXPORTED(Result, Name, Symbol, Parameter)                              \
  [[gnu::visibility("default")]] Result Name(Parameter) asm(Symbol);           \
  Result Name(Parameter)

EXPORTED(char *, get, "getenv", const char *Name) {
  return watchedLookUp(Name);
}

EXPORTED(char *, getSecurely, "secure_getenv", const char *Name) {
  return watchedLookUp(Name);
}

/// A program that removes a variable would lack it anywhere.
EXPORTED(int, unset, "unsetenv", const char *Name) {
  if (Name)
    forget(Name);
  return reinterpret_cast<int (*)(const char *)>(dlsym(RTLD_NEXT, "unsetenv"))(
      Name);
}

/// For when a test runner replaces `ASAN_OPTIONS`.
EXPORTED(const char *, sanitizerOptions, "__asan_default_options", ) {
  return "verify_asan_link_order=0";
}

} // namespace repair::supervisor
