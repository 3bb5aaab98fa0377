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

/// `Work` names it in the time trace.
Error runTasks(ArrayRef<ScreenTask> Tasks, StringRef Work, const Testbed &Env,
               const Deadline &Until, TaskStep Step);

} // namespace repair::schemata
