// Gradient-boosted decision trees that correct the scorer's priors.
//
// A tree asks about the sizes of a candidate's facts until it comes to a leaf.
// The leaves add up to the logarithm of the correction. The trees are in
// `Trees.txt`, which tools/train-ranker.py writes from past fixes.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/StringMap.h"

namespace repair {

class Ranker {
public:
  /// Each line is a tree, in prefix order. A question is `FACT<SIZE`, followed
  /// by its yes and its no; with `FACT<SIZE?` an absent fact counts as yes. A
  /// leaf is a number. Words are parted by tabs, and `#` starts a comment line.
  static Expected<Ranker> parse(StringRef Trees);
  /// With the trees that the program carries.
  static const Ranker &builtIn();

  /// The facts of one candidate at a time.
  class Query {
  public:
    explicit Query(const Ranker &Model);

    /// The sizes of a fact that is stated twice add up.
    void add(StringRef Fact, double Size);
    /// The factor for those facts, which are then forgotten.
    double takeCorrection();

  private:
    const Ranker &Model;
    /// By feature; NaN where it is absent.
    std::vector<float> Sizes;
    std::vector<unsigned> Present;
  };

private:
  struct Step {
    /// The bound, or the value of a leaf.
    float Number = 0;
    unsigned Feature = 0;
    /// Where the no starts; 0 in a leaf. The yes is the next step.
    unsigned No = 0;
    bool AbsentIsYes = false;
  };

  Error parseTree(StringRef &Words);

  llvm::StringMap<unsigned> Features;
  std::vector<Step> Steps;
  std::vector<unsigned> Roots;
};

} // namespace repair
