#include "rank/Rank.h"

#include "rank/Scorer.h"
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
  const auto Weigh = [&](bool Holds, StringRef Fact, double Size = 1) {
    if (Holds)
      Visit(Fact.split('.').second, weigh(Fact, Size));
  };
  const Verdict &Validation = Survivor.Validation;
  Weigh(Survivor.Smell.Deletes, "survivor.deletes");
  Weigh(Survivor.Smell.DropsExit, "survivor.drops-exit");
  Weigh(Survivor.Smell.Constant, "survivor.constant");
  Weigh(Survivor.Smell.TestLiteral, "survivor.test-literal");
  Weigh(Validation.AffectsPassing || Validation.Rebuilt, "survivor.disturbs");
  Weigh(Signals.Warns, "survivor.warns");
  Weigh(Signals.Overturned, "survivor.overturned",
        std::exp(std::min(Signals.Overturned, 4U)));
  Weigh(Signals.Changed, "survivor.varied-inputs",
        std::exp(double(Signals.Changed) / std::max(Signals.Inputs, 1U)));
}

double weightOf(const CandidateRecord &Survivor) {
  double Weight = 1;
  forEachFactor(Survivor, [&](StringRef, double Value) { Weight *= Value; });
  return std::min(Weight, Survivor.priorScore());
}

Factors factorsOf(const CandidateRecord &Survivor) {
  Factors All;
  forEachFactor(Survivor, [&](StringRef Name, double Value) {
    if (Value != 1)
      All[Name.str()] = Value;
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
  const auto Factor = [&](const char *Name, double Otherwise) {
    const auto It = Found.Basis.find(Name);
    return It == Found.Basis.end() ? Otherwise : It->second;
  };
  return {{"share", Found.Score / Counts.SurvivorScores},
          {"prior", Factor("prior", weigh("odds.prior-of-a-combination")) *
                        Factor("natural", 1)},
          {"base", 10}};
}

Confidence confidenceAt(double Odds) {
  return Odds >= 3   ? Confidence::High
         : Odds >= 1 ? Confidence::Medium
                     : Confidence::Low;
}

static double oddsOf(const Fix &Found, const Stats &Counts) {
  double Odds = 1;
  for (const auto &[Name, Size] : groundsFor(Found, Counts))
    Odds *= weigh("odds." + Name, Size);
  return Odds;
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
