#include "testing/Measure.h"

#include "testing/JUnit.h"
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
    TRY(runAssumedIfNoneFails());
    TRY(tryOtherDirectories());

    // These only refine the results, so they get a part of the time.
    const Deadline Soon = Until.within(Until.remaining() / 8);
    TRY(runWhole(TRY(findDependencies(All, Run, Workers, Soon))));
    TRY(repeat(Soon));
    deriveSlack();
    noteHangs();
    noteRefusal(
        "Read-only file system",
        "tests can write only in the project, the build, /tmp and $HOME");
    if (!Opts.AllowNetwork)
      noteRefusal("Network is unreachable",
                  "tests have no network without --allow-network");
    return Error::success();
  }

private:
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
        return fail("the time limit of {0:f0} s ran out in the first run of "
                    "the tests, at '{1}'; raise --time-limit or run fewer with "
                    "--tests, or if that test hangs, give --test-timeout",
                    Opts.TimeLimit.count(), Of.nameOf(Of.Cases[Index]));
      Of.Cases[Index].Before = std::move(Ran);
      Of.Cases[Index].Assumed = false;
    }
    Of.Startup = Result.Startup;
    Of.MemoryBytes = Result.MemoryBytes;
    Of.Writes = Result.Wrote;
    Of.OutputBytes = 1 + Result.OutputBytes +
                     (Of.Judged.Stdout ? Of.Judged.Stdout->size() : 0);
    Rules &Judged = Of.Judged;
    const bool GoesByStatus = Judged.PassIf.empty() && !Judged.WillFail &&
                              !Judged.Stdout && !Judged.Tap;
    if (GoesByStatus && !Of.Dialect)
      Judged.Closing =
          Of.UsesUnity && Of.Cases[0].fails() ? " Failures " : Result.Closing;
    return Error::success();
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

  /// That the tests pass is never taken on trust.
  Error runAssumedIfNoneFails() {
    if (!batchesWhere(All, &Case::fails).empty() ||
        batchesWhere(All, &Case::Assumed).empty())
      return Error::success();
    Status.note(
        "the tests that failed in the report pass here, so all are run");
    return runFirst(batchesWhere(All, &Case::Counts));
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

  /// How many more runs of these cases fit in a moment.
  unsigned affordable(ArrayRef<Batch> Work, unsigned Most) const {
    constexpr Seconds Moment{1.5};
    Seconds Cost{0.001};
    for (const Batch &One : Work)
      for (const unsigned Index : One.Cases)
        Cost += All[One.Of].Cases[Index].Before.Wall;
    return std::min<double>(Most, Moment / Cost);
  }

  /// A test is flaky if any run differs from the first. Those that fail always
  /// get more runs; the others, if that is cheap.
  Error repeat(const Deadline &Soon) {
    constexpr unsigned MostRuns = 6, LeastRunsOfFailing = 2;
    const auto Failing = [](const Case &One) {
      return One.fails() && !One.hangs();
    };
    const auto Passing = [](const Case &One) {
      return One.passes() && !One.Assumed;
    };
    const unsigned OfFailing = std::max(
        LeastRunsOfFailing, affordable(batchesWhere(All, Failing), MostRuns));
    const unsigned OfPassing = affordable(batchesWhere(All, Passing), MostRuns);
    for (unsigned Round = 0; Round < std::max(OfFailing, OfPassing); ++Round) {
      if (Round < OfFailing)
        TRY(runAgain(batchesWhere(All, Failing), Soon));
      if (Round < OfPassing)
        TRY(runAgain(batchesWhere(All, Passing), Soon));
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

  /// Names the first test that only our own patience makes a failure.
  void noteHangs() const {
    if (Opts.TestTimeout > Seconds(0))
      return;
    for (const Entry &Of : All)
      for (const Case &One : Of.Cases)
        if (One.hangs() &&
            (Of.Timeout == Seconds(0) || One.Before.Wall < Of.Timeout * 0.9)) {
          Status.note(format("'{0}' made no progress for {1:f0} s and is taken "
                             "to hang; if it is only slow, give --test-timeout",
                             Of.nameOf(One), One.Before.Wall.count()));
          return;
        }
  }

  /// Names the first failing test that ran into the isolation, which no edit
  /// mends.
  void noteRefusal(StringRef Complaint, StringRef Rule) const {
    constexpr size_t Longest = 200;
    for (const Entry &Of : All)
      for (const Case &One : Of.Cases)
        if (One.fails())
          for (StringRef Line : llvm::split(One.Before.Output, '\n'))
            if (Line.contains(Complaint)) {
              Status.note(format(
                  "'{0}' may fail only because {1}; it says: {2}",
                  Of.nameOf(One), Rule, Line.trim().take_front(Longest)));
              return;
            }
  }

  Entries &All;
  const Runner &Run;
  Crew &Workers;
  const Options &Opts;
  const Deadline &Until;
  Progress &Status;
};

} // namespace

Error measureEntries(Entries &All, const Runner &Run, Crew &Workers,
                     const Options &Opts, const Deadline &Until,
                     Progress &Status) {
  return Measurement(All, Run, Workers, Opts, Until, Status).run();
}

} // namespace repair::suite
