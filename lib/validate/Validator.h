// Judging patches by the tests.
#pragma once

#include "core/Patch.h"
#include "core/Verdict.h"
#include "support/Deadline.h"

namespace repair {

/// How the first failing test was run, which tells what the verdicts have cost.
struct RunsMade {
  /// Of the whole test, after its slice.
  size_t LongRuns = 0;
  bool InSlice = false;
  /// It could not be forked.
  bool Restarts = false;
};

/// What a patch has to do.
struct TestGoal {
  /// The tests that fail now. The first runs first and alone, so a verdict
  /// always says whether it was fixed.
  std::vector<TestId> Failing;
  /// The tests that have to go on passing.
  std::vector<TestId> Passing;
  /// Each of `Passing` has refuted a fix, so later patches meet them too.
  bool Refutes = false;
  /// Run every test, so that a verdict's lists are whole. Otherwise a patch
  /// may fail at its first failing test, though it is `Partial`.
  bool EveryTest = false;
  /// Give each test its full time, so that no verdict is `Undecided`.
  bool Patient = false;
  /// Short of that, how many times the usual budget a test gets.
  unsigned Budget = 1;
  /// How many patches the fast validator may give a build of their own.
  size_t MaxRebuilds = SIZE_MAX;
  /// After this many runs of the first test beyond its slice, the patches that
  /// are left may stay `Untried`.
  size_t MaxLongRuns = SIZE_MAX;
  /// Given that the patch at an index passes, how many of the patches still
  /// need a verdict. The later ones may then stay `Untried`.
  std::function<size_t(size_t)> WantedAfter;
  /// Whether a patch would be of no use if it passed. It is asked, on any
  /// thread, of those that pass their first runs. They may stay `Untried`, with
  /// the first test as `Fixed`.
  std::function<bool(const Patch &)> IsUnwanted;
  /// The fast validator may force conditions, and give `FromSlice` verdicts.
  bool MaySkipRuns = false;
  /// Whether verdicts are kept for later runs, and taken from earlier ones. The
  /// latter are `Cached`, and the tests may have changed their minds since.
  enum { Forget, Store, StoreAndReuse } Memory = Forget;
  /// For the fast validator to fill in, unless it is null.
  RunsMade *Made = nullptr;
};

/// The result that a verdict's whole lists amount to.
inline Verdict::Kind resultOf(const Verdict &Lists, const TestGoal &Goal) {
  if (!Lists.Broken.empty())
    return Verdict::Fails;
  if (Lists.Fixed.size() == Goal.Failing.size())
    return Verdict::Passes;
  return Lists.Fixed.empty() ? Verdict::Fails : Verdict::Partial;
}

class Validator {
public:
  virtual ~Validator() = default;
  /// A verdict for each patch. The cost is mostly for each call, so give it
  /// many at once. An error is a fault of the machine, not of a patch.
  virtual Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                               const TestGoal &Goal,
                                               const Deadline &Until) = 0;
};

} // namespace repair
