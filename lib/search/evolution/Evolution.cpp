#include "search/evolution/Evolution.h"

namespace repair {

static constexpr size_t SampledFailing = 16, SampledPassing = 16;
/// How many of a generation may have a build of their own.
static constexpr size_t GenerationRebuilds = 2;

Dice::Dice(const Options &Opts) {
  std::seed_seq Sequence{Opts.Seed, Opts.Seed >> 32, uint64_t{Opts.Shard}};
  Engine.seed(Sequence);
}

std::vector<Suspect> suspectsToEvolve(const SearchContext &Context) {
  constexpr size_t MostLines = 200;
  auto Suspects = Context.Space.suspects(Context.Book.whole().Failing);
  Suspects.resize(std::min(Suspects.size(), MostLines));
  double Total = 0;
  for (const Suspect &Each : Suspects)
    Total += Each.Score;
  for (Suspect &Each : Suspects)
    Each.Score /= Total;
  return Suspects;
}

std::string quotedCode(StringRef Code) {
  constexpr size_t Longest = 50;
  Code = Code.trim();
  const StringRef Shown = Code.split('\n').first.rtrim().take_front(Longest);
  return format("'{0}{1}'", Shown, Shown == Code ? "" : " ...");
}

static std::vector<TestId> evenSample(ArrayRef<TestId> All, size_t Most) {
  const size_t Count = std::min(All.size(), Most);
  std::vector<TestId> Sample;
  Sample.reserve(Count);
  for (size_t Index = 0; Index < Count; ++Index)
    Sample.push_back(All[Index * All.size() / Count]);
  return Sample;
}

Examiner::Examiner(SearchContext &Context, Findings &Found)
    : Context(Context), Found(Found),
      Sample{
          .Failing = evenSample(Context.Book.whole().Failing, SampledFailing),
          .Passing = evenSample(Context.Book.whole().Passing, SampledPassing),
          .EveryTest = true,
          .MaxRebuilds = GenerationRebuilds} {}

const Verdict &Examiner::verdictOf(const Individual &One) {
  return Known[patchOf(One.Edits)];
}

Error Examiner::judgeNew(const Populations &All) {
  std::vector<Parts> Fresh;
  for (const std::vector<Individual> &Members : All)
    for (const Individual &One : Members)
      if (Known.try_emplace(patchOf(One.Edits)).second)
        Fresh.push_back(One.Edits);
  const auto Verdicts = TRY(probeAll(Context, Fresh, Sample));
  for (auto [Edits, Out] : llvm::zip(Fresh, Verdicts))
    Known[patchOf(Edits)] = Out;
  return Error::success();
}

Error Examiner::offerBest(const Populations &All) {
  constexpr size_t Few = 8;
  std::vector<const Individual *> Better;
  for (const std::vector<Individual> &Members : All)
    for (const Individual &One : Members)
      if (verdictOf(One).survives() &&
          (One.Mended > Record || verdictOf(One).Result == Verdict::Passes))
        Better.push_back(&One);
  std::ranges::stable_sort(Better, std::greater<>(), [](const Individual *One) {
    return std::pair(One->Mended, jointWeight(One->Edits));
  });
  Combinations Leads;
  for (const Individual *One : Better)
    if (Leads.size() < Few && Assessed.insert(patchOf(One->Edits)).second)
      Leads.push_back({One->Edits});
  const Combinations Ranked = TRY(assess(Context, std::move(Leads), 1));

  // A test that the sample lacked and that mattered joins it.
  const size_t Size = Sample.Failing.size() + Sample.Passing.size();
  for (const Combination &Each : Ranked)
    for (TestId Id : ArrayRef(Each.Out.Breaks).take_front())
      if (!llvm::is_contained(Sample.Passing, Id))
        Sample.Passing.push_back(Id);
  if (!Ranked.empty() && Ranked.front().Out.survives()) {
    const std::vector<TestId> &Mends = Ranked.front().Out.Mends;
    auto IsMended = [&](TestId Id) { return llvm::binary_search(Mends, Id); };
    TRY(Found.offer(Ranked));
    Record = llvm::count_if(Sample.Failing, IsMended);
    const std::vector<TestId> &Failing = Context.Book.whole().Failing;
    if (const auto Left = llvm::find_if_not(Failing, IsMended);
        Record == Sample.Failing.size() && Left != Failing.end())
      Sample.Failing.push_back(*Left);
  }
  if (Sample.Failing.size() + Sample.Passing.size() > Size)
    Known.clear();
  return Error::success();
}

Error Examiner::examine(Populations &All) {
  TRY(judgeNew(All));
  for (std::vector<Individual> &Members : All)
    for (Individual &One : Members) {
      const Verdict &Out = verdictOf(One);
      One.Builds = Out.Result > Verdict::DoesNotBuild;
      One.Mended = Out.Mends.size();
      One.Kept = One.Builds ? Sample.Passing.size() - Out.Breaks.size() : 0;
    }
  return offerBest(All);
}

} // namespace repair
