// One system call that waits for its answer. A reaper runs all of this, so
// nothing here allocates.
#pragma once

#include "runtime/Notes.h"
#include "sandbox/supervisor/Policy.h"
#include "support/Descriptor.h"
#include <linux/seccomp.h>

namespace repair::supervisor {

/// A path in a buffer of its own. One that does not fit is cut short.
class FixedPath {
public:
  FixedPath() { Bytes[0] = '\0'; }
  explicit FixedPath(StringRef Text) { append(Text); }
  [[gnu::format(printf, 1, 2)]] static FixedPath print(const char *Format, ...);

  FixedPath &append(StringRef Text);
  void truncate(size_t Length) { Bytes[Size = Length] = '\0'; }
  StringRef text() const { return {Bytes.data(), Size}; }
  const char *data() const { return Bytes.data(); }
  bool empty() const { return Size == 0; }
  FixedPath parent() const;
  /// What this link holds, or "".
  FixedPath target() const;

private:
  redirect::PathBuffer Bytes;
  size_t Size = 0;
};

struct SyscallReply {
  /// The kernel carries out the call as it stands.
  static SyscallReply proceed() { return {.Proceeds = true}; }
  static SyscallReply error(int Code) { return {.Error = Code}; }
  /// For a call that we made in its place.
  static SyscallReply result(long Value) {
    return Value < 0 ? error(errno) : SyscallReply{.Value = Value};
  }

  bool Proceeds = false;
  int Error = 0;
  long Value = 0;
  /// It has been given already.
  bool Sent = false;
};

class SyscallRequest {
public:
  SyscallRequest(int Listener, const seccomp_notif &Notice, const Syscall &Call,
                 Policy &Rules, int Notes);

  int integer(int Position) const { return int(Args[Position]); }
  bool read(uint64_t Address, void *Into, size_t Size);
  bool write(uint64_t Address, const void *From, size_t Size);
  /// False if it cannot be read.
  bool readText(uint64_t Address, FixedPath &Into);
  /// The answer to a call whose arguments could not be read.
  SyscallReply unreadable();

  /// What one of the caller's descriptors leads to.
  FixedPath pathOf(int File) const;
  /// The absolute form of a path that starts from the caller's `Folder`.
  FixedPath absolute(int Folder, StringRef Path) const;
  /// Without links and dots, as the caller would find it.
  FixedPath resolve(StringRef Absolute, bool FollowLast) const;
  /// Has our next calls make files as the caller's would.
  void adoptUmask() const;

  /// Answers with a descriptor for the caller, or with `errno`.
  SyscallReply give(const Descriptor &File, bool CloseOnExec) const;
  /// Gives the caller a descriptor with that number, and no answer yet.
  bool lend(const Descriptor &File, int Number) const;
  /// Has the caller make the call again with other bytes for one argument and,
  /// if `WithSize`, their size for the next. For what only it can do.
  SyscallReply repeatWith(int Position, StringRef Bytes, bool WithSize);
  void send(const SyscallReply &Reply) const;

  bool takesNotes() const { return Notes >= 0; }
  void note(Note Kind, StringRef Text) const;

  const Syscall &Call;
  Policy &Rules;
  const pid_t Thread;
  /// Not a 32-bit program on a 64-bit machine.
  const bool Native;
  std::array<uint64_t, 6> Args;

private:
  int memory();

  const int Listener, Notes;
  const uint64_t Id;
  Descriptor Memory;
};

/// The number after `Name` in a file of /proc that has one field a line.
std::optional<long> readField(const FixedPath &File, StringRef Name,
                              int Radix = 10);

/// Whether one of the sandbox's processes passes the test.
bool anyProcess(const Policy &Rules, llvm::function_ref<bool(pid_t)> Test);

/// The process's descriptor whose link in /proc holds `Target`, or -1.
int findDescriptor(pid_t Process, StringRef Target);

SyscallReply answerFileCall(SyscallRequest &Request);
SyscallReply answerSocketCall(SyscallRequest &Request);
SyscallReply answerIpcCall(SyscallRequest &Request);

/// Whether the sandbox's programs may change what is at this resolved path.
bool isWritable(const Policy &Rules, const FixedPath &Path);

/// What would keep us from such a change if nothing confined us, or 0.
int errorUnconfined(Note Change, const FixedPath &Path);

/// Carries out a rename that an overlay refuses though the disk would not.
SyscallReply renameInOverlay(const SyscallRequest &Request,
                             const FixedPath &From, const FixedPath &To);

} // namespace repair::supervisor
