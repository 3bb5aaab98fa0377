// Answers to the calls that take a file's path.
#include "sandbox/Layers.h"
#include "sandbox/supervisor/SyscallRequest.h"
#include "llvm/ADT/StringExtras.h"
#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

namespace repair::supervisor {
namespace {

using redirect::Use;

/// One path of a call.
struct Operand {
  /// Absolute, and in the copy if `Redirected`. Empty if it names no file, and
  /// the kernel has to say why.
  FixedPath Path;
  bool Redirected = false;
};

bool entryExists(const FixedPath &Path) {
  struct stat Status;
  return lstat(Path.data(), &Status) == 0;
}

bool isHarmlessToOpen(const Policy &Rules, const FixedPath &File) {
  StringRef Path = File.text();
  if (Path.consume_front("/proc/"))
    return llvm::isDigit(Path.front());
  if (!Path.consume_front("/dev/"))
    return false;
  if (llvm::is_contained({"null", "zero", "full", "random", "urandom", "tty",
                          "ptmx", "pts/ptmx"},
                         Path))
    return true;
  struct stat Status;
  return Path.starts_with("pts/") && stat(File.data(), &Status) == 0 &&
         Status.st_ctime >= Rules.Opened;
}

class FileCall {
public:
  explicit FileCall(SyscallRequest &Request)
      : Request(Request), Call(Request.Call) {}

  SyscallReply answer() {
    if (Call.Kind == SyscallKind::Open && !readOpenFlags())
      return Request.unreadable();
    const Use Access = Call.Kind == SyscallKind::Enter ? Use::Enter
                       : changes()                     ? Use::Write
                                                       : Use::Read;
    if (!locate(Call.First, Access, First) ||
        !locate(Call.Second, Access, Second))
      return changes() ? Request.unreadable() : SyscallReply::proceed();
    if (!First.Path.text().starts_with("/"))
      return SyscallReply::proceed();
    if (Call.Text >= 0 && !Request.readText(Request.Args[Call.Text], Text))
      return Request.unreadable();
    // A link must lead to the copy.
    if (Call.Kind == SyscallKind::Create && redirect(Text, Use::Read))
      First.Redirected = true;
    if (Call.Kind == SyscallKind::Execute && Request.takesNotes())
      noteProgram();
    if (changes())
      if (const std::optional<SyscallReply> Judged = judge())
        return *Judged;
    return First.Redirected || Second.Redirected ? carryOut()
                                                 : SyscallReply::proceed();
  }

private:
  bool readOpenFlags() {
    // The flags and the mode, as `openat2` has them.
    std::array<uint64_t, 2> OpenHow = {O_WRONLY | O_CREAT | O_TRUNC,
                                       Request.Args[1]};
    if (Call.Flags >= 0)
      OpenHow = {Request.Args[Call.Flags], Request.Args[Call.Flags + 1]};
    else if (Call.Name == "openat2" &&
             !Request.read(Request.Args[2], &OpenHow, sizeof(OpenHow)))
      return false;
    OpenFlags = int(OpenHow[0]);
    OpenMode = mode_t(OpenHow[1]);
    return true;
  }

  bool changes() const {
    if (Call.Kind == SyscallKind::Open)
      return !(OpenFlags & O_PATH) &&
             (OpenFlags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC));
    return Call.Kind != SyscallKind::Inspect &&
           Call.Kind != SyscallKind::Enter && Call.Kind != SyscallKind::Execute;
  }

  bool hasFlag(int Flag) const {
    return Call.Kind != SyscallKind::Open && Call.Flags >= 0 &&
           (Request.integer(Call.Flags) & Flag);
  }

  bool locate(PathArgument Argument, Use Access, Operand &Into) {
    if (Argument.Folder < 0 && Argument.Path < 0)
      return true;
    const bool HasPath = Argument.Path >= 0 && Request.Args[Argument.Path];
    FixedPath Given;
    if (HasPath && !Request.readText(Request.Args[Argument.Path], Given))
      return false;
    if (Given.empty() &&
        (Argument.Folder < 0 || (HasPath && !hasFlag(AT_EMPTY_PATH))))
      return true;
    Into.Path = Request.absolute(
        Argument.Folder < 0 ? AT_FDCWD : Request.integer(Argument.Folder),
        Given.text());
    if (Into.Path.empty())
      return Request.unreadable().Error == EFAULT;
    if (Given.empty())
      OnDescriptor = true;
    else
      Into.Redirected = redirect(Into.Path, Access);
    return true;
  }

