#include "sandbox/supervisor/SyscallRequest.h"

#include "sandbox/Descendants.h"
#include <cstdarg>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

namespace repair::supervisor {

FixedPath FixedPath::print(const char *Format, ...) {
  FixedPath Printed;
  va_list Values;
  va_start(Values, Format);
  vsnprintf(Printed.Bytes.data(), Printed.Bytes.size(), Format, Values);
  va_end(Values);
  Printed.Size = strlen(Printed.data());
  return Printed;
}

FixedPath &FixedPath::append(StringRef Text) {
  Text = Text.take_front(Bytes.size() - 1 - Size);
  llvm::copy(Text, &Bytes[Size]);
  truncate(Size + Text.size());
  return *this;
}

FixedPath FixedPath::parent() const {
  const StringRef Above = text().rsplit('/').first;
  return FixedPath(Above.empty() ? "/" : Above);
}

FixedPath FixedPath::target() const {
  FixedPath Target;
  Target.truncate(std::max<ssize_t>(
      readlink(data(), Target.Bytes.data(), Target.Bytes.size() - 1), 0));
  return Target;
}

SyscallRequest::SyscallRequest(int Listener, const seccomp_notif &Notice,
                               const Syscall &Call, Policy &Rules, int Notes)
    : Call(Call), Rules(Rules), Thread(pid_t(Notice.pid)),
      Native(isNative(Notice.data.arch)), Listener(Listener), Notes(Notes),
      Id(Notice.id) {
  llvm::copy(Notice.data.args, Args.begin());
}

/// Unlike `process_vm_readv`, this file is open to us in every container.
int SyscallRequest::memory() {
  if (!Memory)
    Memory = Descriptor(
        open(FixedPath::print("/proc/%d/mem", Thread).data(), O_RDWR));
  return Memory.get();
}

bool SyscallRequest::read(uint64_t Address, void *Into, size_t Size) {
  return pread(memory(), Into, Size, off_t(Address)) == ssize_t(Size);
}

bool SyscallRequest::write(uint64_t Address, const void *From, size_t Size) {
  return pwrite(memory(), From, Size, off_t(Address)) == ssize_t(Size);
}

bool SyscallRequest::readText(uint64_t Address, FixedPath &Into) {
  std::array<char, 256> Piece;
  for (size_t Done = 0; Done < PATH_MAX;) {
    const ssize_t Size =
        pread(memory(), Piece.data(), Piece.size(), off_t(Address + Done));
    if (Size <= 0)
      return false;
    const size_t Length = strnlen(Piece.data(), Size);
    Into.append({Piece.data(), Length});
    if (Length < size_t(Size))
      return true;
    Done += Size;
  }
  return true;
}

SyscallReply SyscallRequest::unreadable() {
  if (memory() >= 0)
    return SyscallReply::error(EFAULT);
  note(Note::Other, "made itself undumpable, which hides its system calls");
  return SyscallReply::error(EPERM);
}

FixedPath SyscallRequest::pathOf(int File) const {
  return (File == AT_FDCWD ? FixedPath::print("/proc/%d/cwd", Thread)
                           : FixedPath::print("/proc/%d/fd/%d", Thread, File))
      .target();
}

FixedPath SyscallRequest::absolute(int Folder, StringRef Path) const {
  if (Path.starts_with("/"))
    return FixedPath(Path);
  FixedPath Whole = pathOf(Folder);
  if (!Whole.empty() && !Path.empty())
    Whole.append("/").append(Path);
  return Whole;
}

FixedPath SyscallRequest::resolve(StringRef Absolute, bool FollowLast) const {
  FixedPath Done;
  FixedPath Pending(Absolute);
  StringRef Left = Pending.text();
  for (int Links = 0; !Left.empty();) {
    const auto [Part, Rest] = Left.split('/');
    const bool Follows = FollowLast || !Rest.ltrim('/').empty();
    Left = Rest;
    if (Part == ".." && !Done.empty())
      Done.truncate(Done.text().rfind('/'));
    if (Part.empty() || Part == "." || Part == "..")
      continue;
    const size_t Before = Done.text().size();
    Done.append("/").append(Part);
    if (Done.text() == "/proc/self" || Done.text() == "/proc/thread-self")
      Done = FixedPath::print("/proc/%d", Thread);
    if (!Follows || Links == 40)
      continue;
    FixedPath Target = Done.target();
    if (Target.empty())
      continue;
    ++Links;
    Done.truncate(Target.text().starts_with("/") ? 0 : Before);
    Pending = Target.append("/").append(Left);
    Left = Pending.text();
  }
  return Done.empty() ? FixedPath("/") : Done;
}

void SyscallRequest::adoptUmask() const {
  umask(readField(FixedPath::print("/proc/%d/status", Thread), "Umask:", 8)
            .value_or(022));
}

SyscallReply SyscallRequest::give(const Descriptor &File,
                                  bool CloseOnExec) const {
  if (!File)
    return SyscallReply::error(errno);
  seccomp_notif_addfd Added{.id = Id,
                            .srcfd = uint32_t(File.get()),
                            .newfd_flags = CloseOnExec ? O_CLOEXEC : 0U};
  return SyscallReply::result(
      ioctl(Listener, SECCOMP_IOCTL_NOTIF_ADDFD, &Added));
}

bool SyscallRequest::lend(const Descriptor &File, int Number) const {
  seccomp_notif_addfd Added{.id = Id,
                            .flags = SECCOMP_ADDFD_FLAG_SETFD,
                            .srcfd = uint32_t(File.get()),
                            .newfd = uint32_t(Number),
                            .newfd_flags = O_CLOEXEC};
  return ioctl(Listener, SECCOMP_IOCTL_NOTIF_ADDFD, &Added) >= 0;
}

SyscallReply SyscallRequest::repeatWith([[maybe_unused]] int Position,
                                        [[maybe_unused]] StringRef Bytes,
                                        [[maybe_unused]] bool WithSize) {
#ifdef __x86_64__
  if (Native && ptrace(PTRACE_SEIZE, Thread, 0, 0) == 0) {
    // The kernel's ERESTARTNOINTR: it stops the thread, then repeats the call.
    ptrace(PTRACE_INTERRUPT, Thread, 0, 0);
    send(SyscallReply::error(513));
    siginfo_t Stop{};
    waitid(P_PID, Thread, &Stop, WSTOPPED | WEXITED | WNOWAIT | __WALL);
    user_regs_struct Registers{};
    ptrace(PTRACE_GETREGS, Thread, 0, &Registers);
    const std::array Arguments = {&Registers.rdi, &Registers.rsi,
                                  &Registers.rdx, &Registers.r10,
                                  &Registers.r8,  &Registers.r9};
    constexpr uint64_t RedZone = 128;
    const uint64_t Spare = (Registers.rsp - RedZone - Bytes.size()) & ~15ULL;
    if (write(Spare, Bytes.data(), Bytes.size())) {
      *Arguments[Position] = Spare;
      if (WithSize)
        *Arguments[Position + 1] = Bytes.size();
      ptrace(PTRACE_SETREGS, Thread, 0, &Registers);
    }
    // A signal may have stopped it first, and must still be delivered.
    const long Signal = Stop.si_status < NSIG ? Stop.si_status : 0;
    ptrace(PTRACE_DETACH, Thread, 0, Signal);
    return {.Sent = true};
  }
#endif
  note(Note::Other,
       FixedPath("called ")
           .append(Call.Name)
           .append(" with an absolute path, which cannot be led to the copy")
           .text());
  return SyscallReply::error(EACCES);
}

void SyscallRequest::send(const SyscallReply &Reply) const {
  seccomp_notif_resp Response{
      .id = Id,
      .val = Reply.Value,
      .error = -Reply.Error,
      .flags = Reply.Proceeds ? uint32_t(SECCOMP_USER_NOTIF_FLAG_CONTINUE) : 0};
  // Before Linux 5.5 a call cannot proceed, and must not wait for ever.
  if (!Reply.Sent && ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Response) < 0 &&
      errno == EINVAL && Reply.Proceeds)
    send(SyscallReply::error(ENOSYS));
}

