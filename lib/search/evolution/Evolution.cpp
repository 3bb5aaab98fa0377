#include "search/evolution/Evolution.h"

#include "core/Counter.h"
#include "localize/coverage/TracePlan.h"

namespace repair {

static Counter NumGenerations("evolution.generations");

static constexpr size_t SampledFailing = 16, SampledPassing = 16;
/// How many of a generation may have a build of their own.
static constexpr size_t GenerationRebuilds = 2;

Random::Random(const Options &Opts) {
  std::seed_seq Sequence{Opts.Seed, Opts.Seed >> 32, uint64_t{Opts.Shard}};
  Engine.seed(Sequence);
}

std::vector<Suspect> suspectsToEvolve(const SearchContext &Context) {
  constexpr size_t MostLines = 200;
  return asProbabilities(ArrayRef(Context.Suspects).take_front(MostLines));
}

std::string quotedCode(StringRef Code) {
  constexpr size_t Longest = 50;
  Code = Code.trim();
  const StringRef Shown = Code.split('\n').first.rtrim().take_front(Longest);
  return format("'{0}{1}'", Shown, Shown == Code ? "" : " ...");
}

FitnessEvaluator::FitnessEvaluator(SearchContext &Context, CombinedFixes &Found)
    : Context(Context), Found(Found),
      Sample{
          .Failing = evenSample(Context.Store.whole().Failing, SampledFailing),
          .Passing = evenSample(Context.Store.whole().Passing, SampledPassing),
          .EveryTest = true,
          .MaxRebuilds = GenerationRebuilds} {}

const Verdict &FitnessEvaluator::verdictOf(const Individual &Member) {
  return Known[patchOf(Member.Edits)];
}

Error FitnessEvaluator::judgeNew(const Populations &All) {
  std::vector<PatchParts> Fresh;
  for (const std::vector<Individual> &Members : All)
    for (const Individual &Member : Members)
      if (Known.try_emplace(patchOf(Member.Edits)).second)
        Fresh.push_back(Member.Edits);
  const auto Verdicts = TRY(probeAll(Context, Fresh, Sample));
  for (auto [Edits, Validation] : llvm::zip(Fresh, Verdicts))
    Known[patchOf(Edits)] = Validation;
  return Error::success();
}

Error FitnessEvaluator::offerBest(const Populations &All) {
  constexpr size_t Few = 8;
  std::vector<const Individual *> Better;
  for (const std::vector<Individual> &Members : All)
    for (const Individual &Member : Members)
      if (verdictOf(Member).survives() &&
          (Member.FixedCount > Record ||
           verdictOf(Member).Result == Verdict::Passes))
        Better.push_back(&Member);
  std::ranges::stable_sort(
      Better, std::greater<>(), [](const Individual *Member) {
        return std::pair(Member->FixedCount, jointWeight(Member->Edits));
      });
  Combinations Promising;
  for (const Individual *Member : Better)
    if (Promising.size() < Few &&
        Assessed.insert(patchOf(Member->Edits)).second)
      Promising.push_back({Member->Edits});
  const Combinations Ranked = TRY(assess(Context, std::move(Promising), 1));

  // A test that the sample lacked and that mattered joins it.
  const size_t Size = Sample.Failing.size() + Sample.Passing.size();
  for (const Combination &Combined : Ranked)
    for (TestId Id : ArrayRef(Combined.Validation.Broken).take_front())
      if (!llvm::is_contained(Sample.Passing, Id))
        Sample.Passing.push_back(Id);
  if (!Ranked.empty() && Ranked.front().Validation.survives()) {
    const std::vector<TestId> &Fixed = Ranked.front().Validation.Fixed;
    auto IsFixed = [&](TestId Id) { return llvm::binary_search(Fixed, Id); };
    TRY(Found.offer(Ranked));
    Record = llvm::count_if(Sample.Failing, IsFixed);
    const std::vector<TestId> &Failing = Context.Store.whole().Failing;
    if (const auto Left = llvm::find_if_not(Failing, IsFixed);
        Record == Sample.Failing.size() && Left != Failing.end())
      Sample.Failing.push_back(*Left);
  }
  if (Sample.Failing.size() + Sample.Passing.size() > Size)
    Known.clear();
  return Error::success();
}

Error FitnessEvaluator::evaluate(Populations &All) {
  ++NumGenerations;
  TRY(judgeNew(All));
  for (std::vector<Individual> &Members : All)
    for (Individual &Member : Members) {
      const Verdict &Validation = verdictOf(Member);
      Member.Builds = Validation.Result > Verdict::DoesNotBuild;
      Member.FixedCount = Validation.Fixed.size();
      Member.Kept =
          Member.Builds ? Sample.Passing.size() - Validation.Broken.size() : 0;
    }
  return offerBest(All);
}

} // namespace repair