  bool redirect(FixedPath &Path, Use Access) const {
    redirect::PathBuffer Buffer;
    if (!Request.Rules.Paths ||
        Request.Rules.Paths->map(Path.data(), Access, Buffer) == Path.data())
      return false;
    Path = FixedPath(Buffer.data());
    return true;
  }

  /// Scripts and static programs cannot be seen to ask for a variable.
  void noteProgram() {
    Request.note(Note::Program, First.Path.text());
    const size_t Width = Request.Native ? sizeof(void *) : sizeof(uint32_t);
    uint64_t Address = 0;
    for (size_t Index = 1;
         Index < 16 &&
         Request.read(Request.Args[1] + Index * Width, &Address, Width) &&
         Address;
         ++Index) {
      FixedPath Argument;
      Request.readText(Address, Argument);
      Request.note(Note::Argument, Argument.text());
      Request.note(Note::Program,
                   Request.absolute(AT_FDCWD, Argument.text()).text());
    }
  }

  /// The answer, if the change is to something that is not the sandbox's.
  std::optional<SyscallReply> refuse(Note Change, const FixedPath &Path) const {
    // A pipe, or a file that no folder holds any more.
    if (Path.text().ends_with(" (deleted)") || isWritable(Request.Rules, Path))
      return std::nullopt;
    Request.note(Change, Path.text());
    struct stat Status{};
    stat(Path.data(), &Status);
    const bool MountRefuses = !Request.Rules.sharesMachine() &&
                              (Change != Note::Write || !Status.st_mode);
    if (MountRefuses)
      return SyscallReply::proceed();
    const int Error = errorUnconfined(Change, Path);
    return SyscallReply::error(Error ? Error : EROFS);
  }

  std::optional<SyscallReply> judgeOpen() const {
    const bool IsNew = (OpenFlags & O_CREAT) && (OpenFlags & O_EXCL);
    const FixedPath File =
        Request.resolve(First.Path.text(), !IsNew && !(OpenFlags & O_NOFOLLOW));
    if (isHarmlessToOpen(Request.Rules, File))
      return std::nullopt;
    if (IsNew || ((OpenFlags & O_CREAT) && !entryExists(File)))
      return refuse(Note::Create, File);
    if (!(OpenFlags & (O_WRONLY | O_RDWR | O_TRUNC)))
      return std::nullopt;
    return refuse(Note::Write, File);
  }

  std::optional<SyscallReply> judgePair() const {
    const bool Renames = Call.Kind == SyscallKind::Rename;
    const FixedPath From =
        Request.resolve(First.Path.text(), hasFlag(AT_SYMLINK_FOLLOW));
    const FixedPath To = Request.resolve(Second.Path.text(), false);
    if (Second.Path.empty())
      return SyscallReply::proceed();
    // A new name for a file of the machine's would let it be written.
    if (auto Refused = refuse(Renames ? Note::Remove : Note::Write, From))
      return Refused;
    if (auto Refused = refuse(
            Renames && entryExists(To) ? Note::Remove : Note::Create, To))
      return Refused;
    if (Renames && !Request.Rules.sharesMachine())
      return renameInOverlay(Request, From, To);
    return std::nullopt;
  }

  std::optional<SyscallReply> judge() const {
    if (Call.Kind == SyscallKind::Open)
      return judgeOpen();
    if (Call.Second.Path >= 0)
      return judgePair();
    if (Call.Kind != SyscallKind::Alter)
      return refuse(Call.Kind == SyscallKind::Create ? Note::Create
                                                     : Note::Remove,
                    Request.resolve(First.Path.text(), false));
    const FixedPath File =
        Request.resolve(First.Path.text(), !OnDescriptor && Call.FollowsLink &&
                                               !hasFlag(AT_SYMLINK_NOFOLLOW));
    if (isHarmlessToOpen(Request.Rules, File))
      return File.text().starts_with("/dev/pts/") ? SyscallReply::proceed()
                                                  : SyscallReply::result(0);
    return refuse(Note::Alter, File);
  }

