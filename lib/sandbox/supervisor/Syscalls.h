// The system calls that a supervisor answers, and the filters that send them.
#pragma once

#include "support/Error.h"
#include <linux/filter.h>
#include <vector>

namespace repair::supervisor {

enum class SyscallKind : uint8_t {
  // On files.
  Open,
  Create,
  Remove,
  Alter,
  Rename,
  Link,
  Inspect,
  Enter,
  Execute,
  // On sockets.
  Bind,
  Connect,
  SendTo,
  SendMessage,
  SendMessages,
  SocketCall,
  MakeRing,
  // On processes.
  Signal,
  SignalByDescriptor,
  // On System V objects and POSIX queues.
  GetObject,
  UseObject,
  OpenQueue,
  RemoveQueue,
};

enum class IpcKind : uint8_t { Memory, Semaphores, Messages, Queue };

/// Arguments are given by their position, and -1 is none.
struct PathArgument {
  int Folder = -1, Path = -1;
};

struct BufferArgument {
  int Address = -1;
  /// In bytes, unless an argument gives it.
  size_t Size = 0;
  int SizeArgument = -1;
};

struct Syscall {
  StringRef Name;
  SyscallKind Kind;
  PathArgument First, Second;
  /// Holds `AT_` flags, or `O_` flags for `Open`.
  int Flags = -1;
  bool FollowsLink = true;
  /// A further string.
  int Text = -1;
  /// `Inspect` fills it, and the others read it.
  BufferArgument Buffer;
  IpcKind Object = IpcKind::Memory;
  /// On this machine's own architecture, or negative.
  int Number = -1;
};

/// Null for a call that no filter sends. It does not allocate once a filter
/// has been made.
const Syscall *findSyscall(uint32_t Architecture, int Number);
bool isNative(uint32_t Architecture);

/// As a fourth argument, lets `sendmsg` and `execve` pass every filter. The
/// supervisor cannot answer until its program has started.
constexpr uint64_t Unsupervised = 0x6b65'6570'6572'2121;

struct FilterChoice {
  /// No namespace keeps the programs from files, processes and IPC objects.
  bool SharesMachine = false;
  bool Sockets = false;
  /// Calls that only read a path, for programs that load no library of ours.
  bool Reads = false;
  /// Calls that need no answer of ours, but may show a refusal.
  bool Notes = false;

  auto operator<=>(const FilterChoice &) const = default;
};

/// It lasts as long as we do. An error if the kernel cannot send calls.
Expected<const sock_fprog *> filterFor(FilterChoice Choice);

} // namespace repair::supervisor
