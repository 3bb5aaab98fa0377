#include "rank/Rank.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace repair {

/// A condition that always comes out the same way may only be `true` or `false`
/// in disguise, the more so the more often the tests meet it.
static double steadinessOf(const Attempt &Survivor) {
  constexpr double Least = 0.3, Often = 3;
  const auto &[Count, Held, Failed] = Survivor.Out.Decided;
  if (Held == Failed || Survivor.What.Smell.Constant)
    return 1;
  return Least + (1 - Least) * Often / (Often + Count - 1);
}

/// Calls `Visit` with the name and value of each factor of a survivor's weight.
template <class Visitor>
static void forEachFactor(const Attempt &Survivor, Visitor Visit) {
  const Candidate &What = Survivor.What;
  const Strain &Tried = Survivor.Tried;
  Visit("suspicion", Survivor.Suspicion);
  Visit("prior", What.Prior / What.Natural);
  Visit("natural", What.Natural);
  Visit("deletes", What.Smell.Deletes ? 0.5 : 1);
  Visit("drops-exit", What.Smell.DropsExit ? 0.3 : 1);
  Visit("constant", What.Smell.Constant ? 0.2 : 1);
  Visit("steady", steadinessOf(Survivor));
  Visit("test-literal", What.Smell.TestLiteral ? 0.3 : 1);
  Visit("disturbs", Survivor.Out.Disturbs || Survivor.Out.Rebuilt ? 0.7 : 1);
  Visit("warns", Tried.Warns ? 0.3 : 1);
  Visit("overturned", std::pow(0.2, std::min(Tried.Overturned, 4U)));
  Visit("varied-inputs",
        std::exp(-3.0 * Tried.Changed / std::max(Tried.Inputs, 1U)));
}

double weightOf(const Attempt &Survivor) {
  double Weight = 1;
  forEachFactor(Survivor, [&](const char *, double Value) { Weight *= Value; });
  return std::min(Weight, Survivor.promise());
}

Factors factorsOf(const Attempt &Survivor) {
  Factors All;
  forEachFactor(Survivor, [&](const char *Name, double Value) {
    if (Value != 1)
      All[Name] = Value;
  });
  return All;
}

std::vector<Rivals> rankSurvivors(ArrayRef<Attempt *> Survivors) {
  std::vector<Attempt *> Sorted = Survivors;
  llvm::sort(Sorted, [](const Attempt *A, const Attempt *B) {
    const double First = weightOf(*A), Second = weightOf(*B);
    return First != Second ? First > Second : A->What.Change < B->What.Change;
  });
  std::vector<Rivals> Ranked;
  std::map<uint64_t, size_t> ByBehaviour;
  for (Attempt *Each : Sorted) {
    const uint64_t Behaviour = Each->Out.Behaviour;
    if (!Behaviour || !ByBehaviour.contains(Behaviour)) {
      ByBehaviour[Behaviour] = Ranked.size();
      Ranked.emplace_back();
    }
    Ranked[ByBehaviour[Behaviour]].Members.push_back(Each);
  }
  return Ranked;
}

Factors groundsFor(const Fix &Found, const Stats &Counts) {
  // A combination has no prior of its own, and is about as rare as this.
  constexpr double Combined = 1e-3;
  const auto Factor = [&](const char *Name, double Otherwise) {
    const auto It = Found.Basis.find(Name);
    return It == Found.Basis.end() ? Otherwise : It->second;
  };
  return {{"share", Found.Score / Counts.SurvivorScores},
          {"prior", Factor("prior", Combined) * Factor("natural", 1)},
          {"base", 10}};
}

Confidence confidenceAt(double Odds) {
  return Odds >= 3   ? Confidence::High
         : Odds >= 1 ? Confidence::Medium
                     : Confidence::Low;
}

/// The powers are those that `clang-repair-bench fit` gives.
static double oddsOf(const Fix &Found, const Stats &Counts) {
  Factors Grounds = groundsFor(Found, Counts);
  return std::pow(Grounds["base"], 0.85) * std::pow(Grounds["share"], 0.83) *
         std::pow(Grounds["prior"], 0.23);
}

void assessConfidence(Fix &Found, const Stats &Counts) {
  if (!Found.Complete) {
    Found.Sure = Confidence::Low;
    Found.Reason = "some tests still fail";
    return;
  }
  Found.Sure = confidenceAt(oddsOf(Found, Counts));
  const size_t Others =
      Counts.Passed - std::min(Counts.Passed, Found.Alike + 1);
  if (Others > 0 && Found.Sure == Confidence::High)
    Found.Reason = "the other passing edits are less likely";
  else if (Others == 0 && Found.Sure == Confidence::Low)
    Found.Reason = Found.Alike ? "no test tells it from the other passing edits"
                               : "such an edit is seldom the fix";
  else if (Others > 0)
    Found.Reason = format("{0} other passing edit{1} may behave differently",
                          Others, Others == 1 ? "" : "s");
  else if (Found.Alike > 1)
    Found.Reason =
        format("the {0} other passing edits behave the same", Found.Alike);
  else
    Found.Reason = Found.Alike ? "the other passing edit behaves the same"
                               : "no other edit passes";
}

} // namespace repair
