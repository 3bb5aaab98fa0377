#include "rank/Rank.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace repair {

/// Calls `Visit` with the name and value of each factor of a survivor's weight.
template <class Visitor>
static void forEachFactor(const CandidateRecord &Survivor, Visitor Visit) {
  const OverfittingSignals &Signals = Survivor.Overfitting;
  Visit("suspicion", Survivor.Suspicion);
  Visit("prior", Survivor.Prior / Survivor.Natural);
  Visit("natural", Survivor.Natural);
  Visit("deletes", Survivor.Smell.Deletes ? 0.5 : 1);
  Visit("drops-exit", Survivor.Smell.DropsExit ? 0.3 : 1);
  Visit("constant", Survivor.Smell.Constant ? 0.2 : 1);
  Visit("test-literal", Survivor.Smell.TestLiteral ? 0.3 : 1);
  Visit("disturbs",
        Survivor.Validation.AffectsPassing || Survivor.Validation.Rebuilt ? 0.7
                                                                          : 1);
  Visit("warns", Signals.Warns ? 0.3 : 1);
  Visit("overturned", std::pow(0.2, std::min(Signals.Overturned, 4U)));
  Visit("varied-inputs",
        std::exp(-3.0 * Signals.Changed / std::max(Signals.Inputs, 1U)));
}

double weightOf(const CandidateRecord &Survivor) {
  double Weight = 1;
  forEachFactor(Survivor, [&](const char *, double Value) { Weight *= Value; });
  return std::min(Weight, Survivor.priorScore());
}

Factors factorsOf(const CandidateRecord &Survivor) {
  Factors All;
  forEachFactor(Survivor, [&](const char *Name, double Value) {
    if (Value != 1)
      All[Name] = Value;
  });
  return All;
}

std::vector<EquivalenceClass>
rankSurvivors(ArrayRef<CandidateRecord *> Survivors) {
  std::vector<CandidateRecord *> Sorted = Survivors;
  llvm::sort(Sorted, [](const CandidateRecord *A, const CandidateRecord *B) {
    const double First = weightOf(*A), Second = weightOf(*B);
    return First != Second ? First > Second : A->Change < B->Change;
  });
  std::vector<EquivalenceClass> Ranked;
  std::map<uint64_t, size_t> ByBehaviour;
  for (CandidateRecord *Record : Sorted) {
    const uint64_t Behaviour = Record->Validation.Behaviour;
    if (!Behaviour || !ByBehaviour.contains(Behaviour)) {
      ByBehaviour[Behaviour] = Ranked.size();
      Ranked.emplace_back();
    }
    Ranked[ByBehaviour[Behaviour]].Members.push_back(Record);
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
    Found.Reason = Found.Alike
                       ? "other edits pass too, and no test tells them apart"
                       : "such an edit is seldom the fix";
  else if (Others > 0)
    Found.Reason =
        format("{0} other edit{1} the tests, and may be the right fix instead",
               Others, Others == 1 ? " also passes" : "s also pass");
  else if (Found.Alike > 1)
    Found.Reason =
        format("the {0} other passing edits behave the same", Found.Alike);
  else
    Found.Reason = Found.Alike ? "the other passing edit behaves the same"
                               : "no other edit passes";
}

} // namespace repair
