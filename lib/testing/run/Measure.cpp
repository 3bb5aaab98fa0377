#include "testing/run/Measure.h"

#include "testing/discovery/JUnit.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::suite {
namespace {

class Measurement {
public:
  Measurement(Entries &All, const Runner &Run, Crew &Workers,
              const Options &Opts, const Deadline &Until, Progress &Status)
      : All(All), Run(Run), Workers(Workers), Opts(Opts), Until(Until),
        Status(Status) {}

  Error run() {
    if (!Opts.FailedFrom.empty())
      TRY(assumeFromReport(Opts.FailedFrom, All));
    TRY(runFirst(batchesWhere(
        All, [](const Case &One) { return One.Counts && !One.Assumed; })));
    TRY(refine());
    // That the tests pass is never taken on trust.
    if (batchesWhere(All, &Case::fails).empty() &&
        !batchesWhere(All, [](const Case &One) {
           return One.Counts && One.Assumed;
         }).empty()) {
      Status.note("the tests that failed in the report do not fail here, so "
                  "all are run");
      TRY(runFirst(batchesWhere(All, &Case::Counts)));
      TRY(refine());
    }
    return Error::success();
  }

private:
  Error refine() {
    TRY(tryOtherDirectories());
    TRY(runWhole(TRY(findDependencies(All, Run, Workers, soon()))));
    const auto Settle = [&](ArrayRef<Batch> Work) -> Error {
      TRY(repeat(Work));
      return blameRefusals(Work);
    };
    TRY(Settle(batchesWhere(All, &Case::Counts)));
    TRY(reconcile(
        All, Run, Workers,
        [&](const Batch &Work) -> Error {
          TRY(runFirst(Work));
          return Settle(Work);
        },
        Until, Status));
    deriveSlack();
    return Error::success();
  }

  /// For what only refines the results.
  Deadline soon() const { return Until.within(Until.remaining() / 8); }

  Error runFirst(ArrayRef<Batch> Work) {
    size_t Count = 0;
    Seconds Recorded{0}, Longest{0};
    for (const Batch &One : Work) {
      const Entry &Of = All[One.Of];
      Count += One.Cases.size();
      const Seconds Share = Of.Recorded * One.Cases.size() / Of.Cases.size();
      Recorded += Of.Alone ? Seconds(0) : Share;
      Longest = std::max(Longest, Of.Alone ? Seconds(0) : Share);
    }
    if (const Seconds Needed = std::max(Longest, Recorded / Workers.size());
        Needed > Until.remaining() && !Until.expired())
      return suiteTooLong(Needed, Opts);

    Status.phase("running the tests", Count);
    Patience First(Opts, Count, Until);
    std::vector<BatchResult> Results =
        TRY(Run.sweepAsUser(Workers, Work, {Until, &First, &Status}));
    std::vector<size_t> Vague;
    for (const auto [One, Result] : llvm::zip(Work, Results)) {
      TRY(record(One, Result));
      if (Result.Vague)
        Vague.push_back(One.Of);
    }
    deriveSlack();
    return runWhole(Vague);
  }

  Error record(const Batch &Work, BatchResult &Result) {
    Entry &Of = All[Work.Of];
    for (const auto [Index, Ran] : llvm::zip(Work.Cases, Result.Cases)) {
      if (Ran.Result == Outcome::Cancelled)
        return outOfTime(
            "the time limit of {0:f0} s ran out in the first run of "
            "the tests, at '{1}'; raise --time-limit or run fewer with "
            "--tests, or if that test hangs, give --test-timeout",
            Opts.TimeLimit.count(), Of.nameOf(Of.Cases[Index]));
      Of.Cases[Index].Stalled = isOnlyPresumedToHang(Of, Ran);
      Of.Cases[Index].Before = std::move(Ran);
      Of.Cases[Index].Assumed = false;
    }
    Of.Startup = std::max(Of.Startup, Result.Startup);
    Of.MemoryBytes = std::max(Of.MemoryBytes, Result.MemoryBytes);
    Of.Writes |= Result.Wrote;
    Refusals[Work.Of] = std::move(Result.Refusals);
    Of.OutputBytes = std::max<uint64_t>(
        Of.OutputBytes, 1 + Result.OutputBytes +
                            (Of.Judged.Stdout ? Of.Judged.Stdout->size() : 0));
    Rules &Judged = Of.Judged;
    const bool GoesByStatus = Judged.PassIf.empty() && !Judged.WillFail &&
                              !Judged.Stdout && !Judged.Tap && !Judged.Verdict;
    if (GoesByStatus && !Of.Dialect)
      Judged.Closing =
          Of.UsesUnity && Of.Cases[0].fails() ? " Failures " : Result.Closing;
    return Error::success();
  }

