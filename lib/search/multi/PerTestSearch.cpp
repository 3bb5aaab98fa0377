#include "search/multi/PerTestSearch.h"

#include "core/Counter.h"
#include "search/multi/Pairs.h"
#include "search/multi/SiblingSearch.h"

namespace repair {

static Counter NumPairs("multi.pairs");

/// Survivors that go on to meet every failing test.
static constexpr size_t MostCombinations = 48;
/// Pairs come after this many rounds of single edits. The last size repeats.
static constexpr unsigned RoundsBeforePairs = 2;
static constexpr size_t PairRoundSizes[] = {2'000, 6'000, 24'000};
/// For runs of a long test beyond its slice, in a round of siblings or pairs.
static constexpr double RunCreditTogether = 80;

/// Judges each patch together with the base, through the search's own store.
class PerTestSearch::OnBaseValidator : public Validator {
public:
  OnBaseValidator(SearchContext &Outer, const Combination &Given)
      : Outer(Outer) {
    // On a base that cannot go into a schema, every patch would need its own
    // build.
    if (!Given.Validation.Rebuilt ||
        Outer.Opts.Validate == ValidatorKind::Plain)
      Base = Given;
  }

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until) override {
    std::vector<Verdict> Verdicts(Patches.size(), {Verdict::Fails});
    std::vector<Patch> Stacks;
    std::vector<Verdict *> Into;
    for (auto [Change, Validation] : llvm::zip(Patches, Verdicts)) {
      if (const Verdict *Known = recall(Change, Goal)) {
        Validation = *Known;
      } else if (std::optional<Patch> Both = stack(Change)) {
        Stacks.push_back(std::move(*Both));
        Into.push_back(&Validation);
      }
    }
    if (!Base.Edits.empty() && !Start) {
      Stacks.push_back(*patchOf(Base.Edits));
      Into.push_back(&Start.emplace());
    }
    // The validator takes what the base fixes for failing, as it does
    // unpatched.
    TestGoal Wider = Goal;
    Wider.WantedAfter = nullptr;
    llvm::append_range(Wider.Failing, Base.Validation.Fixed);
    auto Judged = TRY(Outer.Store.probe(Stacks, Wider, Until));
    for (auto [Validation, Seen] : llvm::zip(Into, Judged)) {
      *Validation = std::move(Seen);
      llvm::erase_if(Validation->Fixed,
                     [&](TestId Id) { return Id != Goal.Failing.front(); });
      if (Validation->Result == Verdict::Partial)
        Validation->Result = Verdict::Fails;
    }
    return Verdicts;
  }

  /// How the target fails with the base alone.
  Symptom start() const { return Start ? Start->Remaining : Symptom(); }

private:
  /// What the search for a complete edit has shown of it, if that settles it.
  const Verdict *recall(const Patch &Change, const TestGoal &Goal) const {
    const CandidateRecord *Record = Outer.Store.find(Change);
    if (!Record || Record->Validation.Result == Verdict::Untried ||
        !Base.Edits.empty())
      return nullptr;
    const Verdict &Validation = Record->Validation;
    const bool Settles =
        Validation.Result == Verdict::DoesNotBuild ||
        (Validation.Fixed.empty() &&
         (Goal.MaySkipRuns || !Validation.FromSlice) &&
         Goal.Failing.front() == Outer.Store.whole().Failing.front());
    return Settles ? &Validation : nullptr;
  }

  std::optional<Patch> stack(const Patch &Top) const {
    Patch Below;
    for (const PatchPart &Part : Base.Edits)
      if (combine(Part.Change, Top))
        Below = combine(Below, Part.Change).value_or(Below);
    return combine(Below, Top);
  }

  SearchContext &Outer;
  Combination Base;
  std::optional<Verdict> Start;
};

/// Stands in for plain builds: only the finished combination needs one.
class PerTestSearch::AcceptingValidator : public Validator {
public:
  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &) override {
    return std::vector<Verdict>(Patches.size(),
                                {Verdict::Passes, Goal.Failing});
  }
};

