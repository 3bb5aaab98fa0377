// Running other programs, with limits, so that nothing outlives us.
#pragma once

#include "support/Deadline.h"
#include "support/Error.h"
#include <map>
#include <memory>
#include <vector>

namespace repair {

using Environment = std::map<std::string, std::string>;

/// This process's environment.
Environment currentEnvironment();

/// Zero means no limit. Each applies to descendants too.
struct Limits {
  Seconds Wall{0};
  uint64_t MemoryBytes = 0;
  /// What is captured of stdout and of stderr. More ends the process.
  uint64_t OutputBytes = 64U << 20;
  /// The largest file that it may write.
  uint64_t FileBytes = 0;
  /// Zero keeps ours.
  uint64_t StackBytes = 0;
};

struct Command {
  /// The first is looked up in the PATH of `Env`.
  std::vector<std::string> Args;
  std::string Directory;
  /// The whole environment: nothing is inherited.
  Environment Env;
  /// Given as a seekable stdin.
  std::string Input;
  Limits Limit;
  /// Further descriptors, by the child's number. Naming 0, 1 or 2 replaces the
  /// input or the capture.
  std::map<int, int> Descriptors;
};

enum class Ending {
  Exited,
  Signalled,
  TimedOut,
  OutOfMemory,
  TooMuchOutput,
  /// The caller's deadline came first, which says nothing of the program.
  Cancelled,
};

struct ProcessResult {
  Ending End = Ending::Exited;
  /// The exit status or the signal.
  int Code = 0;
  std::string Out, Err;
  Seconds Wall{0}, Cpu{0};

  bool succeeded() const { return End == Ending::Exited && Code == 0; }
};

/// A running program. Destroying this ends it and all its descendants.
class Process {
public:
  virtual ~Process() = default;
  /// Waits for its end, a limit or the deadline, then ends its descendants.
  virtual ProcessResult wait(const Deadline &Until) = 0;
};

/// Starts a trusted program, unconfined. Safe on any thread. A program that
/// cannot be started is an error.
Expected<std::unique_ptr<Process>> startProcess(const Command &What);
Expected<ProcessResult> runProcess(const Command &What,
                                   const Deadline &Until = {});

} // namespace repair
