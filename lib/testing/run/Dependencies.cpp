// Finds order-dependent tests, by running them apart and together.
//
// If `Read` passes after `Open, Write, Close` and fails alone, it is brittle,
// and some earlier case is its state-setter. Bisection narrows those down for
// as long as one half is enough, here to `Write`. They are then run ahead of it
// in every batch, so it gives the result that the user sees. A case whose
// result neither way reproduces is flaky.

#include "testing/run/Measure.h"

namespace repair::suite {
namespace {

class DependencyFinder {
public:
  DependencyFinder(TestEntries &Entries, const BatchRunner &Runner,
                   SandboxPool &Sandboxes, const Deadline &Until)
      : Entries(Entries), Runner(Runner), Sandboxes(Sandboxes), Until(Until) {}

  Expected<std::vector<size_t>> run() && {
    for (size_t Index = 0; Index < Entries.size(); ++Index) {
      TRY(findFileDependency(Index));
      if (Entries[Index].Framework && Entries[Index].Cases.size() > 1 &&
          !Entries[Index].casesWhere(&TestCase::isUnsettled).empty())
        TRY(findCaseDependencies(Index));
    }
    return std::vector<size_t>(Unsplittable.begin(), Unsplittable.end());
  }

private:
  /// CTest runs tests in order in one tree, so a test may read what an earlier
  /// one wrote without saying so.
  Error findFileDependency(size_t Index) {
    TestEntry &Entry = Entries[Index];
    const CaseIndices Failing = Entry.casesWhere(
        [](const TestCase &Case) { return Case.fails() && !Case.hangs(); });
    std::vector<size_t> Writers;
    for (size_t Earlier = 0; Earlier < Index; ++Earlier)
      if (Entries[Earlier].Writes && !Entries[Earlier].hasDeferred() &&
          Entries[Earlier].casesWhere(&TestCase::hangs).empty())
        Writers.push_back(Earlier);
    if (Failing.empty() || Writers.empty() || !Entry.After.empty() ||
        Entry.Criteria.Stdout)
      return Error::success();
    // It has failed for the user too, so a long search for an excuse is idle.
    Seconds Cost{0};
    for (const size_t Earlier : Writers)
      for (const TestCase &Case : Entries[Earlier].Cases)
        Cost += Case.FirstRun.Wall;
    if (repeatsInAMoment(Cost, 1) == 0 &&
        llvm::all_of(Failing, [&](unsigned CaseIndex) {
          return Entry.Cases[CaseIndex].Last.confirmsFailure();
        }))
      return Error::success();

    Entry.After = Writers;
    const BatchResult Rerun =
        TRY(Runner.runBatches(Sandboxes, {{Index, Failing}}, {Until})).front();
    if (llvm::none_of(Rerun.Cases, std::mem_fn(&TestResult::passed))) {
      Entry.After.clear();
      return Error::success();
    }
    for (const auto [CaseIndex, Result] : llvm::zip(Failing, Rerun.Cases))
      if (Result.passed())
        Entry.Cases[CaseIndex].FirstRun = Result;
    for (const size_t Earlier : Writers)
      Entry.alsoRuns(Entries[Earlier]);
    return Error::success();
  }

  Error findCaseDependencies(size_t Index) {
    const TestEntry &Entry = Entries[Index];
    const CaseIndices Failing =
        cheapest(Entry, Entry.casesWhere([&](const TestCase &Case) {
          return Case.fails() && !Case.hangs() && !Entry.OneProcessPerCase;
        }));
    const CaseIndices Passing =
        cheapest(Entry, Entry.casesWhere([](const TestCase &Case) {
          return Case.passes() && Case.Ran;
        }));
    CaseIndices OrderDependent =
        TRY(differing(interleave({Index, Failing}, SIZE_MAX)));

    // The first run had the cases apart or together; this does the other.
    const bool Many = Passing.size() > MostCasesApart;
    const CaseIndices Changed =
        TRY(differing(interleave({Index, Passing}, Entry.OneProcessPerCase ? 1
                                                   : Many ? SharedProcesses
                                                          : SIZE_MAX)));
    if (Entry.OneProcessPerCase) {
      for (const unsigned CaseIndex : Changed)
        Entries[Index].Cases[CaseIndex].NeedsOwnProcess = true;
      // Any of them may be what spoils the others.
      if (!Changed.empty() && !Many)
        for (TestCase &Other : Entries[Index].Cases)
          Other.NeedsOwnProcess = true;
      return Error::success();
    }
    llvm::append_range(
        OrderDependent,
        Many && !Changed.empty()
            ? TRY(differing(interleave({Index, Passing}, SIZE_MAX)))
            : Changed);
    llvm::sort(OrderDependent);
    for (const auto &[Count, CaseIndex] : llvm::enumerate(OrderDependent))
      if (!Unsplittable.contains(Index))
        TRY(findContext(Index, CaseIndex, Count < MostNarrowed));
    return Error::success();
  }

