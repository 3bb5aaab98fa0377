// Dividing the patches of woven builds among workers.
#pragma once

#include "validate/execute/Runner.h"
#include "validate/schemata/Loom.h"

namespace repair::woven {

/// Patches of one site in one build, for one worker to run.
struct ScreenTask {
  const WovenBuild *From;
  /// Indices of the build's members.
  std::vector<size_t> Members;

  Entry &operator[](size_t Member) const { return *From->Members[Member]; }
};

struct RankRange {
  size_t Begin = 0, End = SIZE_MAX;
};

/// For the entries in the range that have no verdict, in the caller's order, so
/// that a deadline cuts off the least promising.
std::vector<ScreenTask> splitIntoTasks(ArrayRef<WovenBuild> Builds,
                                       RankRange Ranks = {});

/// What one worker has for one build.
struct Desk {
  std::unique_ptr<Station> At;
  /// For a step to keep between its tasks.
  std::unique_ptr<Runner> Kept;
};

using TaskStep = llvm::function_ref<Error(const ScreenTask &, Desk &)>;

/// `Work` names it in the time trace.
Error runTasks(ArrayRef<ScreenTask> Tasks, StringRef Work, const Testbed &Bed,
               const Deadline &Until, TaskStep Step);

} // namespace repair::woven
