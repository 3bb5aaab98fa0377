// Finding out what the tests do before any patch.
#pragma once

#include "testing/run/BatchRunner.h"

namespace repair::suite {

/// Fills in what the first runs show of each entry and case. `Runner` runs
/// `Entries`. An entry whose cases cannot be told apart is made whole.
Error measureEntries(TestEntries &Entries, const BatchRunner &Runner,
                     SandboxPool &Sandboxes, const Options &Opts,
                     const Deadline &Until, Progress &Status);

/// Finds the cases whose results depend on what runs ahead of them, and sees to
/// it that they get the same results in any batch. Returns the entries that do
/// not run their cases one by one as asked.
Expected<std::vector<size_t>> findDependencies(TestEntries &Entries,
                                               const BatchRunner &Runner,
                                               SandboxPool &Sandboxes,
                                               const Deadline &Until);

/// Gives the cases of a batch their first runs anew.
using Remeasure = llvm::function_ref<Error(const Batch &)>;

/// Runs the tests with the project's own runner, and changes how we run those
/// of which it says something else.
Error reconcile(TestEntries &Entries, const BatchRunner &Runner,
                SandboxPool &Sandboxes, Remeasure Again, const Deadline &Until,
                Progress &Status);

/// One batch for each entry that has cases for which `Wanted` holds.
template <class Fn>
std::vector<Batch> batchesWhere(const TestEntries &Entries, Fn Wanted) {
  std::vector<Batch> Batches;
  for (size_t Index = 0; Index < Entries.size(); ++Index)
    if (std::vector<unsigned> Cases = Entries[Index].casesWhere(Wanted);
        !Cases.empty())
      Batches.push_back({Index, std::move(Cases)});
  return Batches;
}

} // namespace repair::suite
