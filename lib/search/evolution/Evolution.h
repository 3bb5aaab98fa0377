// Searches that evolve lists of edits, and what they share.
#pragma once

#include "search/CodeIndex.h"
#include "search/multi/CombinedFixes.h"
#include <random>
#include <set>

namespace repair {

/// Statement edits along the weighted path, with selection and crossover.
Error searchGenProg(SearchContext &Context, CombinedFixes &Found);
/// Edit lists that change by mutation alone.
Error searchGi(SearchContext &Context, CombinedFixes &Found, CodeIndex &Index);

/// Gives the same numbers with every standard library, which the standard's
/// distributions do not. Each shard has a sequence of its own.
class Random {
public:
  explicit Random(const Options &Opts);

  size_t below(size_t Bound) { return Engine() % Bound; }
  /// From 0 up to 1.
  double fraction() { return static_cast<double>(Engine() >> 11) * 0x1p-53; }
  template <class Range> const auto &among(const Range &All) {
    return All[below(std::size(All))];
  }
  /// One of `All`, which is not empty, in proportion to its weight.
  template <class Range, class Weight>
  auto &weighted(Range &All, Weight WeightOf) {
    double Left = 0;
    for (const auto &Item : All)
      Left += std::invoke(WeightOf, Item);
    Left *= fraction();
    for (auto &Item : All) {
      Left -= std::invoke(WeightOf, Item);
      if (Left < 0)
        return Item;
    }
    return All.back();
  }

private:
  std::mt19937_64 Engine;
};

struct Individual {
  PatchParts Edits;
  bool Builds = false;
  /// Of the sampled tests.
  size_t FixedCount = 0, Kept = 0;
};

/// One build judges a generation of several populations, as it costs about the
/// same as for one.
using Populations = std::vector<std::vector<Individual>>;

/// Runs a sample of the tests on each individual. Any that does better than all
/// before it then meets the whole suite, and is offered as a finding.
class FitnessEvaluator {
public:
  FitnessEvaluator(SearchContext &Context, CombinedFixes &Found);

  Error evaluate(Populations &All);
  bool isOver() const { return Found.hasComplete() || Context.Until.expired(); }

private:
  Error judgeNew(const Populations &All);
  Error offerBest(const Populations &All);
  const Verdict &verdictOf(const Individual &Member);

  SearchContext &Context;
  CombinedFixes &Found;
  TestGoal Sample;
  std::map<std::optional<Patch>, Verdict> Known;
  std::set<std::optional<Patch>> Assessed;
  /// What the best finding fixes, of the sample.
  size_t Record = 0;
};

/// The best suspects, with scores that add up to 1.
std::vector<Suspect> suspectsToEvolve(const SearchContext &Context);

/// Code as a message quotes it: its first line, cut short.
std::string quotedCode(StringRef Code);

} // namespace repair
