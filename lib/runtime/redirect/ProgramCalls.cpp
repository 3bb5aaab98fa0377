// The calls that start a program, and the loader's search for a library.
#include "runtime/redirect/Calls.h"
#include "runtime/redirect/Linkage.h"
#include "runtime/redirect/Redirect.h"
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace repair::redirect {
namespace {

constinit RealFunction RealExecve("execve");
constinit RealFunction RealExecvpe("execvpe");

/// The file of that name on the PATH as the sandbox has it, or else the name.
const char *findProgram(const char *Name, PathBuffer &Buffer) {
  const char *Folders = strchr(Name, '/') ? nullptr : getenv("PATH");
  while (Folders && *Folders) {
    const size_t Size = strcspn(Folders, ":");
    snprintf(Buffer.data(), Buffer.size(), "%.*s/%s", int(Size), Folders, Name);
    if (Size > 0 && access(Buffer.data(), X_OK) == 0)
      return Buffer.data();
    Folders += Size + (Folders[Size] == ':');
  }
  return Name;
}

/// Makes the call with an environment that keeps the new program in the
/// sandbox.
Word withRedirection(RealFunction &Real, CallArguments Args, int Path,
                     int ArgIndex) {
  char **const Given = reinterpret_cast<char **>(Args[ArgIndex]);
  if (!redirectSetting())
    return Real(Args);
  struct Addition {
    std::string_view Name;
    const char *Item;
    const char *Value = "";
  };
  std::array<Addition, 4> Additions = {
      {{"LD_PRELOAD=", pathMap().libraryPath()},
       {"LD_AUDIT=", pathMap().libraryPath()},
       {"ASAN_OPTIONS=", AnyLinkOrder},
       {"GLIBC_TUNABLES=", threadStorageFor(Args[Path])}}};
  size_t Count = 0;
  while (Given && Given[Count])
    ++Count;
  auto **Env = static_cast<const char **>(
      __builtin_alloca((Count + Additions.size() + 2) * sizeof(char *)));
  size_t Size = 0;
  for (size_t Index = 0; Index < Count; ++Index) {
    const std::string_view Entry = Given[Index];
    bool IsOurs = Entry.starts_with(Variable);
    for (Addition &List : Additions)
      if (Entry.starts_with(List.Name)) {
        List.Value = Given[Index] + List.Name.size();
        IsOurs = true;
      }
    if (!IsOurs)
      Env[Size++] = Given[Index];
  }
  for (const auto &[Name, Item, Value] : Additions) {
    const bool HasItem = strstr(Value, Item);
    const size_t Room = Name.size() + strlen(Value) + strlen(Item) + 2;
    auto *Entry = static_cast<char *>(__builtin_alloca(Room));
    Env[Size++] = Entry;
    for (const std::string_view Part :
         {Name.data(), Value, HasItem || !*Value ? "" : ":",
          HasItem ? "" : Item})
      Entry = std::copy(Part.begin(), Part.end(), Entry);
    *Entry = '\0';
  }
  Env[Size++] = redirectSetting();
  Env[Size] = nullptr;
  Args[ArgIndex] = reinterpret_cast<Word>(Env);
  return Real(Args);
}

template <int Path, int Env, bool Searches>
Word starts(RealFunction &Real, CallArguments Args) {
  PathBuffer Found;
  PathBuffer Mapped;
  Args[Path] = const_cast<Word>(
      pathMap().map(Searches ? findProgram(Args[Path], Found) : Args[Path],
                    Use::Read, Mapped));
  return withRedirection(Real, Args, Path, Env);
}

Word signals(RealFunction &Real, CallArguments Args) {
  return Real.uninterrupted(Args);
}

template <bool Searches> Word inherits(RealFunction &, CallArguments Args) {
  Args[2] = reinterpret_cast<Word>(environ);
  return starts<0, 2, Searches>(Searches ? RealExecvpe : RealExecve, Args);
}

/// For `execl` and its like, whose arguments end with a null.
int startListed(Word Path, Word First, va_list Rest, bool Searches,
                bool HasEnv) {
  va_list Ahead;
  va_copy(Ahead, Rest);
  size_t Count = 1;
  for (Word Next = First; Next; Next = va_arg(Ahead, Word))
    ++Count;
  va_end(Ahead);
  auto *Args = static_cast<Word *>(__builtin_alloca(Count * sizeof(Word)));
  for (size_t Index = 0; Index < Count; ++Index)
    Args[Index] = Index ? va_arg(Rest, Word) : First;
  const CallArguments CallArgs = {Path, reinterpret_cast<Word>(Args),
                                  HasEnv ? va_arg(Rest, Word)
                                         : reinterpret_cast<Word>(environ)};
  return asInt(Searches ? starts<0, 2, true>(RealExecvpe, CallArgs)
                        : starts<0, 2, false>(RealExecve, CallArgs));
}

} // namespace

#define STAND_IN_LISTED(Name, Searches, HasEnv)                                \
  [[gnu::visibility("default")]] int standIn##Name(Word, Word,                 \
                                                   ...) asm(#Name);            \
  int standIn##Name(Word Path, Word First, ...) {                              \
    va_list Rest;                                                              \
    va_start(Rest, First);                                                     \
    const int Result = startListed(Path, First, Rest, Searches, HasEnv);       \
    va_end(Rest);                                                              \
    return Result;                                                             \
  }

STAND_IN(kill, signals)
STAND_IN(killpg, signals)
STAND_IN(execve, starts<0, 2, false>)
STAND_IN(execvpe, starts<0, 2, true>)
STAND_IN(execv, inherits<false>)
STAND_IN(execvp, inherits<true>)
STAND_IN(posix_spawn, starts<1, 5, false>)
STAND_IN(posix_spawnp, starts<1, 5, true>)
STAND_IN_LISTED(execl, false, false)
STAND_IN_LISTED(execlp, true, false)
STAND_IN_LISTED(execle, false, true)

[[gnu::visibility("default")]] unsigned
auditVersion(unsigned) asm("la_version");
unsigned auditVersion(unsigned Loaders) { return Loaders < 2 ? Loaders : 2; }

[[gnu::visibility("default")]] const char *
auditSearch(const char *) asm("la_objsearch");
const char *auditSearch(const char *Path) {
  // The loader holds its lock, and is done with one answer before the next.
  static PathBuffer Buffer;
  return Path == Buffer.data() ? Path : pathMap().map(Path, Use::Read, Buffer);
}

} // namespace repair::redirect
