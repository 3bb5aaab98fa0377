// The calls that take or give a file's path.
#include "runtime/redirect/Calls.h"
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace repair::redirect {
namespace {

Word withPath(RealFunction &Real, CallArguments Args, int ArgIndex, Use Access,
              bool MayWait = true) {
  PathBuffer Buffer;
  const bool FromHere = ArgIndex == 0 || asInt(Args[ArgIndex - 1]) == AT_FDCWD;
  Args[ArgIndex] =
      const_cast<Word>(Access == Use::Read && FromHere && Args[ArgIndex] &&
                               Args[ArgIndex][0] != '/'
                           ? pathMap().mapRelative(Args[ArgIndex], Buffer)
                           : pathMap().map(Args[ArgIndex], Access, Buffer));
  return MayWait ? Real(Args) : Real.uninterrupted(Args);
}

template <int ArgIndex> Word reads(RealFunction &Real, CallArguments Args) {
  return withPath(Real, Args, ArgIndex, Use::Read);
}
template <int ArgIndex> Word writes(RealFunction &Real, CallArguments Args) {
  return withPath(Real, Args, ArgIndex, Use::Write, /*MayWait=*/false);
}
template <int ArgIndex> Word enters(RealFunction &Real, CallArguments Args) {
  return withPath(Real, Args, ArgIndex, Use::Enter);
}

template <int ArgIndex> Word opens(RealFunction &Real, CallArguments Args) {
  const int Flags = asInt(Args[ArgIndex + 1]);
  return withPath(Real, Args, ArgIndex,
                  Flags & (O_WRONLY | O_RDWR | O_CREAT) ? Use::Write
                                                        : Use::Read);
}

Word opensStream(RealFunction &Real, CallArguments Args) {
  return withPath(Real, Args, 0,
                  strpbrk(Args[1], "wa+") ? Use::Write : Use::Read);
}

template <int From, int To, Use Source = Use::Write>
Word moves(RealFunction &Real, CallArguments Args) {
  PathBuffer Buffer;
  Args[From] = const_cast<Word>(pathMap().map(Args[From], Source, Buffer));
  return writes<To>(Real, Args);
}

/// The C library would open it by a call that we cannot stand in for.
Word opensSharedMemory(RealFunction &Real, CallArguments Args) {
  const char *Name = Args[0] + strspn(Args[0], "/");
  std::array<char, NAME_MAX + 10> Path = {"/dev/shm/"};
  const size_t Size = strlen(Name);
  if (Size == 0 || Size > NAME_MAX || strchr(Name, '/'))
    return Real(Args);
  memcpy(Path.data() + strlen(Path.data()), Name, Size);
  static constinit RealFunction RealOpen("open");
  return opens<0>(
      RealOpen,
      {Path.data(), asWord(asInt(Args[1]) | O_NOFOLLOW | O_CLOEXEC), Args[2]});
}

/// Landlock does not govern a file's mode, owner and times.
Word alter(RealFunction &Real, CallArguments Args, int ArgIndex,
           bool FollowLink) {
  PathBuffer Buffer;
  Args[ArgIndex] =
      const_cast<Word>(pathMap().map(Args[ArgIndex], Use::Write, Buffer));
  if (!Args[ArgIndex] ||
      !pathMap().isUnguarded(ArgIndex ? asInt(Args[0]) : AT_FDCWD,
                             Args[ArgIndex], FollowLink))
    return Real.uninterrupted(Args);
  errno = EROFS;
  return asWord(-1);
}
Word alters(RealFunction &Real, CallArguments Args) {
  return alter(Real, Args, 0, true);
}
Word altersLink(RealFunction &Real, CallArguments Args) {
  return alter(Real, Args, 0, false);
}
template <int Flags> Word altersAt(RealFunction &Real, CallArguments Args) {
  return alter(Real, Args, 1, !(asInt(Args[Flags]) & AT_SYMLINK_NOFOLLOW));
}

/// The call fills in the end of a template, which the caller must see.
template <bool GivesPath>
Word makesTemporary(RealFunction &Real, CallArguments Args) {
  PathBuffer Buffer;
  char *const Given = Args[0];
  Args[0] = const_cast<Word>(pathMap().map(Given, Use::Write, Buffer));
  char *const Result = Real(Args);
  char *const Name = strrchr(Given, '/');
  if (const char *Filled = strrchr(Args[0], '/'); Filled && Args[0] != Given)
    memcpy(Name, Filled, strnlen(Filled, strlen(Name)));
  return GivesPath && Result ? Given : Result;
}

Word makesNamelessFile(RealFunction &, CallArguments) {
  std::array<char, 20> Name = {"/tmp/tmpfileXXXXXX"};
  const int File = mkstemp(Name.data());
  if (File < 0)
    return nullptr;
  unlink(Name.data());
  return reinterpret_cast<Word>(fdopen(File, "w+b"));
}

Word givesPath(RealFunction &Real, CallArguments Args) {
  return pathMap().unmap(Real(Args));
}

/// The caller's buffer may fit the user's path, but not the mirror's.
Word givesDirectory(RealFunction &Real, CallArguments Args) {
  PathBuffer Buffer;
  if (!Args[0])
    return givesPath(Real, Args);
  if (!givesPath(Real, {Buffer.data(), asWord(PATH_MAX), asWord(PATH_MAX)}))
    return nullptr;
  const size_t Size = strlen(Buffer.data()) + 1;
  if (Size <= reinterpret_cast<size_t>(Args[1]))
    return static_cast<Word>(memcpy(Args[0], Buffer.data(), Size));
  errno = ERANGE;
  return nullptr;
}

Word resolves(RealFunction &Real, CallArguments Args) {
  PathBuffer Buffer;
  if (!pathMap().unmap(
          reads<0>(Real, {Args[0], Buffer.data(), asWord(PATH_MAX)})))
    return nullptr;
  const size_t Size = strlen(Buffer.data()) + 1;
  void *Out = Args[1] ? Args[1] : malloc(Size);
  return static_cast<Word>(Out ? memcpy(Out, Buffer.data(), Size) : nullptr);
}

Word resolvesAnew(RealFunction &Real, CallArguments Args) {
  return pathMap().unmap(reads<0>(Real, Args));
}

template <int ArgIndex> Word readsLink(RealFunction &Real, CallArguments Args) {
  PathBuffer Buffer{};
  CallArguments Ours = Args;
  Ours[ArgIndex + 1] = Buffer.data();
  Ours[ArgIndex + 2] = Ours[ArgIndex + 3] = asWord(PATH_MAX - 1);
  if (asInt(reads<ArgIndex>(Real, Ours)) < 0)
    return asWord(-1);
  const size_t Size = strnlen(pathMap().unmap(Buffer.data()),
                              reinterpret_cast<size_t>(Args[ArgIndex + 2]));
  memcpy(Args[ArgIndex + 1], Buffer.data(), Size);
  return asWord(intptr_t(Size));
}

} // namespace

// clang-format off
STAND_IN(open, opens<0>)            STAND_IN(open64, opens<0>)
STAND_IN(__open_2, opens<0>)        STAND_IN(__open64_2, opens<0>)
STAND_IN(openat, opens<1>)          STAND_IN(openat64, opens<1>)
STAND_IN(__openat_2, opens<1>)      STAND_IN(__openat64_2, opens<1>)
STAND_IN(creat, writes<0>)          STAND_IN(creat64, writes<0>)
STAND_IN(fopen, opensStream)        STAND_IN(fopen64, opensStream)
STAND_IN(freopen, opensStream)      STAND_IN(freopen64, opensStream)
STAND_IN(shm_open, opensSharedMemory)

STAND_IN(stat, reads<0>)            STAND_IN(stat64, reads<0>)
STAND_IN(lstat, reads<0>)           STAND_IN(lstat64, reads<0>)
STAND_IN(fstatat, reads<1>)         STAND_IN(fstatat64, reads<1>)
STAND_IN(__xstat, reads<1>)         STAND_IN(__xstat64, reads<1>)
STAND_IN(__lxstat, reads<1>)        STAND_IN(__lxstat64, reads<1>)
STAND_IN(__fxstatat, reads<2>)      STAND_IN(__fxstatat64, reads<2>)
STAND_IN(statfs, reads<0>)          STAND_IN(statfs64, reads<0>)
STAND_IN(statvfs, reads<0>)         STAND_IN(statvfs64, reads<0>)
STAND_IN(statx, reads<1>)           STAND_IN(pathconf, reads<0>)
STAND_IN(access, reads<0>)          STAND_IN(faccessat, reads<1>)
STAND_IN(eaccess, reads<0>)         STAND_IN(euidaccess, reads<0>)
STAND_IN(getxattr, reads<0>)        STAND_IN(lgetxattr, reads<0>)
STAND_IN(listxattr, reads<0>)       STAND_IN(llistxattr, reads<0>)
STAND_IN(opendir, reads<0>)         STAND_IN(inotify_add_watch, reads<1>)
STAND_IN(scandir, reads<0>)         STAND_IN(scandir64, reads<0>)
STAND_IN(glob, reads<0>)            STAND_IN(glob64, reads<0>)
STAND_IN(ftw, reads<0>)             STAND_IN(ftw64, reads<0>)
STAND_IN(nftw, reads<0>)            STAND_IN(nftw64, reads<0>)
STAND_IN(chdir, enters<0>)
STAND_IN(posix_spawn_file_actions_addchdir_np, enters<1>)
STAND_IN(posix_spawn_file_actions_addopen, opens<2>)

STAND_IN(mkdir, writes<0>)          STAND_IN(mkdirat, writes<1>)
STAND_IN(mkfifo, writes<0>)         STAND_IN(mkfifoat, writes<1>)
STAND_IN(mknod, writes<0>)          STAND_IN(mknodat, writes<1>)
STAND_IN(unlink, writes<0>)         STAND_IN(unlinkat, writes<1>)
STAND_IN(rmdir, writes<0>)          STAND_IN(remove, writes<0>)
STAND_IN(link, moves<0, 1>)         STAND_IN(linkat, moves<1, 3>)
STAND_IN(symlink, moves<0, 1, Use::Read>)
STAND_IN(symlinkat, moves<0, 2, Use::Read>)
STAND_IN(rename, moves<0, 1>)       STAND_IN(renameat, moves<1, 3>)
STAND_IN(renameat2, moves<1, 3>)

STAND_IN(chmod, alters)             STAND_IN(fchmodat, altersAt<3>)
STAND_IN(chown, alters)             STAND_IN(fchownat, altersAt<4>)
STAND_IN(lchown, altersLink)        STAND_IN(lchmod, altersLink)
STAND_IN(utime, alters)             STAND_IN(utimes, alters)
STAND_IN(lutimes, altersLink)       STAND_IN(utimensat, altersAt<3>)
STAND_IN(truncate, alters)          STAND_IN(truncate64, alters)
STAND_IN(setxattr, alters)          STAND_IN(lsetxattr, altersLink)
STAND_IN(removexattr, alters)       STAND_IN(lremovexattr, altersLink)

STAND_IN(mkstemp, makesTemporary<false>)    STAND_IN(mkstemp64, makesTemporary<false>)
STAND_IN(mkstemps, makesTemporary<false>)   STAND_IN(mkstemps64, makesTemporary<false>)
STAND_IN(mkostemp, makesTemporary<false>)   STAND_IN(mkostemp64, makesTemporary<false>)
STAND_IN(mkostemps, makesTemporary<false>)  STAND_IN(mkostemps64, makesTemporary<false>)
STAND_IN(mkdtemp, makesTemporary<true>)
STAND_IN(tmpfile, makesNamelessFile)        STAND_IN(tmpfile64, makesNamelessFile)

STAND_IN(getcwd, givesDirectory)            STAND_IN(__getcwd_chk, givesDirectory)
STAND_IN(realpath, resolves)                STAND_IN(__realpath_chk, resolves)
STAND_IN(readlink, readsLink<0>)            STAND_IN(readlinkat, readsLink<1>)
STAND_IN(__readlink_chk, readsLink<0>)      STAND_IN(__readlinkat_chk, readsLink<1>)
STAND_IN(get_current_dir_name, givesPath)
STAND_IN(canonicalize_file_name, resolvesAnew)
// clang-format on

} // namespace repair::redirect
