// Fitting the powers to which a score takes its factors.
#pragma once

#include "core/Report.h"

namespace repair::bench {

/// Options of which a score should put a right one first. An option's chance is
/// its share of all their scores.
struct ChoiceSet {
  struct Alternative {
    Factors Basis;
    bool Right = false;
  };

  /// Choices of one group are never used to score each other.
  std::string Group;
  std::vector<Alternative> Options;
};

struct Powers {
  std::map<std::string, double> ByName;
  /// For a factor that is not named.
  double Other = 1;

  double logScore(const Factors &Basis) const;
};

/// The powers that make the right options likeliest. Each is drawn toward
/// `Start`, so a factor that the choices say little about stays there.
Powers fitPowers(ArrayRef<ChoiceSet> Choices, double Start);

/// For each choice, powers that were fitted without its group.
std::vector<Powers> fitWithoutOwnGroup(ArrayRef<ChoiceSet> Choices,
                                       double Start);

/// Of the first right option, from 1; 0 if there is none. Ties keep their
/// order.
size_t rankOfRight(const ChoiceSet &Choice, const Powers &Weights);

} // namespace repair::bench
