// The calls that start a program, and the loader's search for a library.
#include "support/redirect/Calls.h"
#include "support/redirect/Redirect.h"
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace repair::redirect {
namespace {

constinit Hidden RealExecve("execve");
constinit Hidden RealExecvpe("execvpe");

/// The file of that name on the PATH as the view has it, or else the name.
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

/// Makes the call with an environment that keeps the new program in the view.
Word withView(Hidden &Real, Words With, int At) {
  char **const Given = reinterpret_cast<char **>(With[At]);
  if (!viewSetting())
    return Real(With);
  size_t Count = 0;
  while (Given && Given[Count])
    ++Count;
  auto **Env = static_cast<const char **>(
      __builtin_alloca((Count + 4) * sizeof(char *)));
  size_t Size = 0;
  std::array<std::string_view, 2> Names = {"LD_PRELOAD=", "LD_AUDIT="};
  std::array<const char *, 2> Values = {"", ""};
  for (size_t Index = 0; Index < Count; ++Index) {
    const std::string_view Entry = Given[Index];
    if (Entry.starts_with(Names[0]))
      Values[0] = Given[Index] + Names[0].size();
    else if (Entry.starts_with(Names[1]))
      Values[1] = Given[Index] + Names[1].size();
    else if (!Entry.starts_with(Variable))
      Env[Size++] = Given[Index];
  }
  std::array<PathBuffer, 2> Lists;
  for (const int Which : {0, 1}) {
    const bool HasUs = strstr(Values[Which], libraryPath());
    snprintf(Lists[Which].data(), PATH_MAX, "%s%s%s%s", Names[Which].data(),
             Values[Which], HasUs || !*Values[Which] ? "" : ":",
             HasUs ? "" : libraryPath());
    Env[Size++] = Lists[Which].data();
  }
  Env[Size++] = viewSetting();
  Env[Size] = nullptr;
  With[At] = reinterpret_cast<Word>(Env);
  return Real(With);
}

template <int Path, int Env, bool Searches>
Word starts(Hidden &Real, Words With) {
  PathBuffer Found;
  PathBuffer Mapped;
  With[Path] = const_cast<Word>(
      mapPath(Searches ? findProgram(With[Path], Found) : With[Path], Use::Read,
              Mapped));
  return withView(Real, With, Env);
}

template <bool Searches> Word inherits(Hidden &, Words With) {
  With[2] = reinterpret_cast<Word>(environ);
  return starts<0, 2, Searches>(Searches ? RealExecvpe : RealExecve, With);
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
  const Words With = {Path, reinterpret_cast<Word>(Args),
                      HasEnv ? va_arg(Rest, Word)
                             : reinterpret_cast<Word>(environ)};
  return asInt(Searches ? starts<0, 2, true>(RealExecvpe, With)
                        : starts<0, 2, false>(RealExecve, With));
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
  return Path == Buffer.data() ? Path : mapPath(Path, Use::Read, Buffer);
}

} // namespace repair::redirect
