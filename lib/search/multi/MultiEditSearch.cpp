#include "search/multi/MultiEditSearch.h"

#include "core/Counter.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

namespace repair {

static Counter NumMultiRounds("multi.rounds");
static Counter NumPartialFixes("multi.partial-fixes");
static Counter NumFromSingles("multi.from-single-edits");
static Counter NumProgressing("multi.progressing-edits");

static constexpr size_t MostTargets = 7, AlternativeBases = 2;
/// For each partial fix.
static constexpr unsigned MostProgressBranches = 10;
/// How many runs of failing tests one comparison of combinations may take.
static constexpr size_t ComparisonRuns = 2'000, FewestCompared = 8;

MultiEditSearch::MultiEditSearch(const MultiEditContext &Shared,
                                 CombinedFixes &Found)
    : Shared(Shared), Found(Found) {
  const SearchSpace &Space = Shared.Context.Space;
  const std::vector<TestId> &Failing = Shared.Context.Store.whole().Failing;
  for (TestId Id : Failing)
    Runs[Id];
  for (auto [Rank, Line] : llvm::enumerate(Shared.Context.Suspects))
    for (TestId Id : Space.testsAt(Line.Where).value_or(Failing))
      if (const auto Test = Runs.find(Id); Test != Runs.end())
        Test->second.push_back(Rank);
  plan({});
}

double MultiEditSearch::promise() const {
  constexpr double Blind = 0.5, ForProgress = 0.5, ForSeveralTests = 1.5,
                   EachPartialFix = 4;
  return Blind + (HasProgressed ? ForProgress : 0) +
         (Runs.size() > 1 ? ForSeveralTests : 0) +
         EachPartialFix * PartialFixes;
}

bool MultiEditSearch::mayShareCause() const {
  return llvm::any_of(Best.Edits, [&](const PatchPart &Part) {
    const auto Tests = Shared.Context.Space.testsAt(Part.Where);
    return !Tests || llvm::all_of(llvm::make_first_range(Runs), [&](TestId Id) {
      return llvm::binary_search(*Tests, Id);
    });
  });
}

static double sharedShare(ArrayRef<unsigned> A, ArrayRef<unsigned> B) {
  std::vector<unsigned> Both;
  std::ranges::set_intersection(A, B, std::back_inserter(Both));
  return (1.0 + Both.size()) / (1.0 + A.size() + B.size() - Both.size());
}

/// A test that runs little code is the likeliest to meet one fault only. Tests
/// that run the same code are likely to share a cause, so after the first come
/// those that are least like the ones before.
std::vector<TestId> MultiEditSearch::targets() const {
  auto SpentOn = [&](TestId Id) {
    return Spent.contains(Id) ? Spent.at(Id) : 0;
  };
  std::vector<std::pair<TestId, double>> Left;
  for (TestId Id : Shared.Context.Store.whole().Failing)
    if (!llvm::binary_search(Best.Validation.Fixed, Id))
      Left.emplace_back(Id, 0);
  std::vector<TestId> Chosen;
  while (!Left.empty() && Chosen.size() < MostTargets) {
    const auto Next =
        std::ranges::min_element(Left, {}, [&](const auto &Entry) {
          const auto [Id, Likeness] = Entry;
          return std::tuple(SpentOn(Id), Likeness > 0.5, Likeness > 0.9,
                            Runs.at(Id).size());
        });
    Chosen.push_back(Next->first);
    Left.erase(Next);
    for (auto &[Id, Likeness] : Left)
      Likeness =
          std::max(Likeness, sharedShare(Runs.at(Id), Runs.at(Chosen.back())));
  }
  return Chosen;
}

void MultiEditSearch::plan(ArrayRef<Combination> Alternatives) {
  constexpr unsigned AlternativeHandicap = 2;
  Branches.clear();
  ProgressBranches = 0;
  const std::vector<TestId> Targets = targets();
  for (auto [Index, Id] : llvm::enumerate(Targets))
    Branches.push_back({Best, Id, llvm::Log2_64(Index + 1)});
  // The partial fix may fix its tests by luck, and spoil what comes after.
  for (const Combination &Combined : Alternatives.take_front(AlternativeBases))
    if (!Targets.empty() &&
        !llvm::is_contained(Combined.Validation.Fixed, Targets[0]))
      Branches.push_back({Combined, Targets.front(), AlternativeHandicap});
}

/// The search for a complete edit drops one that fixes only the first test.
Expected<Combinations> MultiEditSearch::partialSingleEdits() {
  constexpr size_t Most = 400, Rebuilds = 2;
  CandidateStore &Store = Shared.Context.Store;
  const TestId First = Store.whole().Failing.front();
  CandidateRecords Fixing;
  if (!llvm::binary_search(Best.Validation.Fixed, First))
    for (Verdict::Kind Result :
         {Verdict::Partial, Verdict::Fails, Verdict::Undecided})
      for (CandidateRecord *Record : Store.with(Result))
        if (Fixing.size() < Most && Record->Validation.Broken.empty() &&
            llvm::is_contained(Record->Validation.Fixed, First) &&
            TakenFromSingles.insert(Record).second)
          Fixing.push_back(Record);
  std::ranges::stable_sort(
      Fixing, std::greater<>(),
      [](const CandidateRecord *Record) { return weightOf(*Record); });
  std::vector<PatchParts> Trials;
  for (const CandidateRecord *Record : Fixing)
    Trials.push_back(stacked(Best.Edits, PatchPart(*Record)));
  TestGoal Goal{{First}, Store.whole().Passing};
  Goal.MaxRebuilds = Rebuilds;
  const auto Verdicts = TRY(probeAll(Shared.Context, Trials, Goal));
  Combinations Promising;
  for (auto [Edits, Validation] : llvm::zip(Trials, Verdicts))
    if (Validation.survives())
      Promising.push_back({std::move(Edits)});
  NumFromSingles += Promising.size();
  return Promising;
}

/// Goes on from the best of these, if it fixes more tests than the best so far.
Expected<bool> MultiEditSearch::advance(Combinations Promising) {
  Promising.resize(
      std::min(Promising.size(),
               std::max(FewestCompared, ComparisonRuns / Runs.size())));
  Combinations Ranked = TRY(assess(Shared.Context, std::move(Promising),
                                   Best.Validation.Fixed.size() + 1));
  llvm::erase_if(Ranked, [](const Combination &Combined) {
    return !Combined.Validation.survives();
  });
  if (Ranked.empty())
    return false;
  std::optional<Combination> Taken = TRY(Found.offer(Ranked));
  if (!Taken)
    return false;
  ++NumPartialFixes;
  ++PartialFixes;
  Best = std::move(*Taken);
  plan(ArrayRef(Ranked).drop_front());
  if (!Shared.Combines)
    Branches.clear();
  return true;
}

/// The first goes next, so that a test with many faults is fixed depth first.
Error MultiEditSearch::followProgress(Branch &From) {
  if (!Shared.Combines || ProgressBranches >= MostProgressBranches ||
      Shared.Context.Work->left() == 0)
    return Error::success();
  unsigned Cost = From.Cost - 1;
  for (Combination &Combined : TRY(From.Search->progressingEdits())) {
    Branches.push_front({std::move(Combined), From.Target, Cost++});
    ++ProgressBranches;
    HasProgressed = true;
    ++NumProgressing;
  }
  return Error::success();
}

Expected<bool> MultiEditSearch::nextRound(unsigned Depth) {
  if (Shared.Context.Until.expired() || (hasPartialFix() && Branches.empty()))
    return false;
  if (TRY(advance(TRY(partialSingleEdits()))))
    return true;
  const auto Next = std::ranges::min_element(Branches, {}, &Branch::Cost);
  if (Next == Branches.end() || Next->Cost >= Depth ||
      !Shared.Context.Work->paysForRound())
    return false;

  if (!Next->Search)
    Next->Search =
        std::make_unique<PerTestSearch>(Shared, Next->Base, Next->Target);
  ++Next->Cost;
  ++NumMultiRounds;
  Shared.Context.Status.detail(format(
      "looking for what fixes {0}, on top of {1} edits",
      Shared.Context.Space.nameOf(Next->Target), Next->Base.Edits.size()));
  if (TRY(advance(TRY(Next->Search->nextRound()))))
    return true;
  ++Spent[Next->Target];
  TRY(followProgress(*Next));
  if (Next->Search->isExhausted())
    Branches.erase(Next);
  return true;
}

} // namespace repair
