// Genetic improvement: Haraldsson, Woodward and Brownlee, 2017.

#include "search/evolution/GiEdits.h"

namespace repair {
namespace {

constexpr size_t GiPopulation = 20, GiPopulations = 4;
constexpr unsigned GiGenerations = 50, GiTrials = 4;
/// Where lists cannot grow, they start with up to this many edits.
constexpr size_t FixedListEdits = 4;

/// The tests passed, then the fewest edits.
auto giFitness(const Individual &Member) {
  return std::tuple(Member.Builds, Member.FixedCount + Member.Kept,
                    ~Member.Edits.size());
}

class ListMutator {
public:
  ListMutator(SearchContext &Context, CodeIndex &Index, Random &Rng)
      : Step(Context.Opts.Step), Rng(Rng), Edits(Context, Index, Rng) {}

  bool hasEdits() { return Edits.draw().has_value(); }

  Individual fresh() {
    PatchParts List = grown({});
    if (Step == GiStep::Single)
      for (size_t More = Rng.below(FixedListEdits); More > 0; --More)
        List = grown(List);
    return {List};
  }

  Individual mutated(PatchParts List) {
    if (List.empty())
      return fresh();
    const bool Alters =
        Step == GiStep::Single || (Step == GiStep::Both && !Rng.below(3));
    // A list needs more edits far more often than fewer.
    if (!Alters && (List.size() == 1 || Rng.below(4)))
      return {grown(List)};
    const auto Chosen = List.begin() + Rng.below(List.size());
    const PatchPart Earlier = std::move(*Chosen);
    List.erase(Chosen);
    if (!Alters)
      return {List};
    const auto Other = Rng.below(2) ? Edits.redraw(Earlier) : Edits.draw();
    return {stacked(List, Other.value_or(Earlier))};
  }

private:
  PatchParts grown(const PatchParts &List) {
    const std::optional<PatchPart> More = Edits.draw();
    return More ? stacked(List, *More) : List;
  }

  GiStep Step;
  Random &Rng;
  GiEdits Edits;
};

/// Each child is a mutant of the fittest of a few, or of the elite.
std::vector<Individual> mutateAll(ArrayRef<Individual> Members,
                                  const Individual *Elite, ListMutator &Mutator,
                                  Random &Rng) {
  constexpr unsigned Contestants = 4;
  std::vector<Individual> Next;
  if (Elite)
    Next.push_back(*Elite);
  while (Next.size() < GiPopulation) {
    const Individual *Parent = Elite && Rng.below(2) ? Elite : nullptr;
    for (unsigned Round = 0; Round < Contestants; ++Round)
      if (const Individual &Other = Rng.among(Members);
          !Parent || giFitness(Other) >= giFitness(*Parent))
        Parent = &Other;
    Next.push_back(Parent->Builds ? Mutator.mutated(Parent->Edits)
                                  : Mutator.fresh());
  }
  return Next;
}

Error runGiTrial(const Options &Opts, FitnessEvaluator &Tests,
                 ListMutator &Mutator, Random &Rng) {
  Populations All(GiPopulations);
  for (std::vector<Individual> &Members : All)
    while (Members.size() < GiPopulation)
      Members.push_back(Mutator.fresh());
  for (unsigned Generation = 0; Generation < GiGenerations && !Tests.isOver();
       ++Generation) {
    TRY(Tests.evaluate(All));
    Individual Elite;
    for (const std::vector<Individual> &Members : All)
      for (const Individual &Member : Members)
        if (giFitness(Member) >= giFitness(Elite))
          Elite = Member;
    for (std::vector<Individual> &Members : All)
      Members =
          mutateAll(Members, Opts.GiElitism ? &Elite : nullptr, Mutator, Rng);
  }
  return Error::success();
}

} // namespace

Error searchGi(SearchContext &Context, CombinedFixes &Found, CodeIndex &Index) {
  Random Rng(Context.Opts);
  ListMutator Mutator(Context, Index, Rng);
  FitnessEvaluator Tests(Context, Found);
  for (unsigned Trial = 0; !Tests.isOver() && Mutator.hasEdits() &&
                           (Context.Opts.Exhaustive || Trial < GiTrials);
       ++Trial)
    TRY(runGiTrial(Context.Opts, Tests, Mutator, Rng));
  return Error::success();
}

} // namespace repair
