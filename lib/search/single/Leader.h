// The best fix so far, which bounds what is still worth a try.
#pragma once

#include "search/Strategy.h"

namespace repair {

class Leader {
public:
  /// Candidates this many times less promising than the best fix are still
  /// tried: whether they pass bears on how sure we are. In the fix's own round
  /// they are built already, and in later ones they are not.
  static constexpr double CompetitorRange = 30, LateCompetitorRange = 2;

  explicit Leader(SearchContext &Context)
      : Context(Context), StopsEarly(stopsEarly(Context.Opts)) {}

  /// Confirms the best survivor.
  Error confirm();
  /// Asks more of a candidate than before, also with no fix to beat.
  void raiseFloor();

  /// That of the best confirmed survivor.
  double weight() const { return Best; }
  bool hasFix() const { return Best > 0; }
  /// There is a fix, and the search only looks for a better one.
  bool seeksBetterFix() const { return StopsEarly && hasFix(); }
  /// Whether the search goes on for something of this prior score.
  bool couldLead(double PriorScore) const {
    return !StopsEarly || PriorScore >= std::max(Best, Floor);
  }

private:
  SearchContext &Context;
  const bool StopsEarly;
  double Best = 0, Floor = 0;
};

} // namespace repair
