#include "runtime/redirect/Paths.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace repair::redirect {
namespace {

using std::string_view;

bool holds(string_view Folder, string_view Path) {
  return Path.starts_with(Folder) &&
         (Path.size() == Folder.size() || Path[Folder.size()] == '/');
}

/// Without `.`, `..` and doubled slashes. `Out` is as long as the path.
string_view tidy(const char *Path, char *Out) {
  size_t Size = 0;
  while (*(Path += strspn(Path, "/"))) {
    const string_view Part(Path, strcspn(Path, "/"));
    Path += Part.size();
    if (Part == "..") {
      while (Size > 0 && Out[--Size] != '/')
        ;
    } else if (Part != ".") {
      Out[Size++] = '/';
      Size = std::copy(Part.begin(), Part.end(), Out + Size) - Out;
    }
  }
  return {Out, Size};
}

/// A path too long for the buffer becomes one that names nothing.
const char *join(PathBuffer &Buffer, std::initializer_list<string_view> Parts) {
  char *End = Buffer.data();
  for (const string_view Part : Parts) {
    if (End + Part.size() >= Buffer.end())
      return "";
    End = std::copy(Part.begin(), Part.end(), End);
  }
  *End = '\0';
  return Buffer.data();
}

/// Zero if nothing is there.
mode_t modeOf(const char *Path, int Flags = 0) {
  struct stat Status;
  return syscall(SYS_newfstatat, AT_FDCWD, Path, &Status, Flags) == 0
             ? Status.st_mode
             : 0;
}

/// The number's digits, at the end of `Digits`.
string_view spell(uint64_t Number, std::array<char, 20> &Digits) {
  char *Start = Digits.end();
  do
    *--Start = char('0' + Number % 10);
  while (Number /= 10);
  return {Start, Digits.end()};
}

/// Removes a link by which the mirror only borrows the disk's entry.
void giveBack(const char *Inside, const char *Real) {
  PathBuffer Target;
  const long Size =
      syscall(SYS_readlinkat, AT_FDCWD, Inside, Target.data(), Target.size());
  if (Size > 0 && string_view(Target.data(), Size) == Real)
    syscall(SYS_unlinkat, AT_FDCWD, Inside, 0);
}

/// Makes in the mirror the folders of a path that the disk has.
void makeParents(char *Inside, char *Real) {
  for (char *Slash = Real; (Slash = strchr(Slash + 1, '/'));) {
    *Slash = '\0';
    giveBack(Inside, Real);
    if (!modeOf(Inside) && S_ISDIR(modeOf(Real)))
      syscall(SYS_mkdirat, AT_FDCWD, Inside, 0755);
    *Slash = '/';
  }
  giveBack(Inside, Real);
}

/// What is no plain file, or cannot be read, becomes an empty one.
void copyUp(const char *Real, mode_t Mode, const char *Inside) {
  const long To = syscall(SYS_openat, AT_FDCWD, Inside,
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, Mode & 0777);
  const long From =
      S_ISREG(Mode) ? syscall(SYS_openat, AT_FDCWD, Real, O_RDONLY | O_CLOEXEC)
                    : -1;
  while (syscall(SYS_sendfile, To, From, nullptr, 1U << 30) > 0)
    ;
  syscall(SYS_close, From);
  syscall(SYS_close, To);
}

} // namespace

void PathMap::describe(string_view Description) {
  if (Description.size() >= Text.size())
    return;
  size_t Lines = 0;
  for (size_t Pos = 0; Pos < Description.size() && Lines + 1 < Starts.size();
       ++Pos)
    if (Description[Pos] == '\n')
      Starts[++Lines] = Pos + 1;
    else
      Text[Pos] = Description[Pos];
  Count = Lines;
}

size_t PathMap::findFolder(string_view Path) const {
  for (size_t Line = 4; Line + 1 < Count; Line += 2)
    if (holds(line(Line), Path))
      return Line;
  return 0;
}

