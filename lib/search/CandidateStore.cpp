#include "search/CandidateStore.h"

#include "core/Counter.h"
#include "support/Parallel.h"
#include "support/SortUnique.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace repair {

static Counter NumConfirmations("plain.confirmations");
static Counter NumOverturned("plain.overturned");
static Counter NumFollowed("plain.overturned-with-another");

CandidateRecord &CandidateStore::add(Candidate Proposed, double Suspicion) {
  CandidateRecord *&Known = ByPatch[Proposed.Change];
  if (!Known)
    Known = &All.emplace_back();
  else if (Known->priorScore() >= Suspicion * Proposed.Prior)
    return *Known;
  static_cast<Candidate &>(*Known) = std::move(Proposed);
  Known->Suspicion = Suspicion;
  return *Known;
}

static std::vector<Patch> patchesOf(const CandidateRecords &Records) {
  std::vector<Patch> Patches;
  for (const CandidateRecord *Record : Records)
    Patches.push_back(Record->Change);
  return Patches;
}

Expected<std::vector<Verdict>> CandidateStore::judge(Validator &By,
                                                     ArrayRef<Patch> Patches,
                                                     const TestGoal &Goal,
                                                     const Deadline &Until) {
  const Stopwatch Clock;
  std::vector<Verdict> Verdicts = TRY(By.judge(Patches, Goal, Until));
  Spent += Clock.elapsed();
  return Verdicts;
}

Expected<std::vector<Verdict>>
CandidateStore::judgeInScreening(ArrayRef<Patch> Patches, TestGoal Goal,
                                 const Deadline &Until) {
  RunsMade Made;
  Goal.Made = &Made;
  std::vector<Verdict> Verdicts = TRY(judge(Screening, Patches, Goal, Until));
  if (Screened)
    Screened(Patches, Verdicts, Goal);
  return Verdicts;
}

Error CandidateStore::screen(const CandidateRecords &Records, TestGoal Goal,
                             const Deadline &Until) {
  if (Records.empty() || Until.expired())
    return Error::success();
  Status.phase("trying candidates", Records.size());
  if (Needless)
    Goal.IsUnwanted = [this](const Patch &Change) {
      return Needless(*ByPatch.at(Change));
    };
  std::vector<Verdict> Verdicts =
      TRY(judgeInScreening(patchesOf(Records), Goal, Until));
  CandidateRecords Survivors;
  for (auto [Record, Validation] : llvm::zip(Records, Verdicts))
    if (!Record->Confirmed && Validation.Result != Verdict::Untried) {
      Record->Validation = std::move(Validation);
      if (Record->Validation.survives())
        Survivors.push_back(Record);
    } else if (Needless && !Validation.Fixed.empty()) {
      // One whose verdict was cached has yet to be marked.
      Needless(*Record);
    }
  return JudgeIntent ? JudgeIntent(Survivors, Until) : Error::success();
}

void CandidateStore::penalizeLineOf(const CandidateRecord &Rejected) {
  ++NumOverturned;
  const Location &Where = Rejected.Where;
  for (CandidateRecord &Record : All)
    if (Record.Validation.survives() && Record.Where.Line == Where.Line &&
        Record.Where.File == Where.File)
      ++Record.Overfitting.Overturned;
}

/// The tests that refute one survivor are likely to refute others, which need
/// no build of their own to show that.
Error CandidateStore::rescreenSurvivors(std::vector<TestId> Refuting,
                                        const Deadline &Until) {
  constexpr size_t Few = 3;
  CandidateRecords Survivors = with(Verdict::Passes);
  llvm::erase_if(Survivors, std::mem_fn(&CandidateRecord::Confirmed));
  if (Refuting.empty() || Survivors.empty() || &Screening == &Plain)
    return Error::success();
  Refuting.resize(std::min(Refuting.size(), Few));
  sortUnique(Refuting);
  const std::vector<Verdict> Verdicts = TRY(judgeInScreening(
      patchesOf(Survivors),
      {.Passing = Refuting, .Refutes = true, .MaxRebuilds = 0}, Until));
  for (auto [Record, Again] : llvm::zip(Survivors, Verdicts))
    if (Again.Result == Verdict::Fails) {
      ++NumFollowed;
      Record->Validation.Result = Verdict::Fails;
      Record->Validation.Broken = Again.Broken;
    }
  return Error::success();
}

