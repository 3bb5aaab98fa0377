// Getting a result for every case from few processes.

#include "testing/run/Runner.h"

#include "support/Parallel.h"
#include "testing/run/Judge.h"

namespace repair::suite {

/// One batch on its way to its results.
class Runner::Sweep {
public:
  Sweep(const Runner &Owner, Sandbox &Box, const Batch &Work,
        const RunPlan &Plan)
      : Owner(Owner), Box(Box), Work(Work), Of(Owner.All[Work.Of]), Plan(Plan) {
  }

  Expected<BatchResult> run() && {
    TRY(settle(Work.Cases));
    for (const unsigned Index : Work.Cases)
      Made.Cases.push_back(std::move(Results[Index]));
    return std::move(Made);
  }

private:
  using Cases = std::vector<unsigned>;

  Error settle(Cases Left) {
    if (!Owner.fits({Work.Of, Left}))
      return settleHalves(Left);
    while (!Left.empty()) {
      if (Plan.Hung && (SawNewHang || *Plan.Hung))
        return giveAll(Left, {.Result = Outcome::Cancelled});
      const Attempt Tried = TRY(attempt(Left));
      if (Tried.Prevented)
        return giveAll(Left, *Tried.Prevented);
      if (!Of.Dialect)
        return settleWhole(Tried.Ran);
      Reading Seen = readCases(Of, Left, Tried.Ran);
      Made.Vague |= Seen.Reported >= Of.Cases.size() && Left.size() == 1 &&
                    Of.Cases.size() > 2 && Of.Cases[Left[0]].Context.empty() &&
                    Seen.Reported > Of.Cases[Left[0]].Copies + 1;
      if (Seen.Unexplained)
        return explain(Left, Seen, Tried.Ran);
      Cases Unreached = record(Left, Seen, Tried.Ran);
      if (Unreached.size() == Left.size()) {
        Made.Vague |= !Seen.FirstFailure;
        return giveAll(Left,
                       {.Result = Seen.FirstFailure.value_or(Outcome::NotRun),
                        .Output = outputOf(Tried.Ran.Out, Tried.Ran.Err)});
      }
      Left = std::move(Unreached);
    }
    return Error::success();
  }

  Error settleHalves(ArrayRef<unsigned> Left) {
    TRY(settle(Left.take_front(Left.size() / 2)));
    return settle(Left.drop_front(Left.size() / 2));
  }

  Error settleWhole(const ProcessResult &Ran) {
    const TestResult Result = judgeWhole(Of.Judged, Ran);
    if (Ran.End == Ending::Exited)
      Made.Closing = closingWords(Ran.Out, Result.passed());
    give(0, Result);
    return Error::success();
  }

  /// Halves the cases to find which make the process fail, as a leak does.
  Error explain(const Cases &Left, const Reading &Seen,
                const ProcessResult &Ran) {
    const TestResult Shared{.Result = *Seen.Unexplained,
                            .Output = outputOf(Ran.Out, Ran.Err),
                            .Wall = Ran.Wall / Left.size(),
                            .Cpu = Ran.Cpu / Left.size()};
    const bool Mute = Seen.Reported == 0 && Ran.succeeded();
    Halvings -=
        Ran.End == Ending::Exited || Ran.End == Ending::Signalled ? 1 : 6;
    if (Left.size() == 1 || Mute || Halvings < 0 ||
        Ran.End == Ending::Cancelled) {
      Made.Vague |= Mute || (Left.size() > 1 && Halvings < 0);
      return giveAll(Left, Shared);
    }
    TRY(settleHalves(Left));
    if (llvm::all_of(Left, [&](unsigned Index) {
          return Results[Index].passed() ||
                 Results[Index].Result == Outcome::NotRun;
        })) {
      Made.Vague = true;
      Results[Left.back()] = Shared;
    }
    return Error::success();
  }