  /// As many of the cases as run in a few seconds, in their order.
  static CaseIndices cheapest(const TestEntry &Entry, CaseIndices Wanted) {
    llvm::stable_sort(Wanted, [&](unsigned A, unsigned B) {
      return Entry.Cases[A].FirstRun.Wall < Entry.Cases[B].FirstRun.Wall;
    });
    Seconds Left{5};
    llvm::erase_if(Wanted, [&](unsigned CaseIndex) {
      return (Left -= Entry.Cases[CaseIndex].FirstRun.Wall) < Seconds(0);
    });
    llvm::sort(Wanted);
    return Wanted;
  }

  /// The cases that pass in these batches and did not at first, or the reverse.
  Expected<CaseIndices> differing(ArrayRef<Batch> Batches) {
    CaseIndices Found;
    const auto Results = TRY(Runner.runBatches(Sandboxes, Batches, {Until}));
    for (const auto [Batch, Result] : llvm::zip(Batches, Results)) {
      if (Result.Unsplittable && Batch.Cases.size() == 1)
        Unsplittable.insert(Batch.EntryIndex);
      for (const auto [CaseIndex, CaseResult] :
           llvm::zip(Batch.Cases, Result.Cases))
        if (CaseResult.Result != Outcome::Cancelled &&
            CaseResult.passed() !=
                Entries[Batch.EntryIndex].Cases[CaseIndex].FirstRun.passed())
          Found.push_back(CaseIndex);
    }
    return Found;
  }

  /// Whether the case does as it did at first, with these ahead of it.
  Expected<bool> reproduces(size_t Index, unsigned CaseIndex,
                            CaseIndices Context) {
    Entries[Index].Cases[CaseIndex].Context = std::move(Context);
    return TRY(differing({{Index, {CaseIndex}}})).empty() && !Until.expired();
  }

  Error findContext(size_t Index, unsigned CaseIndex, bool Narrow) {
    TestEntry &Entry = Entries[Index];
    // Its process began after the last case that ended one.
    CaseIndices Ahead;
    for (unsigned Earlier = 0; Earlier < CaseIndex; ++Earlier) {
      const TestCase &Case = Entry.Cases[Earlier];
      if (Case.fails() && Case.FirstRun.Result != Outcome::Failed)
        Ahead.clear();
      else if (Case.InSuite && Case.Ran)
        Ahead.push_back(Earlier);
    }
    TestCase &Case = Entry.Cases[CaseIndex];
    // A case that gives the first result alone after all, or not even in the
    // first company, goes by chance.
    if (TRY(reproduces(Index, CaseIndex, {})) ||
        (!TRY(reproduces(Index, CaseIndex, Ahead)) && !Until.expired())) {
      Case.Flaky = true;
      Ahead.clear();
    }
    while (Narrow && Ahead.size() > 1) {
      const auto Middle = Ahead.begin() + Ahead.size() / 2;
      if (TRY(reproduces(Index, CaseIndex, {Middle, Ahead.end()})) ||
          TRY(reproduces(Index, CaseIndex, {Ahead.begin(), Middle})))
        Ahead = Case.Context;
      else
        break;
    }
    Case.Context = std::move(Ahead);
    return Error::success();
  }

  /// For how many cases of a program it pays to narrow the context down.
  static constexpr size_t MostNarrowed = 8;

  TestEntries &Entries;
  const BatchRunner &Runner;
  SandboxPool &Sandboxes;
  const Deadline &Until;
  std::set<size_t> Unsplittable;
};

} // namespace

Expected<std::vector<size_t>> findDependencies(TestEntries &Entries,
                                               const BatchRunner &Runner,
                                               SandboxPool &Sandboxes,
                                               const Deadline &Until) {
  return DependencyFinder(Entries, Runner, Sandboxes, Until).run();
}

} // namespace repair::suite
