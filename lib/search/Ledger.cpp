#include "search/Ledger.h"

#include "llvm/ADT/STLExtras.h"

namespace repair {

Attempt &Ledger::enter(Candidate What, double Suspicion) {
  Attempt *&Known = ByPatch[What.Change];
  if (!Known)
    Known = &All.emplace_back();
  else if (Known->promise() >= Suspicion * What.Prior)
    return *Known;
  Known->What = std::move(What);
  Known->Suspicion = Suspicion;
  return *Known;
}

Expected<std::vector<Verdict>> Ledger::judge(Validator &By,
                                             const Attempts &Which,
                                             const Goal &Aim,
                                             const Deadline &Until) {
  std::vector<Patch> Patches;
  for (const Attempt *Each : Which)
    Patches.push_back(Each->What.Change);
  const Stopwatch Clock;
  std::vector<Verdict> Verdicts = TRY(By.judge(Patches, Aim, Until));
  Spent += Clock.elapsed();
  return Verdicts;
}

Error Ledger::screen(const Attempts &Which, const Goal &Aim,
                     const Deadline &Until) {
  if (Which.empty() || Until.expired())
    return Error::success();
  Status.phase("trying candidates", Which.size());
  std::vector<Verdict> Verdicts = TRY(judge(Screening, Which, Aim, Until));
  for (auto [Each, Out] : llvm::zip(Which, Verdicts)) {
    if (Each->Confirmed || Out.Result == Verdict::Untried)
      continue;
    if (Out.Result == Verdict::Passes &&
        Aim.Failing.size() < Whole.Failing.size())
      Out.Result = Verdict::Partial;
    if (Out.survives() && Aim.Passing.size() < Whole.Passing.size())
      Out.Result = Each->Out.Result;
    Each->Out = std::move(Out);
  }
  return Error::success();
}

void Ledger::doubtLineOf(const Attempt &Fallen) {
  const Location &Where = Fallen.What.Where;
  for (Attempt &Each : All)
    if (Each.Out.survives() && Each.What.Where.Line == Where.Line &&
        Each.What.Where.File == Where.File)
      ++Each.Tried.Overturned;
}

Error Ledger::confirm(const Attempts &Which, const Deadline &Until) {
  if (Which.empty() || Until.expired())
    return Error::success();
  Status.phase("confirming", Which.size());
  Goal Aim = Whole;
  Aim.EveryTest = Aim.Patient = true;
  std::vector<Verdict> Verdicts = TRY(judge(Plain, Which, Aim, Until));
  Attempts Survivors;
  for (auto [Each, Out] : llvm::zip(Which, Verdicts)) {
    if (Out.Result == Verdict::Untried)
      continue;
    if (Out.Result != Each->Out.Result)
      Status.detail(format("{0}:{1}: a plain build overturns '{2}' {3}",
                           Each->What.Where.File, Each->What.Where.Line,
                           Each->What.Message,
                           StringRef(Out.Diagnostics).take_front(500)));
    if (Each->Out.survives() && Out.Result == Verdict::Fails)
      doubtLineOf(*Each);
    Out.Behaviour = Each->Out.Behaviour;
    Out.Pivotal = Each->Out.Pivotal;
    Out.Disturbs = Each->Out.Disturbs;
    Out.Decided = Each->Out.Decided;
    Out.Rebuilt = Each->Out.Rebuilt;
    Each->Out = std::move(Out);
    if (Each->Out.survives())
      Survivors.push_back(Each);
    else
      Each->Confirmed = true;
  }
  return audit(Survivors, Until);
}

Error Ledger::audit(const Attempts &Survivors, const Deadline &Until) {
  if (Auditing && !Survivors.empty()) {
    Status.phase("checking for harm", 0);
    TRY(Auditing(Survivors, Until));
    if (Until.expired())
      return Error::success();
  }
  for (Attempt *Survivor : Survivors) {
    Survivor->Confirmed = true;
    if (!Survivor->Out.Harm.empty())
      Survivor->Out.Result = Verdict::Fails;
  }
  return Error::success();
}

Expected<std::vector<Verdict>>
Ledger::probe(ArrayRef<Patch> Patches, const Goal &Aim, const Deadline &Until) {
  if (Patches.empty() || Until.expired())
    return std::vector<Verdict>(Patches.size());
  Status.phase("combining edits", Patches.size());
  const Stopwatch Clock;
  std::vector<Verdict> Verdicts = TRY(Screening.judge(Patches, Aim, Until));
  Spent += Clock.elapsed();
  for (auto [Change, Out] : llvm::zip(Patches, Verdicts))
    if (Out.Result > Verdict::NeedsBuild)
      Probed[Change] = Out.Result != Verdict::DoesNotBuild;
  return Verdicts;
}

const Attempt *Ledger::find(const Patch &Change) const {
  const auto Found = ByPatch.find(Change);
  return Found == ByPatch.end() ? nullptr : Found->second;
}

Attempts Ledger::with(Verdict::Kind Result) {
  Attempts Found;
  for (Attempt &Each : All)
    if (Each.Out.Result == Result)
      Found.push_back(&Each);
  std::ranges::stable_sort(Found, std::greater<>(), &Attempt::promise);
  return Found;
}

Stats Ledger::stats() const {
  Stats Counts{.ValidationSeconds = Spent.count()};
  for (const Attempt &Each : All) {
    const Verdict::Kind Result = Each.Out.Result;
    if (Result <= Verdict::NeedsBuild) {
      ++Counts.Untried;
      continue;
    }
    ++Counts.Candidates;
    Counts.DidNotBuild += Result == Verdict::DoesNotBuild;
    Counts.Undecided += Result == Verdict::Undecided;
    Counts.Partial += Result == Verdict::Partial;
    Counts.Passed += Result == Verdict::Passes;
    Counts.SurvivorScores += Result == Verdict::Passes ? weightOf(Each) : 0;
    Counts.Rebuilt += Each.Out.Rebuilt;
    if (!Each.What.Patterns.empty())
      ++Counts.ByPattern[Each.What.Patterns.front()];
  }
  for (const auto &[Change, Builds] : Probed) {
    const Attempt *Entered = find(Change);
    if (Entered && Entered->Out.Result > Verdict::NeedsBuild)
      continue;
    Counts.Untried -= Entered != nullptr;
    ++Counts.Candidates;
    Counts.DidNotBuild += !Builds;
  }
  return Counts;
}

} // namespace repair