const char *PathMap::mapTemporary(const char *Path, string_view Tidy,
                                  bool IsTop, Use Access,
                                  PathBuffer &Buffer) const {
  const char *Inside = join(Buffer, {mirrorFolder(), Tidy});
  if (!*Inside || (Access == Use::Enter && IsTop))
    return Inside;
  if (Access == Use::Write)
    makeParents(Buffer.data(), &Buffer[mirrorFolder().size()]);
  const mode_t Real = modeOf(Path);
  if (modeOf(Inside, AT_SYMLINK_NOFOLLOW))
    return Access != Use::Write && S_ISDIR(Real) ? Path : Inside;
  // Once a file of the disk has been copied, it is gone when its copy is.
  uint64_t Hash = 0;
  for (const char Byte : Tidy)
    Hash = (Hash ^ uint8_t(Byte)) * 0x100000001B3;
  std::array<char, 20> Digits;
  PathBuffer Mark;
  join(Mark, {mirrorFolder(), "/.copied-", spell(Hash, Digits)});
  const bool WasCopied = Real && modeOf(Mark.data());
  if (Access != Use::Write)
    return WasCopied ? Inside : Path;

  if (!Real || WasCopied)
    return Inside;
  if (S_ISDIR(Real)) {
    syscall(SYS_mkdirat, AT_FDCWD, Inside, 0755);
    return Inside;
  }
  // What is written to these is for another process, which a copy has not.
  if (S_ISFIFO(Real) || S_ISCHR(Real))
    return Path;
  copyUp(Path, Real, Inside);
  syscall(SYS_mkdirat, AT_FDCWD, Mark.data(), 0755);
  return Inside;
}

const char *PathMap::map(const char *Path, Use Access,
                         PathBuffer &Buffer) const {
  const size_t Size = Path && Path[0] == '/' ? strlen(Path) : 0;
  if (Size == 0 || Size >= Buffer.size() || empty())
    return Path;
  const string_view Tidy =
      tidy(Path, static_cast<char *>(__builtin_alloca(Size)));
  const size_t Line = holds(runFolder(), Tidy) ? 0 : findFolder(Tidy);
  if (!Line)
    return Path;
  const string_view From = line(Line);
  if (const string_view To = line(Line + 1); !To.empty()) {
    // Keep the spelling if we can: `..` after a link is not the link's folder.
    string_view Rest = findFolder(Path) == Line ? Path : Tidy;
    Rest.remove_prefix(From.size());
    return join(Buffer, {mirrorFolder(), To, Rest});
  }
  const int Before = errno;
  const char *Mapped = mapTemporary(Path, Tidy, Tidy == From, Access, Buffer);
  errno = Before;
  return Mapped;
}

const char *PathMap::mapRelative(const char *Path, PathBuffer &Buffer) const {
  PathBuffer Current;
  const int Before = errno;
  const char *Mapped = Path;
  if (Path && *Path && !empty() &&
      syscall(SYS_getcwd, Current.data(), Current.size()) > 0) {
    string_view Folder = Current.data();
    if (holds(mirrorFolder(), Folder))
      Folder.remove_prefix(mirrorFolder().size());
    const size_t Line = findFolder(Folder);
    const bool MayBeTemporary = Line && (line(Line + 1).empty() ||
                                         string_view(Path).starts_with("../"));
    if (MayBeTemporary && !modeOf(Path, AT_SYMLINK_NOFOLLOW) &&
        *join(Buffer, {Folder, "/", Path})) {
      if (map(Buffer.data(), Use::Read, Current) == Current.data())
        join(Buffer, {Current.data()});
      if (modeOf(Buffer.data(), AT_SYMLINK_NOFOLLOW))
        Mapped = Buffer.data();
    }
  }
  errno = Before;
  return Mapped;
}

char *PathMap::unmap(char *Path) const {
  if (!Path || empty() || !holds(mirrorFolder(), Path))
    return Path;
  const char *Rest = Path + mirrorFolder().size();
  if (findFolder(Rest))
    memmove(Path, Rest, strlen(Rest) + 1);
  return Path;
}

bool PathMap::isUnguarded(int Folder, const char *Path, bool FollowLink) const {
  if (empty() || !line(3).empty())
    return false;
  const long File = syscall(SYS_openat, Folder, Path,
                            O_PATH | O_CLOEXEC | (FollowLink ? 0 : O_NOFOLLOW));
  if (File < 0)
    return false;
  PathBuffer Name;
  PathBuffer Real;
  const long Size =
      syscall(SYS_readlinkat, AT_FDCWD, pathBelow(int(File), "", Name),
              Real.data(), Real.size());
  syscall(SYS_close, File);
  return Size > 0 && !holds(runFolder(), string_view(Real.data(), Size));
}

const char *pathBelow(int File, string_view Rest, PathBuffer &Buffer) {
  std::array<char, 20> Digits;
  return join(Buffer, {"/proc/self/fd/", spell(File, Digits), Rest});
}

} // namespace repair::redirect
