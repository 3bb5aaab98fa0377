// Tests that do one thing alone and another after other tests.

#include "testing/run/Measure.h"

namespace repair::suite {
namespace {

class DependencyFinder {
public:
  DependencyFinder(Entries &All, const Runner &Run, Crew &Workers,
                   const Deadline &Until)
      : All(All), Run(Run), Workers(Workers), Until(Until) {}

  Expected<std::vector<size_t>> run() && {
    for (size_t Index = 0; Index < All.size(); ++Index) {
      TRY(findFileDependency(Index));
      if (All[Index].Dialect && All[Index].Cases.size() > 1)
        TRY(findCaseDependencies(Index));
    }
    return std::vector<size_t>(Vague.begin(), Vague.end());
  }

private:
  using Cases = std::vector<unsigned>;

  /// CTest runs tests in order in one tree, so a test may read what an earlier
  /// one wrote without saying so.
  Error findFileDependency(size_t Index) {
    Entry &Of = All[Index];
    const Cases Failing = Of.casesWhere(
        [](const Case &One) { return One.fails() && !One.hangs(); });
    std::vector<size_t> Writers;
    for (size_t Earlier = 0; Earlier < Index; ++Earlier)
      if (All[Earlier].Writes && All[Earlier].casesWhere(&Case::hangs).empty())
        Writers.push_back(Earlier);
    if (Failing.empty() || Writers.empty() || !Of.After.empty() ||
        Of.Judged.Stdout)
      return Error::success();

    Of.After = Writers;
    const BatchResult Ran =
        TRY(Run.sweep(Workers, {{Index, Failing}}, {Until})).front();
    if (llvm::none_of(Ran.Cases, std::mem_fn(&TestResult::passed))) {
      Of.After.clear();
      return Error::success();
    }
    for (const auto [Which, Result] : llvm::zip(Failing, Ran.Cases))
      if (Result.passed())
        Of.Cases[Which].Before = Result;
    for (const size_t Earlier : Writers)
      Of.alsoRuns(All[Earlier]);
    return Error::success();
  }

  Error findCaseDependencies(size_t Index) {
    const Entry &Of = All[Index];
    const Cases Failing = cheapest(Of, Of.casesWhere([&](const Case &One) {
      return One.fails() && !One.hangs() && !Of.Alone;
    }));
    const Cases Passing = cheapest(Of, Of.casesWhere([](const Case &One) {
      return One.passes() && !One.Assumed;
    }));
    Cases Odd = TRY(differing(interleave({Index, Failing}, SIZE_MAX)));

    // The first run had the cases apart or together; this does the other.
    const bool Many = Passing.size() > MostCasesApart;
    const Cases Changed =
        TRY(differing(interleave({Index, Passing}, Of.Alone ? 1
                                                   : Many   ? SharedProcesses
                                                            : SIZE_MAX)));
    if (Of.Alone) {
      for (const unsigned Which : Changed)
        All[Index].Cases[Which].Solo = true;
      // Any of them may be what spoils the others.
      if (!Changed.empty() && !Many)
        for (Case &One : All[Index].Cases)
          One.Solo = true;
      return Error::success();
    }
    llvm::append_range(
        Odd, Many && !Changed.empty()
                 ? TRY(differing(interleave({Index, Passing}, SIZE_MAX)))
                 : Changed);
    llvm::sort(Odd);
    for (const auto &[Count, Which] : llvm::enumerate(Odd))
      if (!Vague.contains(Index))
        TRY(findContext(Index, Which, Count < MostNarrowed));
    return Error::success();
  }

  /// As many of the cases as run in a few seconds, in their order.
  static Cases cheapest(const Entry &Of, Cases Wanted) {
    llvm::stable_sort(Wanted, [&](unsigned A, unsigned B) {
      return Of.Cases[A].Before.Wall < Of.Cases[B].Before.Wall;
    });
    Seconds Left{5};
    llvm::erase_if(Wanted, [&](unsigned Which) {
      return (Left -= Of.Cases[Which].Before.Wall) < Seconds(0);
    });
    llvm::sort(Wanted);
    return Wanted;
  }

  /// The cases that pass in these batches and did not at first, or the reverse.
  Expected<Cases> differing(ArrayRef<Batch> Work) {
    Cases Found;
    const auto Results = TRY(Run.sweep(Workers, Work, {Until}));
    for (const auto [One, Result] : llvm::zip(Work, Results)) {
      if (Result.Vague && One.Cases.size() == 1)
        Vague.insert(One.Of);
      for (const auto [Which, Ran] : llvm::zip(One.Cases, Result.Cases))
        if (Ran.Result != Outcome::Cancelled &&
            Ran.passed() != All[One.Of].Cases[Which].Before.passed())
          Found.push_back(Which);
    }
    return Found;
  }

  /// Whether the case does as it did at first, with these ahead of it.
  Expected<bool> reproduces(size_t Index, unsigned Which, Cases Context) {
    All[Index].Cases[Which].Context = std::move(Context);
    return TRY(differing({{Index, {Which}}})).empty() && !Until.expired();
  }

  Error findContext(size_t Index, unsigned Which, bool Narrow) {
    Entry &Of = All[Index];
    // Its process began after the last case that ended one.
    Cases Ahead;
    for (unsigned Earlier = 0; Earlier < Which; ++Earlier) {
      const Case &One = Of.Cases[Earlier];
      if (One.fails() && One.Before.Result != Outcome::Failed)
        Ahead.clear();
      else if (One.Counts && !One.Assumed)
        Ahead.push_back(Earlier);
    }
    Case &Odd = Of.Cases[Which];
    // A case that gives the first result alone after all, or not even in the
    // first company, goes by chance.
    if (TRY(reproduces(Index, Which, {})) ||
        (!TRY(reproduces(Index, Which, Ahead)) && !Until.expired())) {
      Odd.Flaky = true;
      Ahead.clear();
    }
    while (Narrow && Ahead.size() > 1) {
      const auto Middle = Ahead.begin() + Ahead.size() / 2;
      if (TRY(reproduces(Index, Which, {Middle, Ahead.end()})) ||
          TRY(reproduces(Index, Which, {Ahead.begin(), Middle})))
        Ahead = Odd.Context;
      else
        break;
    }
    Odd.Context = std::move(Ahead);
    return Error::success();
  }

  /// For how many cases of a program it pays to narrow the context down.
  static constexpr size_t MostNarrowed = 8;

  Entries &All;
  const Runner &Run;
  Crew &Workers;
  const Deadline &Until;
  std::set<size_t> Vague;
};

} // namespace

Expected<std::vector<size_t>> findDependencies(Entries &All, const Runner &Run,
                                               Crew &Workers,
                                               const Deadline &Until) {
  return DependencyFinder(All, Run, Workers, Until).run();
}

} // namespace repair::suite
