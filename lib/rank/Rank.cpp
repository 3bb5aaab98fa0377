#include "rank/Rank.h"

#include "rank/Grounds.h"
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
  Weigh(Survivor.Smell.Constant || freezesCondition(Validation.Acts),
        "survivor.constant");
  Weigh(Survivor.Smell.TestLiteral, "survivor.test-literal");
  Weigh(Validation.Acts.InPassing || Validation.Rebuilt, "survivor.disturbs");
  Weigh(Signals.HasUntestedCopies, "survivor.untested-copies");
  Weigh(Signals.Warns, "survivor.warns");
  Weigh(Signals.Overturned, "survivor.overturned",
        std::exp(std::min(Signals.Overturned, 4U)));
  Weigh(Signals.Changed, "survivor.varied-inputs",
        std::exp(double(Signals.Changed) / std::max(Signals.Inputs, 1U)));
  const BaseSignals &Base = Survivor.Base;
  Weigh(Base.Intended == Intent::LikelyKept, "survivor.intent-untested");
  Weigh(Base.Intended == Intent::Undone, "survivor.undoes-change");
  Weigh(Base.Intended == Intent::Unproven, "survivor.intent-unproven");
  Weigh(Base.Intended == Intent::UnprovenElsewhere, "survivor.cancels-change");
  Weigh(Base.Agreed == Agreement::Less, "survivor.unlike-base");
  Weigh(Base.Agreed == Agreement::Full, "survivor.like-base");
  Weigh(Base.Restores, "survivor.restores-base");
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
    if (A->Base.mayUndo() != B->Base.mayUndo())
      return B->Base.mayUndo();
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
  // A combination's score is not on the scale of one edit's.
  const double Score = Found.Basis.contains("prior") ? Found.Score : 0;
  Factors Grounds = Found.Grounds;
  Grounds.insert(
      {{"base", GroundThatHolds},
       {"share", Found.Score / Counts.SurvivorScores},
       // Only a high score tells, so it does not count by its logarithm.
       {"score", std::exp(3 * std::sqrt(Score))},
       {"behaviours", std::max<size_t>(Counts.Behaviours, 1)}});
  if (Found.Basis.contains("like-base"))
    Grounds["agreement"] = GroundThatHolds;
  return Grounds;
}

Confidence confidenceAt(double Odds) {
  return Odds >= 9     ? Confidence::High
         : Odds >= 1.5 ? Confidence::Medium
                       : Confidence::Low;
}

static double oddsOf(const Fix &Found, const Stats &Counts) {
  double Odds = 1;
  for (const auto &[Name, Size] : groundsFor(Found, Counts))
    // A report from another version may have other grounds.
    if (Scorer::builtIn().knows("odds." + Name))
      Odds *= weigh("odds." + Name, Size);
  return Odds;
}

/// The odds were fitted on first fixes. Another is less likely than the first
/// by the ratio of their scores.
static double oddsAmongFixes(const Fix &Found, const Report &Summary) {
  const double Own = oddsOf(Found, Summary.Counts);
  if (Summary.Fixes.empty() || Found.Score >= Summary.Fixes.front().Score)
    return Own;
  const Fix &First = Summary.Fixes.front();
  const double Chance =
      Found.Score / First.Score / (1 + 1 / oddsOf(First, Summary.Counts));
  return std::min(Own, Chance / (1 - Chance));
}

/// Why the odds say nothing of it; null if they do.
static const char *obstacleToOdds(const Fix &Found) {
  if (!Found.Complete)
    return "some tests still fail";
  if (Found.UndoesChange)
    return "it undoes a part of the change";
  if (Found.Basis.contains("intent-unproven") ||
      Found.Basis.contains("cancels-change"))
    return "no test shows that the change still has an effect with it";
  if (Found.Basis.contains("intent-untested"))
    return "no test asks for what the change does, so this may take back some "
           "of it";
  return nullptr;
}

/// Why it cannot be high, whatever its odds; null if it can.
static const char *obstacleToHigh(const Fix &Found, const Report &Summary) {
  if (llvm::is_contained(Found.Patterns, "external"))
    return "it comes from --propose-cmd, and only the tests vouch for it";
  if (Found.Basis.contains("untested-copies"))
    return "no test shows that the other places need it";
  if (Found.Basis.contains("deletes") && !Found.Basis.contains("like-base"))
    return "it deletes code, which may serve a case that no test has";
  if (Summary.Diagnosed && !Summary.Diagnosed->Culprits.empty() &&
      !Found.Basis.contains("like-base"))
    return "the old tests are not seen to get the values that they got at the "
           "base";
  return nullptr;
}

void assessConfidence(Fix &Found, const Report &Summary) {
  const Stats &Counts = Summary.Counts;
  Found.Probability.reset();
  if (const char *Obstacle = obstacleToOdds(Found)) {
    Found.Sure = Confidence::Low;
    Found.Reason = Obstacle;
    return;
  }
  double Odds = oddsAmongFixes(Found, Summary);
  const char *Obstacle = confidenceAt(Odds) == Confidence::High
                             ? obstacleToHigh(Found, Summary)
                             : nullptr;
  if (Obstacle)
    Odds = weigh("odds.short-of-high");
  Found.Sure = confidenceAt(Odds);
  // The odds were not fitted on such fixes.
  if (!llvm::is_contained(Found.Patterns, "external"))
    Found.Probability = 1 - 1 / (1 + Odds);
  const size_t Others =
      Counts.Passed - std::min(Counts.Passed, Found.Alike + 1);
  if (Obstacle)
    Found.Reason = Obstacle;
  else if (Found.Sure == Confidence::High && Found.Basis.contains("like-base"))
    Found.Reason = "it keeps the change, and the old tests get the values that "
                   "they got at the base";
  else if (Found.Sure == Confidence::High &&
           Found.Grounds.contains("corroborated"))
    Found.Reason = "it acts only where the failing run went wrong";
  else if (Others > 0 && Found.Sure == Confidence::High)
    Found.Reason = "the other passing edits are less likely";
  else if (Counts.Passed == 1 && Counts.SurvivorScores > 1.5 * Found.Score)
    Found.Reason = "other edits that are as likely were not tried";
  else if (Others == 0 && Found.Sure == Confidence::Low)
    Found.Reason = Found.Alike
                       ? "other edits pass too, and no test tells them apart"
                       : "no other edit passes, but the fault may be out of "
                         "the patterns' reach";
  else if (Others > 0)
    Found.Reason =
        format("{0} other edit{1} the tests, and may be the right fix instead",
               Others, Others == 1 ? " also passes" : "s also pass");
  else if (Found.Alike > 1)
    Found.Reason =
        format("the {0} other passing edits behave the same", Found.Alike);
  else
    Found.Reason = Found.Alike ? "the other passing edit behaves the same"
                   : Summary.TimedOut
                       ? "no other edit passed before the time limit"
                       : "no other edit passes";
}

} // namespace repair
