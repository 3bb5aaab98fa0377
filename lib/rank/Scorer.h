// A log-linear model: a score is the product of one factor for each fact.
//
// The factor of a fact of size `x` is `base + scale * x^power`, or with a
// `half`, `base + scale / (1 + x / half)`. A fact that merely holds has size 1.
// All these numbers are in `Weights.yaml`.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/StringMap.h"

namespace repair {

class Scorer {
public:
  /// Reads the format of `Weights.yaml`.
  static Expected<Scorer> parse(StringRef Yaml);
  /// With the weights that the program carries.
  static const Scorer &builtIn();

  /// The size itself for a fact that has no weight.
  double factorOf(StringRef Fact, double Size = 1) const;
  bool knows(StringRef Fact) const { return Curves.contains(Fact); }
  std::vector<std::string> facts() const;

private:
  struct Curve {
    double Base = 0, Scale = 1, Power = 1, Half = 0;
  };
  llvm::StringMap<Curve> Curves;
};

inline double weigh(StringRef Fact, double Size = 1) {
  return Scorer::builtIn().factorOf(Fact, Size);
}

} // namespace repair
