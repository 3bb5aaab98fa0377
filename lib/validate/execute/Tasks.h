// Dividing the patches of schema builds among workers.
#pragma once

#include "validate/execute/VariantRunner.h"
#include "validate/schemata/SchemaBuilder.h"

namespace repair::schemata {

/// Patches of one site in one build, for one worker to run.
struct ScreenTask {
  const SchemaBuild *From;
  /// Indices of the build's members.
  std::vector<size_t> Members;

  PendingPatch &operator[](size_t Member) const {
    return *From->Members[Member];
  }
};

struct RankRange {
  size_t Begin = 0, End = SIZE_MAX;

  bool holds(const PendingPatch &Pending) const {
    return Begin <= Pending.Rank && Pending.Rank < End;
  }
  RankRange before(size_t Rank) const { return {Begin, std::min(End, Rank)}; }
};

/// For the entries in the range that have no verdict, in the caller's order, so
/// that a deadline cuts off the least promising.
std::vector<ScreenTask> splitIntoTasks(ArrayRef<SchemaBuild> Builds,
                                       RankRange Ranks = {});

/// What one worker has for one build.
struct WorkerState {
  std::unique_ptr<SchemaSandbox> Sandboxed;
  /// For a step to keep between its tasks.
  std::unique_ptr<VariantRunner> Kept;
};

using TaskStep = llvm::function_ref<Error(const ScreenTask &, WorkerState &)>;

/// Keeps each worker's state from one call to the next.
class TaskRunner {
public:
  TaskRunner(const Testbed &Env, const Deadline &Until)
      : Env(Env), Until(Until), Workers(Env.Jobs) {}

  /// `Work` names it in the time trace.
  Error run(ArrayRef<ScreenTask> Tasks, StringRef Work, TaskStep Step);

private:
  const Testbed &Env;
  const Deadline &Until;
  std::vector<std::map<const SchemaBuild *, WorkerState>> Workers;
};

} // namespace repair::schemata
