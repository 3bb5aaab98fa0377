// Running other programs, with limits, so that nothing outlives us.
#pragma once

#include "support/Deadline.h"
#include "support/Error.h"
#include <functional>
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
  /// Resident, in all. Past it the largest process is killed and the others go
  /// on, but the ending is `OutOfMemory`.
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
  /// Asked about every 100 ms from `wait`, with the processes' CPU time and the
  /// stdout so far. True ends it as `TimedOut`.
  std::function<bool(Seconds Cpu, StringRef Out)> Stalled;
  /// Fill `ProcessResult::Refusals`, which may slow the program.
  bool NoteRefusals = false;
  /// `wait` returns when the program itself has ended. What it started runs on
  /// until the `Process` is destroyed.
  bool Lingers = false;
};

/// Something that a program asked for, and that only its confinement denied.
struct Refusal {
  /// To follow the program's name: "asked for the variable API_KEY".
  std::string Description;
  /// The option that allows it, such as "--allow-network"; empty if none does.
  std::string Remedy;

  auto operator<=>(const Refusal &) const = default;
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
  /// Sampled, and only under a memory limit; 0 for a short run.
  uint64_t PeakMemoryBytes = 0;
  /// Its own and its descendants', each once.
  std::vector<Refusal> Refusals;

  bool succeeded() const { return End == Ending::Exited && Code == 0; }
};

/// A running program. Destroying this ends it and all its descendants.
class Process {
public:
  virtual ~Process() = default;
  /// Waits for its end, a limit or the deadline, then ends its descendants.
  virtual ProcessResult wait(const Deadline &Until) = 0;
};

/// What holds a program in. The default is nothing, for a trusted one.
struct Confinement {
  /// Namespaces to enter, the user's first. The program then also gets a PID
  /// namespace of its own, so the ids that it sees are not ours.
  std::vector<int> Namespaces;
  /// A Landlock ruleset.
  int Landlock = -1;
  /// Gives the path to use for the directory and for the program.
  std::function<std::string(StringRef)> MapPath;
};

/// Safe on any thread. A program that cannot be started is an error.
Expected<std::unique_ptr<Process>>
startProcess(const Command &Cmd, const Confinement &Confine = {});
Expected<ProcessResult> runProcess(const Command &Cmd,
                                   const Deadline &Until = {});

} // namespace repair