/// The other edits of a combination may be in any shard.
static Options withoutShards(Options Opts) {
  Opts.Shard = Opts.Shards = 1;
  return Opts;
}

static std::vector<Suspect> suspectsOn(const Combination &Base, TestId Target,
                                       const SearchContext &Context) {
  return Base.Edits.empty() ? Context.Space.suspects(Target)
                            : Context.Space.suspectsWith(*patchOf(Base.Edits),
                                                         Target, Context.Until);
}

PerTestSearch::PerTestSearch(const MultiEditContext &Shared, Combination From,
                             TestId Target)
    : Shared(Shared), Base(std::move(From)), Target(Target),
      Unsharded(withoutShards(Shared.Context.Opts)),
      Screening(std::make_unique<OnBaseValidator>(Shared.Context, Base)),
      Confirming(std::make_unique<AcceptingValidator>()),
      Store(*Screening, *Confirming,
            {{Target}, Shared.Context.Store.whole().Passing}, Quiet),
      Inner{Unsharded,
            Shared.Context.Space,
            Store,
            Quiet,
            Shared.Context.Until,
            Shared.Context.ConfirmUntil,
            suspectsOn(Base, Target, Shared.Context),
            Shared.Context.Work},
      Singles(Inner), HasPairs(Shared.Combines) {
  for (const PatchPart &Part : Shared.Seeds)
    Singles.seed(Part, Part.Suspicion);
}

PerTestSearch::~PerTestSearch() = default;

PatchParts PerTestSearch::onBase(ArrayRef<PatchPart> Edits) const {
  PatchParts All = Base.Edits;
  for (const PatchPart &Part : Edits)
    All = stacked(All, Part);
  return All;
}

Combination PerTestSearch::fixing(ArrayRef<PatchPart> Edits) const {
  Combination Combined{onBase(Edits)};
  // Else it was screened without the base.
  if (!Base.Validation.Rebuilt) {
    Combined.Validation = {Verdict::Partial, Base.Validation.Fixed};
    Combined.Validation.Fixed.insert(
        llvm::upper_bound(Combined.Validation.Fixed, Target), Target);
  }
  return Combined;
}

CandidateRecords PerTestSearch::failed() {
  CandidateRecords All = Store.with(Verdict::Fails);
  llvm::append_range(All, Store.with(Verdict::Undecided));
  std::ranges::stable_sort(All, std::greater<>(), &CandidateRecord::priorScore);
  return All;
}

CandidateRecords PerTestSearch::newSurvivors() {
  CandidateRecords Found;
  for (const EquivalenceClass &Group :
       rankSurvivors(Store.with(Verdict::Passes)))
    if (Found.size() < MostCombinations &&
        Returned.insert(&Group.best()).second)
      Found.push_back(&Group.best());
  return Found;
}

Expected<Combinations> PerTestSearch::tryTogether(ArrayRef<PatchParts> All) {
  std::vector<Patch> Patches;
  std::vector<const PatchParts *> Distinct;
  std::set<Patch> Seen;
  for (const PatchParts &Edits : All)
    if (auto Change = patchOf(Edits); Change && Seen.insert(*Change).second) {
      Patches.push_back(std::move(*Change));
      Distinct.push_back(&Edits);
    }
  TestGoal Goal = Store.whole();
  Goal.MaxRebuilds = 0;
  Goal.MaySkipRuns = Singles.reliesOnSlice();
  if (const unsigned RunCost = Inner.Space.runCost(Target);
      RunCost > 0 && stopsEarly(Inner.Opts))
    Goal.MaxLongRuns = Inner.Work->longRuns(RunCreditTogether, RunCost);
  const auto Verdicts = TRY(Screening->judge(Patches, Goal, Inner.Until));
  Combinations Found;
  for (auto [Edits, Validation] : llvm::zip(Distinct, Verdicts))
    if (Validation.survives() && Found.size() < MostCombinations)
      Found.push_back(fixing(*Edits));
  return Found;
}