  SyscallReply openInCopy() const {
    // Nothing may keep us waiting, as the other end of a FIFO would. A
    // descriptor that is only a path cannot be handed over.
    const int Flags = (OpenFlags & ~O_PATH) | O_NONBLOCK | O_NOCTTY;
    Descriptor File(open(First.Path.data(), Flags, OpenMode));
    if (!File && errno == ENXIO && !(OpenFlags & O_NONBLOCK))
      File = Descriptor(open(First.Path.data(), O_RDWR));
    if (File)
      fcntl(File.get(), F_SETFL, OpenFlags);
    return Request.give(File, OpenFlags & O_CLOEXEC);
  }

  /// Makes the call in the caller's place, on the copy.
  SyscallReply carryOut() {
    if (Call.Kind == SyscallKind::Enter || Call.Kind == SyscallKind::Execute)
      return Request.repeatWith(
          0, {First.Path.data(), First.Path.text().size() + 1}, false);
    if (changes())
      Request.adoptUmask();
    if (Call.Kind == SyscallKind::Open)
      return openInCopy();
    // Such a program lays its structures out otherwise.
    if (Call.Number < 0 || (!Request.Native && Call.Buffer.Address >= 0))
      return changes() ? SyscallReply::error(EROFS) : SyscallReply::proceed();
    std::array<uint64_t, 6> Args = Request.Args;
    auto Point = [&](int Position, const void *Pointer) {
      if (Position >= 0)
        Args[Position] = reinterpret_cast<uintptr_t>(Pointer);
    };
    Point(Call.First.Path, First.Path.data());
    Point(Call.Second.Path, Second.Path.data());

    Point(Call.Text, Text.data());

    redirect::PathBuffer Bytes;
    const auto [Position, FixedSize, SizePosition] = Call.Buffer;
    const uint64_t Theirs = Position < 0 ? 0 : Args[Position];
    size_t Size = FixedSize;
    if (SizePosition >= 0)
      Args[SizePosition] = Size = std::min(Args[SizePosition], Bytes.size());
    if (Theirs && changes() && !Request.read(Theirs, Bytes.data(), Size))
      return Request.unreadable();
    if (Theirs)
      Point(Position, Bytes.data());
    const long Result = syscall(Call.Number, Args[0], Args[1], Args[2], Args[3],
                                Args[4], Args[5]);
    if (Theirs && !changes() && Result >= 0 &&
        !Request.write(Theirs, Bytes.data(),
                       FixedSize ? Size : std::min<size_t>(Size, Result)))
      return Request.unreadable();
    return SyscallReply::result(Result);
  }

  SyscallRequest &Request;
  const Syscall &Call;
  Operand First, Second;
  FixedPath Text;
  bool OnDescriptor = false;
  int OpenFlags = 0;
  mode_t OpenMode = 0;
};

} // namespace

bool isWritable(const Policy &Rules, const FixedPath &Path) {
  if (Rules.sharesMachine())
    return isWithin(Rules.Writable, Path.text());
  struct stat Status;
  const bool IsThere =
      lstat(Path.data(), &Status) == 0 && !S_ISLNK(Status.st_mode);
  struct statfs Mount;
  // Where the folder is missing too, the call fails by itself.
  return statfs((IsThere ? Path : Path.parent()).data(), &Mount) != 0 ||
         !(Mount.f_flags & ST_RDONLY);
}

int errorUnconfined(Note Change, const FixedPath &Path) {
  struct stat Status;
  const int Missing = lstat(Path.data(), &Status) == 0 ? 0 : errno;
  if (Change == Note::Create ? Missing != ENOENT : Missing)
    return Missing ? Missing : EEXIST;
  if (Change == Note::Alter && Status.st_uid == geteuid())
    return 0;
  const bool InFolder = Change == Note::Create || Change == Note::Remove;
  const FixedPath Changed = InFolder ? Path.parent() : Path;
  // Root passes the check of the modes, but can make no entry in these.
  if (InFolder &&
      (Path.text().starts_with("/proc/") || Path.text().starts_with("/sys/")))
    return ENOENT;
  return access(Changed.data(), W_OK) == 0 ? 0 : errno;
}

SyscallReply answerFileCall(SyscallRequest &Request) {
  return FileCall(Request).answer();
}

} // namespace repair::supervisor