  /// Keeps what a process reported, and returns the cases that it did not.
  Cases record(const Cases &Left, Reading &Seen, const ProcessResult &Ran) {
    const Seconds Startup = std::max(Seconds(0), Ran.Wall - Seen.InCases);
    Made.Startup = std::max(Made.Startup, Startup);
    Cases Unreached;
    for (const auto [Index, Result] : llvm::zip(Left, Seen.Cases)) {
      if (!Result) {
        Unreached.push_back(Index);
        continue;
      }
      Result->Wall += Startup / Seen.Reported;
      Result->Cpu = Ran.Cpu * std::min(1.0, Result->Wall / Ran.Wall);
      // The report that it is taken from does not say which cases skip.
      if (Result->Result == Outcome::NotRun && Of.Cases[Index].Assumed)
        Result->Result = Outcome::Passed;
      give(Index, *Result);
    }
    return Unreached;
  }

  void give(unsigned Index, const TestResult &Result) {
    Results[Index] = Result;
    if (Plan.Hung && Result.Result == Outcome::TimedOut &&
        !Of.Cases[Index].hangs()) {
      SawNewHang = true;
      // A hang in company that the user never gives it has yet to recur alone.
      if (!Of.Alone || Work.Cases.size() == 1)
        *Plan.Hung = true;
    }
    if (Plan.First && Result.passed())
      Plan.First->finished(Result.Wall);
    if (Plan.Status)
      Plan.Status->advance(1);
  }

  Error giveAll(const Cases &Left, const TestResult &Result) {
    for (const unsigned Index : Left)
      give(Index, Result);
    return Error::success();
  }

  Expected<Attempt> attempt(const Cases &Left) {
    Seconds Limit{0};
    double Stretch = 1;
    const auto Adjust = [&](const Entry &Started, Command &What) {
      if (Plan.First)
        watch(Started, Left.size(), What);
      What.NoteRefusals = Plan.NoteRefusals || Plan.First;
      if (Plan.NoteRefusals && &Started == &Of && Of.Cases[Left[0]].hangs())
        What.Limit.Wall = Seconds(1);
      Limit = What.Limit.Wall *= Stretch;
    };
    Attempt Tried = TRY(attemptWith(Left, Adjust));
    if (!Plan.First && starved(Tried.Ran, Left, Limit)) {
      Stretch = 3;
      Tried = TRY(attemptWith(Left, Adjust));
    }
    return Tried;
  }

  Expected<Attempt> attemptWith(const Cases &Left, Prepare Adjust) {
    TRY(Box.reset());
    const uint64_t Clean = Plan.First ? Box.fingerprint() : 0;
    Attempt Tried =
        TRY(Owner.attempt(Box, {Work.Of, Left}, false, Plan.Until, Adjust));
    llvm::append_range(Made.Refusals, Tried.Ran.Refusals);
    if (!Plan.First)
      return Tried;
    TRY(Plan.First->check());
    const ProcessResult &Ran = Tried.Ran;
    Made.Wrote |= Box.fingerprint() != Clean;
    if (Ran.End == Ending::Exited || Ran.End == Ending::Signalled) {
      Made.OutputBytes += Ran.Out.size() + Ran.Err.size();
      Made.MemoryBytes = std::max(Made.MemoryBytes, Ran.PeakMemoryBytes);
    }
    return Tried;
  }

  /// In the first run only a limit that the user or the project sets holds.
  void watch(const Entry &Started, size_t Count, Command &What) const {
    const Seconds Given = Owner.Opts.TestTimeout;
    if (Given > Seconds(0))
      What.Limit.Wall = Started.Dialect ? Seconds(0) : Given;
    else if (Started.Judged.Verdict)
      What.Limit.Wall = Seconds(0);
    else
      What.Limit.Wall = Started.Timeout * (Started.Alone ? Count : 1);
    Plan.First->watch(Started, Count, What);
  }