bool CandidateStore::isBesideHarm(const CandidateRecord &Record) const {
  return Record.Validation.Result == Verdict::Passes &&
         llvm::any_of(All, [&](const CandidateRecord &Other) {
           return !Other.Validation.Harm.empty() &&
                  Other.Where.Line == Record.Where.Line &&
                  Other.Where.File == Record.Where.File;
         });
}

/// Where one edit of a line does harm its rivals mostly do too, and an audit
/// shows that without a build of everything.
Error CandidateStore::confirm(const CandidateRecords &Records,
                              const Deadline &Until) {
  const bool AuditsFirst =
      llvm::all_of(Records, [&](const CandidateRecord *Record) {
        return isBesideHarm(*Record);
      });
  CandidateRecords Left = Records;
  if (AuditsFirst) {
    TRY(audit(Records, Until));
    llvm::erase_if(Left, std::mem_fn(&CandidateRecord::Confirmed));
  }
  return confirmByPlainBuilds(Left, AuditsFirst, Until);
}

Error CandidateStore::confirmByPlainBuilds(const CandidateRecords &Records,
                                           bool Audited,
                                           const Deadline &Until) {
  if (Records.empty() || Until.expired())
    return Error::success();
  Status.phase("confirming", Records.size());
  NumConfirmations += Records.size();
  TestGoal Goal = Whole;
  Goal.EveryTest = Goal.Patient = true;
  std::vector<Verdict> Verdicts;
  TRY(parallelFor(
      Preparing && !Audited ? 2 : 1, 2, [&](size_t Step, unsigned) -> Error {
        if (Step == 1)
          return Preparing(Records, Until);
        Verdicts = TRY(judge(Plain, patchesOf(Records), Goal, Until));
        return Error::success();
      }));
  CandidateRecords Survivors;
  std::vector<TestId> Refuting;
  for (auto [Record, Validation] : llvm::zip(Records, Verdicts)) {
    if (Validation.Result == Verdict::Untried)
      continue;
    llvm::append_range(Refuting, Validation.Broken);
    if (Validation.Result != Record->Validation.Result)
      Status.detail(
          format("{0}:{1}: a plain build gives '{2}' another verdict {3}",
                 Record->Where.File, Record->Where.Line, Record->Message,
                 StringRef(Validation.Diagnostics).take_front(500)));
    if (Record->Validation.survives() && Validation.Result == Verdict::Fails)
      penalizeLineOf(*Record);
    Validation.Behaviour = Record->Validation.Behaviour;
    Validation.Angelic = Record->Validation.Angelic;
    Validation.Acts = Record->Validation.Acts;
    Validation.Rebuilt = Record->Validation.Rebuilt;
    Record->Validation = std::move(Validation);
    if (Record->Validation.survives())
      Survivors.push_back(Record);
    else
      Record->Confirmed = true;
  }
  if (JudgeIntent)
    TRY(JudgeIntent(Survivors, Until));
  if (Auditing && !Audited) {
    TRY(audit(Survivors, Until));
    if (Until.expired())
      return Error::success();
  }
  markConfirmed(Survivors);
  return rescreenSurvivors(std::move(Refuting), Until);
}

/// Settles those that do harm.
Error CandidateStore::audit(const CandidateRecords &Survivors,
                            const Deadline &Until) {
  if (!Auditing || Survivors.empty() || Until.expired())
    return Error::success();
  Status.phase("checking with sanitizers", 0);
  TRY(Auditing(Survivors, Until));
  for (CandidateRecord *Survivor : Survivors)
    if (!Survivor->Validation.Harm.empty() && !Until.expired()) {
      Survivor->Confirmed = true;
      Survivor->Validation.Result = Verdict::Fails;
    }
  return Error::success();
}

void CandidateStore::markConfirmed(const CandidateRecords &Survivors) {
  for (CandidateRecord *Survivor : Survivors) {
    Survivor->Confirmed = true;
    if (Announce && Survivor->Validation.Result == Verdict::Passes &&
        !Survivor->Base.mayUndo() && weightOf(*Survivor) > LeadersWeight) {
      LeadersWeight = weightOf(*Survivor);
      Announce(*Survivor);
    }
  }
}

static bool rulesOut(const Verdict &Validation) {
  return Validation.Fixed.empty() && Validation.Broken.empty() &&
         !Validation.Cached &&
         (Validation.Result == Verdict::Fails ||
          Validation.Result == Verdict::DoesNotBuild);
}

