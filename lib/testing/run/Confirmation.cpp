#include "testing/run/Confirmation.h"

namespace repair::suite {

Expected<Confirmation::Results> runCases(const Runner &Run, Crew &Workers,
                                         const std::set<CasePlace> &Cases,
                                         const RunPlan &Plan) {
  std::vector<Batch> Work;
  for (const CasePlace Place : Cases) {
    if (Work.empty() || Work.back().Of != Place.Of)
      Work.push_back({Place.Of, {}});
    Work.back().Cases.push_back(Place.Index);
  }
  std::vector<BatchResult> Swept = TRY(Run.sweepAsUser(Workers, Work, Plan));
  Confirmation::Results Found;
  for (const auto [Part, Result] : llvm::zip(Work, Swept))
    for (const auto [Index, One] : llvm::zip(Part.Cases, Result.Cases))
      Found[{Part.Of, Index}] = std::move(One);
  return Found;
}

/// A slow test of which our run would see no more is not run twice.
bool Confirmation::isLeftToRunner(CasePlace Place) const {
  const Entry &Of = All[Place.Of];
  return Of.Native && Of.Selected && !Of.Dialect && Of.Judged.Closing.empty() &&
         Run.options().TestTimeout == Seconds(0) && !at(Place).hangs() &&
         repeatsInAMoment(at(Place).Before.Wall, 1) == 0;
}

Error Confirmation::repeatFixed(Crew &Workers, Results &Found,
                                const Deadline &Until) const {
  constexpr unsigned MostRuns = 20, RunsInDoubt = 8;
  std::set<CasePlace> Fixed;
  Seconds Cost{0};
  bool InDoubt = false;
  for (const auto &[Place, Result] : Found)
    if (at(Place).fails() && Result.passed()) {
      Fixed.insert(Place);
      Cost += Result.Wall;
      const std::scoped_lock Guard(Lock);
      InDoubt |= Doubted.contains(Place);
    }
  const unsigned Runs =
      std::max(repeatsInAMoment(Cost, MostRuns),
               InDoubt ? RunsInDoubt : repeatsWithin(Until, Cost));
  for (unsigned Round = 0; Round < Runs && !Fixed.empty(); ++Round)
    for (auto &[Place, Result] : TRY(runCases(Run, Workers, Fixed, {Until})))
      if (!Result.passed()) {
        Found[Place] = std::move(Result);
        Fixed.erase(Place);
      }
  return Error::success();
}

Error Confirmation::askRunners(Crew &Workers, Results &Found,
                               const Deadline &Until) const {
  // A case that was skipped may run now, and then it has to pass.
  const Registered Asked = registeredWhere(All, [&](CasePlace Place) {
    const auto Ours = Found.find(Place);
    return Ours != Found.end() ? Ours->second.passed()
                               : at(Place).Counts && !at(Place).Flaky &&
                                     at(Place).Before.Result == Outcome::NotRun;
  });
  const auto FailAll = [&](const TestResult &Result) {
    for (TestResult &Ours : llvm::make_second_range(Found))
      if (Ours.passed())
        Ours = Result;
    return Error::success();
  };
  auto Said = runNatively(All, Run, *TRY(Workers.sandbox(0)), Asked, Until);
  if (Said.errorIsA<RunnerFailure>())
    return FailAll({.Result = Outcome::Failed,
                    .Output = llvm::toString(Said.takeError())});
  for (const auto &[Origin, Result] : TRY(std::move(Said))) {
    if (Result.passed())
      continue;
    bool Blamed = false;
    for (const CasePlace Place : Asked.at(Origin))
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
Confirmation::run(Crew &Workers, const std::set<CasePlace> &Cases,
                  const Deadline &Until) const {
  std::set<CasePlace> Ours = Cases;
  std::erase_if(Ours, [&](CasePlace Place) { return isLeftToRunner(Place); });
  Results Found = TRY(runCases(Run, Workers, Ours, {Until}));
  for (const CasePlace Place : Cases)
    Found.try_emplace(Place, TestResult{.Result = Outcome::Passed,
                                        .Wall = at(Place).Before.Wall});
  TRY(askRunners(Workers, Found, Until));
  TRY(repeatFixed(Workers, Found, Until));

  const std::scoped_lock Guard(Lock);
  for (const auto &[Place, Result] : Found)
    if (at(Place).fails() && !Result.passed())
      Doubted.insert(Place);
  return Found;
}

} // namespace repair::suite