  /// Whether a limit of our own ended a process that other work had kept from
  /// the CPU time that its cases are known to need.
  bool starved(const ProcessResult &Ran, const Cases &Left,
               Seconds Limit) const {
    if (Ran.End != Ending::TimedOut || Owner.Opts.TestTimeout > Seconds(0) ||
        Limit == Of.Timeout)
      return false;
    Seconds Known{0};
    for (const unsigned Index : Left)
      if (Of.Cases[Index].Before.passed())
        Known += Of.Cases[Index].Before.Cpu;
    return Ran.Cpu < 2 * Known;
  }

  const Runner &Owner;
  Sandbox &Box;
  const Batch &Work;
  const Entry &Of;
  const RunPlan &Plan;
  std::map<unsigned, TestResult> Results;
  BatchResult Made;
  bool SawNewHang = false;
  /// What is left to spend on `explain`. A run that meets a limit costs more.
  int Halvings = 60;
};

Expected<std::vector<BatchResult>>
Runner::sweep(Crew &Workers, ArrayRef<Batch> Work, const RunPlan &Plan) const {
  std::vector<BatchResult> Results(Work.size());
  TRY(parallelFor(
      Work.size(), Workers.size(), [&](size_t Index, unsigned Worker) -> Error {
        Sandbox &Box = *TRY(Workers.sandbox(Worker));
        Results[Index] = TRY(Sweep(*this, Box, Work[Index], Plan).run());
        return Error::success();
      }));
  return Results;
}

std::vector<Batch> interleave(const Batch &Work, size_t Count) {
  std::vector<Batch> Parts(std::min(Count, Work.Cases.size()), {Work.Of, {}});
  for (const auto &[Place, Index] : llvm::enumerate(Work.Cases))
    Parts[Place % Count].Cases.push_back(Index);
  return Parts;
}

/// Where the user gives each of many cases a process, those that pass share
/// some.
static std::vector<Batch> partsAsUser(const Entry &Of, const Batch &Work) {
  if (!Of.Alone)
    return {Work};
  std::vector<Batch> Parts;
  Batch Shared{Work.Of, {}};
  for (const unsigned Index : Work.Cases) {
    const Case &One = Of.Cases[Index];
    if (Work.Cases.size() <= MostCasesApart || One.Solo || One.fails())
      Parts.push_back({Work.Of, {Index}});
    else
      Shared.Cases.push_back(Index);
  }
  llvm::append_range(Parts, interleave(Shared, SharedProcesses));
  return Parts;
}

Expected<std::vector<BatchResult>>
Runner::sweepAsUser(Crew &Workers, ArrayRef<Batch> Work,
                    const RunPlan &Plan) const {
  std::vector<Batch> Parts;
  for (const Batch &One : Work)
    llvm::append_range(Parts, partsAsUser(All[One.Of], One));

  std::map<size_t, BatchResult> Sums;
  std::map<std::pair<size_t, unsigned>, TestResult> Found;
  for (RunPlan Round = Plan; !Parts.empty(); Round.Status = nullptr) {
    std::vector<BatchResult> Results = TRY(sweep(Workers, Parts, Round));
    // A case that fails in company that the user never gives it runs again.
    std::vector<Batch> Again;
    for (const auto [Part, Result] : llvm::zip(Parts, Results)) {
      Sums[Part.Of].add(Result);
      for (const auto [Index, One] : llvm::zip(Part.Cases, Result.Cases)) {
        if (All[Part.Of].Alone && Part.Cases.size() > 1 && !One.passed())
          Again.push_back({Part.Of, {Index}});
        Found[{Part.Of, Index}] = std::move(One);
      }
    }
    Parts = std::move(Again);
  }

  std::vector<BatchResult> Results;
  for (const Batch &One : Work) {
    BatchResult &Sum = Results.emplace_back(std::move(Sums[One.Of]));
    for (const unsigned Index : One.Cases)
      Sum.Cases.push_back(std::move(Found[{One.Of, Index}]));
  }
  return Results;
}

} // namespace repair::suite
