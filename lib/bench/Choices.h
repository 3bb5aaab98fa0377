// Fitting the powers to which a score takes its factors.
#pragma once

#include "core/Report.h"

namespace repair::bench {

/// Options of which a score should put a right one first. An option's chance is
/// its share of all their scores.
struct Choice {
  struct Option {
    Factors Basis;
    bool Right = false;
  };

  /// Choices of one group are never used to score each other.
  std::string Group;
  std::vector<Option> Options;
};

struct Powers {
  std::map<std::string, double> ByName;
  /// For a factor that is not named.
  double Other = 1;

  double logScore(const Factors &Basis) const;
};

/// The powers that make the right options likeliest. Each is drawn toward
/// `Start`, so a factor that the choices say little about stays there.
Powers fitPowers(ArrayRef<Choice> Choices, double Start);

/// For each choice, powers that were fitted without its group.
std::vector<Powers> fitWithoutOwnGroup(ArrayRef<Choice> Choices, double Start);

/// Of the first right option, from 1; 0 if there is none. Ties keep their
/// order.
size_t rankOfRight(const Choice &Among, const Powers &By);

} // namespace repair::bench