/// An edit that fails may need its siblings to fix the target. One that passes
/// may fix the other failing tests with them.
Expected<Combinations>
PerTestSearch::trySiblings(const CandidateRecords &Survivors) {
  constexpr size_t BestSurvivors = 4;
  CandidateRecords Origins;
  if (Survivors.empty() && Rounds < RoundsBeforePairs)
    Origins = failed();
  else if (Base.Validation.Fixed.size() + 1 <
           Shared.Context.Store.whole().Failing.size())
    Origins = ArrayRef(Survivors).take_front(BestSurvivors);
  std::vector<PatchParts> All = withSiblings(Inner, Origins);
  if (Survivors.empty())
    All.resize(Inner.Work->affordable(All.size()));
  Combinations Found = TRY(tryTogether(All));
  if (!Survivors.empty())
    Found.resize(std::min(Found.size(), BestSurvivors));
  return Found;
}

Expected<Combinations> PerTestSearch::tryPairs() {
  const size_t Size = Inner.Work->affordable(PairRoundSizes[std::min<size_t>(
      PairRounds++, std::size(PairRoundSizes) - 1)]);
  std::vector<PatchParts> All;
  for (const auto &[A, B] :
       likeliestPairs(failed(), Shared.Index, Paired.size() + Size))
    if (All.size() < Size && !Paired.contains({B, A}) &&
        Paired.insert({A, B}).second)
      All.push_back({PatchPart(*A), PatchPart(*B)});
  HasPairs = All.size() == Size;
  NumPairs += All.size();
  return tryTogether(All);
}

Expected<Combinations> PerTestSearch::nextRound() {
  HasEdits = TRY(Singles.nextRound());
  // One more round, as something untried may outrank the first survivor.
  if (HasEdits && Singles.hasFix())
    HasEdits = TRY(Singles.nextRound());
  const CandidateRecords Survivors = newSurvivors();
  Combinations Found;
  if (Shared.Combines)
    Found = TRY(trySiblings(Survivors));
  for (const CandidateRecord *Survivor : Survivors)
    Found.push_back(fixing(PatchPart(*Survivor)));
  if (Found.empty() && HasPairs && Rounds >= RoundsBeforePairs)
    Found = TRY(tryPairs());
  ++Rounds;
  return Found;
}

Expected<Combinations> PerTestSearch::progressingEdits() {
  constexpr size_t Checked = 64;
  const Symptom Start = Screening->start();
  CandidateRecords Further = Store.with(Verdict::Fails);
  llvm::erase_if(Further, [&](const CandidateRecord *Record) {
    const Symptom &Remaining = Record->Validation.Remaining;
    return Remaining.Progress <= Start.Progress || !Remaining.Digest ||
           Followed.contains(Remaining.Digest);
  });
  std::ranges::stable_sort(
      Further, std::greater<>(),
      [](const CandidateRecord *Record) { return weightOf(*Record); });
  Further.resize(std::min(Further.size(), Checked));

  std::vector<PatchParts> Trials;
  for (const CandidateRecord *Record : Further)
    Trials.push_back(onBase(PatchPart(*Record)));
  const auto Verdicts = TRY(probeAll(Shared.Context, Trials,
                                     {.Failing = Base.Validation.Fixed,
                                      .Passing = Store.whole().Passing,
                                      .MaxRebuilds = 0}));
  CandidateRecords Harmless;
  for (auto [Record, Validation] : llvm::zip(Further, Verdicts))
    if (Validation.Result == Verdict::Passes)
      Harmless.push_back(Record);
  if (Harmless.empty())
    return Combinations();

  // The likeliest edit, and the one that gets furthest.
  Combinations Found;
  for (const CandidateRecord *Record :
       {Harmless.front(),
        std::ranges::max(Harmless, {}, [](const CandidateRecord *Other) {
          return Other->Validation.Remaining.Progress;
        })})
    if (Followed.insert(Record->Validation.Remaining.Digest).second)
      Found.push_back({onBase(PatchPart(*Record)), Base.Validation});
  return Found;
}

} // namespace repair
