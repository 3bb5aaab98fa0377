#include "testing/run/Confirmation.h"

namespace repair::suite {

Expected<Confirmation::Results> runCases(const BatchRunner &Runner,
                                         SandboxPool &Sandboxes,
                                         const std::set<CasePlace> &Cases,
                                         const RunPlan &Plan) {
  std::vector<Batch> Batches;
  for (const CasePlace Place : Cases) {
    if (Batches.empty() || Batches.back().EntryIndex != Place.EntryIndex)
      Batches.push_back({Place.EntryIndex, {}});
    Batches.back().Cases.push_back(Place.Index);
  }
  std::vector<BatchResult> Swept =
      TRY(Runner.runBatchesAsUser(Sandboxes, Batches, Plan));
  Confirmation::Results Found;
  for (const auto [Part, Result] : llvm::zip(Batches, Swept))
    for (const auto [Index, CaseResult] : llvm::zip(Part.Cases, Result.Cases))
      Found[{Part.EntryIndex, Index}] = std::move(CaseResult);
  return Found;
}

/// Those of which our run would see no more than the runner's are not run
/// twice, if they are slow or, for passing ones, many.
std::set<CasePlace>
Confirmation::leftToRunner(std::set<CasePlace> Cases) const {
  std::erase_if(Cases, [&](CasePlace Place) {
    const TestEntry &Entry = Entries[Place.EntryIndex];
    return !Entry.Native || !Entry.Selected || Entry.Framework ||
           !Entry.Criteria.Closing.empty() ||
           Runner.options().TestTimeout > Seconds(0) || at(Place).hangs();
  });
  Seconds OfPassing{0};
  for (const CasePlace Place : Cases)
    if (at(Place).passes())
      OfPassing += at(Place).FirstRun.Wall;
  std::erase_if(Cases, [&](CasePlace Place) {
    return repeatsInAMoment(
               at(Place).passes() ? OfPassing : at(Place).FirstRun.Wall, 1) > 0;
  });
  return Cases;
}

Error Confirmation::repeatFixed(SandboxPool &Sandboxes, Results &Found,
                                const Deadline &Until) const {
  constexpr unsigned MostRuns = 20, RunsInDoubt = 8;
  std::set<CasePlace> Fixed;
  Seconds Cost{0};
  bool MayBeFlaky = false;
  for (const auto &[Place, Result] : Found)
    if (at(Place).fails() && Result.passed()) {
      Fixed.insert(Place);
      Cost += Result.Wall;
      const std::scoped_lock Guard(Lock);
      MayBeFlaky |= PossiblyFlaky.contains(Place);
    }
  const unsigned Runs =
      std::max(repeatsInAMoment(Cost, MostRuns),
               MayBeFlaky ? RunsInDoubt : repeatsWithin(Until, Cost));
  for (unsigned Round = 0; Round < Runs && !Fixed.empty(); ++Round)
    for (auto &[Place, Result] :
         TRY(runCases(Runner, Sandboxes, Fixed, {Until})))
      if (!Result.passed()) {
        Found[Place] = std::move(Result);
        Fixed.erase(Place);
      }
  return Error::success();
}

Error Confirmation::askRunners(SandboxPool &Sandboxes, Results &Found,
                               const Deadline &Until) const {
  // A case that was skipped may run now, and then it has to pass.
  const RegisteredTests Tests = registeredWhere(Entries, [&](CasePlace Place) {
    const auto Ours = Found.find(Place);
    return Ours != Found.end()
               ? Ours->second.passed()
               : at(Place).InSuite && at(Place).Ran && !at(Place).Flaky &&
                     at(Place).FirstRun.Result == Outcome::NotRun;
  });
  const auto FailAll = [&](const TestResult &Result) {
    for (TestResult &Ours : llvm::make_second_range(Found))
      if (Ours.passed())
        Ours = Result;
    return Error::success();
  };
  auto NativeResults =
      runNatively(Entries, Runner, *TRY(Sandboxes.sandbox(0)), Tests, Until);
  if (NativeResults.errorIsA<RunnerFailure>())
    return FailAll({.Result = Outcome::Failed,
                    .Output = llvm::toString(NativeResults.takeError())});
  for (const auto &[Origin, Result] : TRY(std::move(NativeResults))) {
    if (Result.passed())
      continue;
    bool Blamed = false;
    for (const CasePlace Place : Tests.at(Origin))
      if (Found.contains(Place)) {
        Found[Place] = Result;
        Blamed = true;
      }
    if (!Blamed && isFailure(Result.Result))
      return FailAll(Result);
  }
  return Error::success();
}

Expected<Confirmation::Results>
Confirmation::run(SandboxPool &Sandboxes, const std::set<CasePlace> &Cases,
                  const Deadline &Until) const {
  std::set<CasePlace> Ours = Cases;
  for (const CasePlace Place : leftToRunner(Cases))
    Ours.erase(Place);
  Results Found = TRY(runCases(Runner, Sandboxes, Ours, {Until}));
  for (const CasePlace Place : Cases)
    Found.try_emplace(Place, TestResult{.Result = Outcome::Passed,
                                        .Wall = at(Place).FirstRun.Wall});
  TRY(askRunners(Sandboxes, Found, Until));
  TRY(repeatFixed(Sandboxes, Found, Until));

  const std::scoped_lock Guard(Lock);
  for (const auto &[Place, Result] : Found)
    if (at(Place).fails() && !Result.passed())
      PossiblyFlaky.insert(Place);
  return Found;
}

} // namespace repair::suite