std::map<Patch, Verdict> CandidateStore::ruledOut() const {
  std::map<Patch, Verdict> Found = Refuted;
  for (const CandidateRecord &Record : All)
    if (rulesOut(Record.Validation))
      Found[Record.Change] = Record.Validation;
  return Found;
}

Expected<std::vector<Verdict>> CandidateStore::probe(ArrayRef<Patch> Patches,
                                                     const TestGoal &Goal,
                                                     const Deadline &Until) {
  if (Patches.empty() || Until.expired())
    return std::vector<Verdict>(Patches.size());
  Status.phase("combining edits", Patches.size());
  std::vector<Verdict> Verdicts = TRY(judgeInScreening(Patches, Goal, Until));
  // Only a search for single edits sets this, and it will come to them again.
  const bool IsOfSingles = Goal.Memory != TestGoal::Forget &&
                           Goal.Failing.front() == Whole.Failing.front();
  for (auto [Change, Validation] : llvm::zip(Patches, Verdicts)) {
    if (Validation.Result > Verdict::NeedsBuild)
      Probed[Change] = Validation.Result != Verdict::DoesNotBuild;
    if (IsOfSingles && rulesOut(Validation))
      Refuted[Change] = Validation;
  }
  return Verdicts;
}

bool CandidateStore::recallProbe(CandidateRecord &Record) {
  auto Known = Refuted.extract(Record.Change);
  if (Known)
    Record.Validation = std::move(Known.mapped());
  return !Known.empty();
}

const CandidateRecord *CandidateStore::find(const Patch &Change) const {
  const auto Found = ByPatch.find(Change);
  return Found == ByPatch.end() ? nullptr : Found->second;
}

CandidateRecords CandidateStore::with(Verdict::Kind Result) {
  CandidateRecords Found;
  for (CandidateRecord &Record : All)
    if (Record.Validation.Result == Result)
      Found.push_back(&Record);
  std::ranges::stable_sort(Found, std::greater<>(),
                           &CandidateRecord::priorScore);
  return Found;
}

/// Close rivals of the best survivor may have been left for want of time or of
/// a build. They are taken to pass as often as those that were tried, so the
/// survivors stand for this many times their weight.
static double scaleForUntried(const std::deque<CandidateRecord> &All) {
  double Best = 0, Tried = 0, Untried = 0;
  for (const CandidateRecord &Record : All)
    if (Record.Validation.Result == Verdict::Passes)
      Best = std::max(Best, weightOf(Record));
  for (const CandidateRecord &Record : All)
    if (2 * Record.priorScore() >= Best && !Record.Base.mayUndo())
      (Record.Validation.Result <= Verdict::NeedsBuild ? Untried : Tried) +=
          Record.priorScore();
  return Tried > 0 ? 1 + Untried / Tried : 1;
}

Stats CandidateStore::stats() const {
  Stats Counts{.ValidationSeconds = Spent.count()};
  std::set<uint64_t> Behaviours;
  for (const CandidateRecord &Record : All) {
    const Verdict::Kind Result = Record.Validation.Result;
    if (Result <= Verdict::NeedsBuild) {
      ++Counts.Untried;
      continue;
    }
    ++Counts.Candidates;
    Counts.DidNotBuild += Result == Verdict::DoesNotBuild;
    Counts.Undecided += Result == Verdict::Undecided;
    Counts.Partial += Result == Verdict::Partial;
    if (Result == Verdict::Passes) {
      const uint64_t Behaviour = Record.Validation.Behaviour;
      ++Counts.Passed;
      Counts.Behaviours += !Behaviour || Behaviours.insert(Behaviour).second;
      Counts.SurvivorScores += weightOf(Record);
    }
    Counts.Rebuilt += Record.Validation.Rebuilt;
    if (!Record.Patterns.empty())
      ++Counts.ByPattern[Record.Patterns.front()];
  }
  Counts.SurvivorScores *= scaleForUntried(All);
  for (const auto &[Change, Builds] : Probed) {
    const CandidateRecord *Record = find(Change);
    if (Record && Record->Validation.Result > Verdict::NeedsBuild)
      continue;
    Counts.Untried -= Record != nullptr;
    ++Counts.Candidates;
    Counts.DidNotBuild += !Builds;
  }
  return Counts;
}

} // namespace repair
