// The process that stands between us and each program that we start.
//
// A reaper enforces the program's limits and ends all its descendants, even
// after we were killed. It shares our memory, so starting one copies no page
// tables. In return it may not allocate or lock: a lock's holder may be dead.
#pragma once

#include "sandbox/Process.h"
#include "sandbox/supervisor/Supervisor.h"

namespace repair {

/// What a reaper does for a sandbox, besides confining the program.
struct ReaperOptions {
  supervisor::Supervision Calls;
  /// The namespaces to enter include one for processes, so it makes none.
  bool JoinsProcesses = false;
  /// Gets our id for the first process of a PID namespace that it makes.
  pid_t *FirstProcess = nullptr;
};

Expected<std::unique_ptr<Process>>
startWithReaper(const Command &Program, const Confinement &Confine,
                const ReaperOptions &ReaperOpts);

/// All that a reaper needs, made ready beforehand, and what it found.
struct ReaperPlan {
  /// The paths to try, in order. These lists end with a null.
  std::vector<char *> Paths, Environment;
  /// "sh", then the program's arguments: a script without `#!` needs the first.
  std::vector<char *> Args;
  const char *Directory = "";
  Limits Limit;
  Confinement Confine;
  ReaperOptions ReaperOpts;
  bool Lingers = false;
  /// Whether to keep `CpuSoFar` up to date.
  bool SamplesCpu = false;
  /// Our number and the program's for each of its descriptors.
  std::vector<std::pair<int, int>> Descriptors;
  /// The reaper sends a byte here when the program has started, and one when
  /// the result is known. It stops the program when the other end closes.
  int ControlSocket = -1;
  /// For stdout and stderr: the pipe to read, or -1, and the file to fill.
  int Pipes[2] = {-1, -1}, Captures[2] = {-1, -1};
  /// Every descriptor named above, sorted.
  std::vector<int> Kept;

  /// If the program did not start: the step that failed, and its `errno`.
  const char *FailedStep = nullptr;
  int FailedCode = 0;
  /// Stays so if the reaper itself is killed.
  Ending End = Ending::Signalled;
  int Code = 9;
  Seconds Wall{0}, Cpu{0};
  uint64_t PeakMemoryBytes = 0;
  std::atomic<Seconds> CpuSoFar{};

  bool makesProcessNamespace() const {
    return !Confine.Namespaces.empty() && !ReaperOpts.JoinsProcesses;
  }
};

/// In a new process of the reaper's: confines it and has it run the program.
/// Returns only on failure.
void execProgram(ReaperPlan &Plan, const supervisor::Supervisor &Calls);

/// Notes a failed step in the plan.
bool checkStep(ReaperPlan &Plan, const char *Step, bool Succeeded);

/// Runs a reaper to its end. It borrows the calling thread's stack and
/// thread-local storage, so that thread must do nothing else.
void runReaper(ReaperPlan &Plan);

/// Runs `Work` in a new process that shares our memory, with further `clone`
/// flags and all signals blocked, and waits for it. False if it did not start.
bool runInSharedMemory(int Flags, llvm::function_ref<void()> Work);

} // namespace repair