  /// Whether only our own patience makes this run a failure. An input that
  /// takes too long is a failed case by the rules of any judge.
  bool isOnlyPresumedToHang(const Entry &Of, const TestResult &Ran) const {
    const Seconds Due = Of.Timeout > Seconds(0) ? Of.Timeout : LongestSlowTest;
    return Ran.Result == Outcome::TimedOut && Opts.TestTimeout == Seconds(0) &&
           !Of.Judged.Stdout && std::max(Ran.Wall, Of.FailedAfter) < 0.9 * Due;
  }

  /// Gives up running these entries case by case.
  Error runWhole(ArrayRef<size_t> Vague) {
    std::vector<Batch> Work;
    for (const size_t Index : Vague) {
      Status.note(format("'{0}' does not report its cases one by one, so it "
                         "counts as one test",
                         All[Index].Name));
      std::set<size_t> Origins;
      for (const Case &One : std::exchange(All[Index].Cases, {}))
        if (One.Counts)
          Origins.insert(*One.Origin);
      for (const size_t Origin : Origins) {
        All[Origin].makeWhole(Origin, true);
        Work.push_back({Origin, {0}});
      }
    }
    return Work.empty() ? Error::success() : runFirst(Work);
  }

  /// A program that nothing registers runs where the fewest of its cases fail.
  Error tryOtherDirectories() {
    const auto Failures = [](const Entry &Of) {
      return Of.casesWhere(&Case::fails).size();
    };
    for (size_t Index = 0; Index < All.size(); ++Index)
      for (const std::string &Folder :
           std::exchange(All[Index].OtherDirectories, {})) {
        Entry &Of = All[Index];
        if (Failures(Of) == 0 || !Of.casesWhere(&Case::hangs).empty())
          break;
        Entry Best = Of;
        Of.Cmd.Directory = Folder;
        Of.Judged.Closing.clear();
        TRY(runFirst({{Index, Of.casesWhere(&Case::Counts)}}));
        if (Of.Dialect != Best.Dialect || Failures(Of) > Failures(Best) ||
            (Failures(Of) == Failures(Best) && !getsFurther(Of, Best)))
          Of = std::move(Best);
      }
    return Error::success();
  }

  /// A program that cannot find its data says little before it gives up.
  static bool getsFurther(const Entry &Now, const Entry &Before) {
    return !Now.Dialect && Now.OutputBytes > 2 * Before.OutputBytes + 200;
  }

  /// A test that fails may stop early, so what it needs once mended is guessed
  /// from the others.
  void deriveSlack() {
    Seconds Slowest{0};
    for (const Entry &Of : All)
      for (const Case &One : Of.Cases)
        if (One.passes())
          Slowest = std::max(Slowest, One.Before.Wall);
    for (Entry &Of : All)
      for (Case &One : Of.Cases) {
        const bool IsSmall = Of.Dialect || Of.Judged.Stdout;
        if (One.Assumed)
          One.Slack = Seconds(60);
        else if (One.fails())
          One.Slack =
              Seconds(IsSmall ? 10 : 30) / (One.hangs() ? 2 : 1) +
              stretched(std::max(Slowest, IsSmall ? Seconds(0) : Of.Recorded));
      }
  }

