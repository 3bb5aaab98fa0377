#include "support/redirect/Paths.h"

#include "support/redirect/Redirect.h"
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace repair::redirect {
namespace {

using std::string_view;

/// Copies, since a program may clear its environment.
struct Settings {
  std::array<char, 16 << 10> Whole, Split;
  std::array<string_view, 128> Lines;
  std::atomic<size_t> Count;
};

const Settings &settings() {
  static Settings Read;
  const size_t NameSize = strlen(Variable);
  for (char **Entry = environ; !Read.Count && Entry && *Entry; ++Entry) {
    const size_t Size = strlen(*Entry);
    if (strncmp(*Entry, Variable, NameSize) != 0 || Size >= Read.Whole.size())
      continue;
    std::copy_n(*Entry, Size, Read.Whole.begin());
    std::replace_copy(*Entry, *Entry + Size, Read.Split.begin(), '\n', '\0');
    size_t Count = 0;
    for (size_t At = NameSize + 1; At < Size && Count < Read.Lines.size();
         At += Read.Lines[Count++].size() + 1)
      Read.Lines[Count] = &Read.Split[At];
    Read.Count = Count;
  }
  return Read;
}

[[gnu::constructor]] void readSettingsEarly() { settings(); }

string_view mirrorFolder() { return settings().Lines[0]; }
string_view runFolder() { return settings().Lines[1]; }

bool holds(string_view Folder, string_view Path) {
  return Path.starts_with(Folder) &&
         (Path.size() == Folder.size() || Path[Folder.size()] == '/');
}

/// The index of the line with the first folder that holds the path, or 0.
size_t findFolder(string_view Path) {
  for (size_t Line = 3; Line + 1 < settings().Count; Line += 2)
    if (holds(settings().Lines[Line], Path))
      return Line;
  return 0;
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

bool exists(const char *Path, int Flags = 0) {
  const long File =
      syscall(SYS_openat, AT_FDCWD, Path, O_PATH | O_CLOEXEC | Flags);
  return File >= 0 && syscall(SYS_close, File) == 0;
}

/// Makes in the mirror the folders of a path that the disk has.
void makeParents(char *Inside) {
  char *const Real = Inside + mirrorFolder().size();
  for (char *Slash = Real; (Slash = strchr(Slash + 1, '/'));) {
    *Slash = '\0';
    if (exists(Real, O_DIRECTORY))
      syscall(SYS_mkdirat, AT_FDCWD, Inside, 0755);
    *Slash = '/';
  }
}

const char *mapTemporary(const char *Path, string_view Tidy, bool IsTop,
                         Use For, PathBuffer &Buffer) {
  const char *Inside = join(Buffer, {mirrorFolder(), Tidy});
  if (!*Inside || (For == Use::Enter && IsTop))
    return Inside;
  if (For == Use::Write) {
    makeParents(Buffer.data());
    return Inside;
  }
  return exists(Inside, O_NOFOLLOW) && !exists(Path, O_DIRECTORY) ? Inside
                                                                  : Path;
}

} // namespace

const char *mapPath(const char *Path, Use For, PathBuffer &Buffer) {
  const size_t Size = Path && Path[0] == '/' ? strlen(Path) : 0;
  if (Size == 0 || Size >= Buffer.size() || !settings().Count)
    return Path;
  const string_view Tidy =
      tidy(Path, static_cast<char *>(__builtin_alloca(Size)));
  const size_t Line = holds(runFolder(), Tidy) ? 0 : findFolder(Tidy);
  const size_t Spelled = findFolder(Path);
  const string_view From = settings().Lines[Line];
  const string_view To = settings().Lines[Line + 1];
  if (Line && !To.empty()) {
    // Keep the spelling if we can: `..` after a link is not the link's folder.
    string_view Rest = Spelled == Line ? Path : Tidy;
    Rest.remove_prefix(From.size());
    return join(Buffer, {mirrorFolder(), To, Rest});
  }
  if (!Line)
    return Path;
  const int Before = errno;
  const char *Mapped = mapTemporary(Path, Tidy, Tidy == From, For, Buffer);
  errno = Before;
  return Mapped;
}

char *unmapPath(char *Path) {
  if (!Path || !settings().Count || !holds(mirrorFolder(), Path))
    return Path;
  const char *Rest = Path + mirrorFolder().size();
  if (findFolder(Rest))
    memmove(Path, Rest, strlen(Rest) + 1);
  return Path;
}

bool liesOutside(int Folder, const char *Path, bool FollowLink) {
  const long File = syscall(SYS_openat, Folder, Path,
                            O_PATH | O_CLOEXEC | (FollowLink ? 0 : O_NOFOLLOW));
  if (File < 0)
    return false;
  std::array<char, 32> Name;
  snprintf(Name.data(), Name.size(), "/proc/self/fd/%ld", File);
  PathBuffer Real;
  const long Size =
      syscall(SYS_readlinkat, AT_FDCWD, Name.data(), Real.data(), Real.size());
  syscall(SYS_close, File);
  return Size > 0 && !holds(runFolder(), string_view(Real.data(), Size));
}

const char *viewSetting() {
  return settings().Count ? settings().Whole.data() : nullptr;
}

const char *libraryPath() { return settings().Lines[2].data(); }

} // namespace repair::redirect