void SyscallRequest::note(Note Kind, StringRef Text) const {
  constexpr off_t MostBytes = 4 << 20;
  if (Notes < 0 || lseek(Notes, 0, SEEK_END) > MostBytes)
    return;
  char End = '\0';
  const std::array<iovec, 3> Record = {
      {{&Kind, 1}, {const_cast<char *>(Text.data()), Text.size()}, {&End, 1}}};
  [[maybe_unused]] const ssize_t Written =
      writev(Notes, Record.data(), Record.size());
}

std::optional<long> readField(const FixedPath &File, StringRef Name,
                              int Radix) {
  std::array<char, 512> Text{};
  const Descriptor Handle(open(File.data(), O_RDONLY));
  if (::read(Handle.get(), Text.data(), Text.size() - 1) <= 0)
    return std::nullopt;
  const StringRef Value = StringRef(Text.data()).split(Name).second;
  if (Value.empty())
    return std::nullopt;
  return strtol(Value.data(), nullptr, Radix);
}

bool anyProcess(const Policy &Rules, llvm::function_ref<bool(pid_t)> Test) {
  return llvm::any_of(Rules.Reapers, [&](pid_t Reaper) {
    return Reaper && anyDescendant(Reaper, Test);
  });
}

int findDescriptor(pid_t Process, StringRef Target) {
  const Descriptor Folder(open(FixedPath::print("/proc/%d/fd", Process).data(),
                               O_RDONLY | O_DIRECTORY));
  int Found = -1;
  forEachEntry(Folder.get(), [&](const char *Name) {
    std::array<char, 64> Link;
    const ssize_t Size =
        Found < 0 ? readlinkat(Folder.get(), Name, Link.data(), Link.size())
                  : 0;
    if (Size > 0 && StringRef(Link.data(), Size) == Target)
      Found = int(strtol(Name, nullptr, 10));
  });
  return Found;
}

} // namespace repair::supervisor