  template <class Fn>
  std::vector<Batch> narrowed(ArrayRef<Batch> Work, Fn Wanted) const {
    std::vector<Batch> Kept = Work;
    for (Batch &One : Kept)
      llvm::erase_if(One.Cases, [&](unsigned Index) {
        return !Wanted(All[One.Of].Cases[Index]);
      });
    llvm::erase_if(Kept, [](const Batch &One) { return One.Cases.empty(); });
    return Kept;
  }

  Seconds costOf(ArrayRef<Batch> Work) const {
    Seconds Cost{0};
    for (const Batch &One : Work)
      for (const unsigned Index : One.Cases)
        Cost += All[One.Of].Cases[Index].Before.Wall;
    return Cost;
  }

  /// A test is flaky if any run differs from the first. One that passes once in
  /// ten is likely to show that in forty runs.
  Error repeat(ArrayRef<Batch> Work) {
    constexpr unsigned MostOfFailing = 40, MostOfPassing = 6;
    const auto Failing = [](const Case &One) {
      return One.fails() && !One.hangs();
    };
    const auto Passing = [](const Case &One) {
      return One.passes() && !One.Assumed;
    };
    const Deadline Soon = soon();
    const Seconds FailingCost = costOf(narrowed(Work, Failing));
    const unsigned OfFailing =
        std::max(repeatsInAMoment(FailingCost, MostOfFailing),
                 repeatsWithin(Until, FailingCost));
    const unsigned OfPassing =
        repeatsInAMoment(costOf(narrowed(Work, Passing)), MostOfPassing);
    for (unsigned Round = 0; Round < std::max(OfFailing, OfPassing); ++Round) {
      if (Round < OfFailing)
        TRY(runAgain(narrowed(Work, Failing), Soon));
      if (Round < OfPassing)
        TRY(runAgain(narrowed(Work, Passing), Soon));
    }
    return Error::success();
  }

  Error runAgain(ArrayRef<Batch> Work, const Deadline &Soon) {
    const auto Results = TRY(Run.sweepAsUser(Workers, Work, {Soon}));
    for (const auto [One, Result] : llvm::zip(Work, Results))
      for (const auto [Index, Ran] : llvm::zip(One.Cases, Result.Cases)) {
        Case &Tried = All[One.Of].Cases[Index];
        Tried.Flaky |= Ran.Result != Outcome::Cancelled &&
                       Ran.passed() != Tried.Before.passed();
      }
    return Error::success();
  }

  /// Sets aside the failing tests that were denied something. A program's cases
  /// are run apart, to see which of them it was.
  Error blameRefusals(ArrayRef<Batch> Work) {
    std::vector<Batch> Apart;
    for (const Batch &Failing : narrowed(Work, std::mem_fn(&Case::fails))) {
      const std::vector<Refusal> &Seen = Refusals[Failing.Of];
      if (!Seen.empty() && All[Failing.Of].Dialect)
        llvm::append_range(Apart, interleave(Failing, MostCasesApart));
      else if (!Seen.empty())
        All[Failing.Of].Cases[0].Refused = Seen.front();
    }
    const auto Results =
        TRY(Run.sweep(Workers, Apart, {.Until = Until, .NoteRefusals = true}));
    for (const auto [One, Result] : llvm::zip(Apart, Results))
      for (const unsigned Index : One.Cases)
        if (!Result.Refusals.empty())
          All[One.Of].Cases[Index].Refused = Result.Refusals.front();
    return Error::success();
  }

  Entries &All;
  const Runner &Run;
  Crew &Workers;
  const Options &Opts;
  const Deadline &Until;
  Progress &Status;
  /// What each entry was denied in its first run.
  std::map<size_t, std::vector<Refusal>> Refusals;
};

} // namespace

Error measureEntries(Entries &All, const Runner &Run, Crew &Workers,
                     const Options &Opts, const Deadline &Until,
                     Progress &Status) {
  return Measurement(All, Run, Workers, Opts, Until, Status).run();
}

} // namespace repair::suite
