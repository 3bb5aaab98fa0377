#include "rank/Grounds.h"

namespace repair {

/// Else all its visits count as departures.
static bool wasCompared(const Footprint &Acts) {
  return Acts.Departures < Acts.Visits;
}

bool freezesCondition(const Footprint &Acts) {
  constexpr uint64_t Often = 100;
  return Acts.Departures > 1 && std::min(Acts.Held, Acts.Failed) == 0 &&
         Acts.Held + Acts.Failed >= Often;
}

/// A static check flags its line, or the failing run compared two equal numbers
/// there; and it changes a value in no passing test.
static bool isCorroborated(const CandidateRecord &Survivor,
                           ArrayRef<Suspect> Suspects) {
  const Footprint &Acts = Survivor.Validation.Acts;
  const auto *Line = std::ranges::find(
      Suspects, Location{Survivor.Where.File, Survivor.Where.Line},
      &Suspect::Where);
  const auto IsStrong = [&](const char *Signal) {
    const auto Found = Line->Basis.find(Signal);
    return Found != Line->Basis.end() && Found->second >= 2;
  };
  return Line != Suspects.end() && wasCompared(Acts) && Acts.InPassing == 0 &&
         (IsStrong("boundary") || IsStrong("flagged"));
}

Factors groundsOf(const CandidateRecord &Survivor, ArrayRef<Suspect> Suspects) {
  constexpr unsigned ManyInputs = 10;
  Factors Grounds;
  if (Survivor.Overfitting.Inputs >= ManyInputs)
    Grounds["varied"] = GroundThatHolds;
  if (isCorroborated(Survivor, Suspects))
    Grounds["corroborated"] = GroundThatHolds;
  return Grounds;
}

std::vector<std::string> doubtsAbout(const Footprint &Acts) {
  std::vector<std::string> Doubts;
  if (freezesCondition(Acts))
    Doubts.push_back(format("with it, the condition is {0} each time that the "
                            "tests come here",
                            Acts.Held ? "true" : "false"));
  if (wasCompared(Acts) && Acts.Failed + Acts.Held > 0 && Acts.InPassing > 0)
    Doubts.emplace_back("passing tests go another way here with it, and none "
                        "of their checks notices");
  return Doubts;
}

} // namespace repair
