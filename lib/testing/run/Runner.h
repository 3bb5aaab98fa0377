// Running the cases of entries, with their limits, fixtures and locks.
#pragma once

#include "testing/discovery/Registry.h"
#include "testing/run/Locks.h"
#include "testing/run/Patience.h"
#include <atomic>

namespace repair::suite {

/// The result of each case of a batch.
struct BatchResult {
  std::vector<TestResult> Cases;
  /// The program does not run or report its cases one by one as asked, so some
  /// of these results are those of a whole process.
  bool Vague = false;
  /// The most that one process took, beside its cases' time.
  Seconds Startup{0};
  uint64_t OutputBytes = 0, MemoryBytes = 0;
  bool Wrote = false;
  /// For a whole entry: `closingWords` of its output.
  std::string Closing;
  /// In the first run, and if the plan asks for them.
  std::vector<Refusal> Refusals;

  /// Takes in all but the cases of another part of the same entry.
  void add(const BatchResult &Part) {
    Vague |= Part.Vague;
    Startup = std::max(Startup, Part.Startup);
    OutputBytes += Part.OutputBytes;
    MemoryBytes = std::max(MemoryBytes, Part.MemoryBytes);
    Wrote |= Part.Wrote;
    Closing = Part.Closing;
    llvm::append_range(Refusals, Part.Refusals);
  }
};

/// Sandboxes on one build, one for each worker that needs it.
class Crew {
public:
  Crew(Workspace &Space, std::shared_ptr<const Build> Built, unsigned Jobs)
      : Space(Space), Built(std::move(Built)), Boxes(std::max(Jobs, 1U)) {}

  unsigned size() const { return Boxes.size(); }
  Expected<Sandbox *> sandbox(unsigned Worker);

private:
  Workspace &Space;
  std::shared_ptr<const Build> Built;
  std::vector<std::unique_ptr<Sandbox>> Boxes;
};

/// How to run batches.
struct RunPlan {
  const Deadline &Until;
  /// Given in the first run, in place of limits.
  Patience *First = nullptr;
  Progress *Status = nullptr;
  /// If given, a new hang sets it, and no process starts after that.
  std::atomic<bool> *Hung = nullptr;
  /// Find out what the tests are denied, as the first run always does. One that
  /// hangs gets only a moment.
  bool NoteRefusals = false;
};

/// Safe on any thread while the entries do not change.
class Runner {
public:
  Runner(const Entries &All, const Options &Opts) : All(All), Opts(Opts) {}

  const Options &options() const { return Opts; }
  Limits limits(size_t Of, ArrayRef<unsigned> Cases) const {
    return limits(All[Of], Cases);
  }
  /// What a test may use while no other runs.
  uint64_t memoryAlone() const;

  /// The command for a batch and the cases that it needs ahead of it.
  Command command(const Batch &Work, bool FailFast) const;
  /// Whether the system takes a command line that names all these cases.
  bool fits(const Batch &Work) const;
  /// The culprit is an index into the batch's cases.
  TestResult judge(const Batch &Work, const ProcessResult &Ran) const;

  /// One process, which stops at the first failure.
  Expected<TestResult> run(Sandbox &Box, const Batch &Work,
                           const Deadline &Until,
                           const AdjustCommand &Adjust) const;
  /// A result for each case, from as many processes as crashes make it take.
  Expected<std::vector<BatchResult>> sweep(Crew &Workers, ArrayRef<Batch> Work,
                                           const RunPlan &Plan) const;
  /// The same, with the cases kept together or apart as the user's own run
  /// keeps them. `Work` has one batch an entry.
  Expected<std::vector<BatchResult>>
  sweepAsUser(Crew &Workers, ArrayRef<Batch> Work, const RunPlan &Plan) const;

private:
  class Sweep;
  /// A process's result, or the result of a test that got none.
  struct Attempt {
    ProcessResult Ran;
    std::optional<TestResult> Prevented;
  };
  using Prepare = llvm::function_ref<void(const Entry &, Command &)>;

  Limits limits(const Entry &Of, ArrayRef<unsigned> Cases) const;
  Expected<Attempt> attempt(Sandbox &Box, const Batch &Work, bool FailFast,
                            const Deadline &Until, Prepare Adjust) const;
  /// What set-up tests have left running, and what they were denied.
  struct Fixtures {
    std::vector<std::unique_ptr<Process>> Running;
    std::vector<Refusal> Refusals;
  };
  Expected<std::optional<TestResult>> setUp(Sandbox &Box, const Entry &Of,
                                            const Deadline &Until,
                                            Prepare Adjust,
                                            Fixtures &Made) const;

  const Entries &All;
  const Options &Opts;
  mutable TestLocks Locks;
};

inline constexpr uint64_t LargestFile = 4ULL << 30;

/// The time to allow for what took `Cost`, on a loaded machine or in a slower
/// build.
inline Seconds stretched(Seconds Cost) {
  return std::min(10 * Cost, 3 * Cost + Seconds(30));
}

/// Every `Count`th case in each of `Count` batches, so that neighbours part.
std::vector<Batch> interleave(const Batch &Work, size_t Count);

/// Up to this many cases each get a process where isolation matters; more share
/// `SharedProcesses`.
inline constexpr size_t MostCasesApart = 64, SharedProcesses = 16;

} // namespace repair::suite
