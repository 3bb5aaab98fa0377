// What the programs of one sandbox may do, and what they have between them.
#pragma once

#include "runtime/redirect/Paths.h"
#include "sandbox/supervisor/Syscalls.h"
#include <atomic>
#include <optional>

namespace repair::supervisor {

/// A System V object or a POSIX queue that a sandbox's program has made.
struct IpcObject {
  bool Live = false;
  IpcKind Kind = IpcKind::Memory;
  /// For a queue, a hash of its name.
  uint64_t Key = 0;
  int Id = -1;
};

/// The reapers of a sandbox share this, so it changes without allocating.
struct Policy {
  bool AllowNetwork = false;
  /// Set under a copy, whose programs share the machine's namespaces.
  std::optional<redirect::PathMap> Paths;
  /// Under a copy, the folders that programs may change.
  std::vector<std::string> Writable;
  /// Under an overlay, each covered folder and the device that it really is on.
  std::vector<std::pair<std::string, dev_t>> Covered;
  /// Terminals that are older than this are not the programs' own.
  time_t Opened = 0;

  /// The sandbox's processes are the descendants of these. Zero is a free
  /// place.
  std::array<std::atomic<pid_t>, 64> Reapers{};
  /// Counts the calls that may have made an IPC object.
  std::atomic<uint64_t> IpcChanges = 0;
  std::atomic_flag ObjectsInUse;
  std::array<IpcObject, 256> Objects;

  bool sharesMachine() const { return Paths.has_value(); }
};

/// Removes the objects that the sandbox's programs left. None may be running.
void removeIpcObjects(Policy &Rules);

} // namespace repair::supervisor
