// Answers to the calls that take a file's path.
#include "sandbox/Layers.h"
#include "sandbox/supervisor/Request.h"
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
  explicit FileCall(Request &Asked) : Asked(Asked), Call(Asked.Call) {}

  Answer answer() {
    if (Call.Does == Action::Open && !readOpenFlags())
      return Asked.unreadable();
    const Use For = Call.Does == Action::Enter ? Use::Enter
                    : changes()                ? Use::Write
                                               : Use::Read;
    if (!locate(Call.First, For, First) || !locate(Call.Second, For, Second))
      return changes() ? Asked.unreadable() : Answer::proceed();
    if (!First.Path.text().starts_with("/"))
      return Answer::proceed();
    if (Call.Text >= 0 && !Asked.readText(Asked.Args[Call.Text], Text))
      return Asked.unreadable();
    // A link must lead to the copy.
    if (Call.Does == Action::Create && redirect(Text, Use::Read))
      First.Redirected = true;
    if (Call.Does == Action::Execute && Asked.takesNotes())
      noteProgram();
    if (changes())
      if (const std::optional<Answer> Judged = judge())
        return *Judged;
    return First.Redirected || Second.Redirected ? carryOut()
                                                 : Answer::proceed();
  }

private:
  bool readOpenFlags() {
    // The flags and the mode, as `openat2` has them.
    std::array<uint64_t, 2> How = {O_WRONLY | O_CREAT | O_TRUNC, Asked.Args[1]};
    if (Call.Flags >= 0)
      How = {Asked.Args[Call.Flags], Asked.Args[Call.Flags + 1]};
    else if (Call.Name == "openat2" &&
             !Asked.read(Asked.Args[2], &How, sizeof(How)))
      return false;
    OpenFlags = int(How[0]);
    OpenMode = mode_t(How[1]);
    return true;
  }

  bool changes() const {
    if (Call.Does == Action::Open)
      return !(OpenFlags & O_PATH) &&
             (OpenFlags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC));
    return Call.Does != Action::Inspect && Call.Does != Action::Enter &&
           Call.Does != Action::Execute;
  }

  bool hasFlag(int Flag) const {
    return Call.Does != Action::Open && Call.Flags >= 0 &&
           (Asked.integer(Call.Flags) & Flag);
  }

  bool locate(PathArgument Argument, Use For, Operand &Into) {
    if (Argument.Folder < 0 && Argument.Path < 0)
      return true;
    const bool HasPath = Argument.Path >= 0 && Asked.Args[Argument.Path];
    FixedPath Given;
    if (HasPath && !Asked.readText(Asked.Args[Argument.Path], Given))
      return false;
    if (Given.empty() &&
        (Argument.Folder < 0 || (HasPath && !hasFlag(AT_EMPTY_PATH))))
      return true;
    Into.Path = Asked.absolute(
        Argument.Folder < 0 ? AT_FDCWD : Asked.integer(Argument.Folder),
        Given.text());
    if (Into.Path.empty())
      return Asked.unreadable().Error == EFAULT;
    if (Given.empty())
      OnDescriptor = true;
    else
      Into.Redirected = redirect(Into.Path, For);
    return true;
  }

  bool redirect(FixedPath &Path, Use For) const {
    redirect::PathBuffer Buffer;
    if (!Asked.Rules.Paths ||
        Asked.Rules.Paths->map(Path.data(), For, Buffer) == Path.data())
      return false;
    Path = FixedPath(Buffer.data());
    return true;
  }

  /// Scripts and static programs cannot be seen to ask for a variable.
  void noteProgram() {
    Asked.note(Note::Program, First.Path.text());
    const size_t Width = Asked.Native ? sizeof(void *) : sizeof(uint32_t);
    uint64_t Address = 0;
    for (size_t Index = 1;
         Index < 16 &&
         Asked.read(Asked.Args[1] + Index * Width, &Address, Width) && Address;
         ++Index) {
      FixedPath Argument;
      Asked.readText(Address, Argument);
      Asked.note(Note::Argument, Argument.text());
      Asked.note(Note::Program,
                 Asked.absolute(AT_FDCWD, Argument.text()).text());
    }
  }

  /// The answer, if the change is to something that is not the view's.
  std::optional<Answer> refuse(Note Change, const FixedPath &Path) const {
    // A pipe, or a file that no folder holds any more.
    if (Path.text().ends_with(" (deleted)") || isWritable(Asked.Rules, Path))
      return std::nullopt;
    Asked.note(Change, Path.text());
    struct stat Status{};
    stat(Path.data(), &Status);
    const bool MountRefuses = !Asked.Rules.sharesMachine() &&
                              (Change != Note::Write || !Status.st_mode);
    if (MountRefuses)
      return Answer::proceed();
    const int Error = errorUnconfined(Change, Path);
    return Answer::error(Error ? Error : EROFS);
  }

  std::optional<Answer> judgeOpen() const {
    const bool IsNew = (OpenFlags & O_CREAT) && (OpenFlags & O_EXCL);
    const FixedPath File =
        Asked.resolve(First.Path.text(), !IsNew && !(OpenFlags & O_NOFOLLOW));
    if (isHarmlessToOpen(Asked.Rules, File))
      return std::nullopt;
    if (IsNew || ((OpenFlags & O_CREAT) && !entryExists(File)))
      return refuse(Note::Create, File);
    if (!(OpenFlags & (O_WRONLY | O_RDWR | O_TRUNC)))
      return std::nullopt;
    return refuse(Note::Write, File);
  }

  std::optional<Answer> judgePair() const {
    const bool Renames = Call.Does == Action::Rename;
    const FixedPath From =
        Asked.resolve(First.Path.text(), hasFlag(AT_SYMLINK_FOLLOW));
    const FixedPath To = Asked.resolve(Second.Path.text(), false);
    if (Second.Path.empty())
      return Answer::proceed();
    // A new name for a file of the machine's would let it be written.
    if (auto Refused = refuse(Renames ? Note::Remove : Note::Write, From))
      return Refused;
    if (auto Refused = refuse(
            Renames && entryExists(To) ? Note::Remove : Note::Create, To))
      return Refused;
    if (Renames && !Asked.Rules.sharesMachine())
      return renameInOverlay(Asked, From, To);
    return std::nullopt;
  }

  std::optional<Answer> judge() const {
    if (Call.Does == Action::Open)
      return judgeOpen();
    if (Call.Second.Path >= 0)
      return judgePair();
    if (Call.Does != Action::Alter)
      return refuse(Call.Does == Action::Create ? Note::Create : Note::Remove,
                    Asked.resolve(First.Path.text(), false));
    const FixedPath File =
        Asked.resolve(First.Path.text(), !OnDescriptor && Call.FollowsLink &&
                                             !hasFlag(AT_SYMLINK_NOFOLLOW));
    if (isHarmlessToOpen(Asked.Rules, File))
      return File.text().starts_with("/dev/pts/") ? Answer::proceed()
                                                  : Answer::result(0);
    return refuse(Note::Alter, File);
  }

  Answer openInCopy() const {
    // Nothing may keep us waiting, as the other end of a FIFO would. A
    // descriptor that is only a path cannot be handed over.
    const int Flags = (OpenFlags & ~O_PATH) | O_NONBLOCK | O_NOCTTY;
    Descriptor File(open(First.Path.data(), Flags, OpenMode));
    if (!File && errno == ENXIO && !(OpenFlags & O_NONBLOCK))
      File = Descriptor(open(First.Path.data(), O_RDWR));
    if (File)
      fcntl(File.get(), F_SETFL, OpenFlags);
    return Asked.give(File, OpenFlags & O_CLOEXEC);
  }

  /// Makes the call in the caller's place, on the copy.
  Answer carryOut() {
    if (Call.Does == Action::Enter || Call.Does == Action::Execute)
      return Asked.repeatWith(
          0, {First.Path.data(), First.Path.text().size() + 1}, false);
    if (changes())
      Asked.adoptUmask();
    if (Call.Does == Action::Open)
      return openInCopy();
    // Such a program lays its structures out otherwise.
    if (Call.Number < 0 || (!Asked.Native && Call.Buffer.Address >= 0))
      return changes() ? Answer::error(EROFS) : Answer::proceed();
    std::array<uint64_t, 6> Args = Asked.Args;
    auto Point = [&](int Position, const void *At) {
      if (Position >= 0)
        Args[Position] = reinterpret_cast<uintptr_t>(At);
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
    if (Theirs && changes() && !Asked.read(Theirs, Bytes.data(), Size))
      return Asked.unreadable();
    if (Theirs)
      Point(Position, Bytes.data());
    const long Result = syscall(Call.Number, Args[0], Args[1], Args[2], Args[3],
                                Args[4], Args[5]);
    if (Theirs && !changes() && Result >= 0 &&
        !Asked.write(Theirs, Bytes.data(),
                     FixedSize ? Size : std::min<size_t>(Size, Result)))
      return Asked.unreadable();
    return Answer::result(Result);
  }

  Request &Asked;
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

Answer answerFileCall(Request &Asked) { return FileCall(Asked).answer(); }

} // namespace repair::supervisor
