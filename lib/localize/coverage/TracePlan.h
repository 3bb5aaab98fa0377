// What to instrument and which tests to trace, within a bounded cost.
#pragma once

#include "localize/coverage/Observations.h"

namespace repair {

inline constexpr size_t MaxFailingTraces = 48;

struct TracePlan {
  /// Sorted.
  std::vector<size_t> Units;
  /// Empty for all.
  std::vector<size_t> Programs;
  /// The tests of each run, those most like the failing ones first and alone.
  std::vector<std::vector<TestId>> Passing;
};

Expected<TracePlan> planTraces(const LocalizeInput &In, const FileTable &Files,
                               ArrayRef<FailingRun> Failing,
                               const Deadline &Until);

/// At most `Count` of the tests, evenly spread.
std::vector<TestId> evenSample(ArrayRef<TestId> All, size_t Count);

/// The units of the programs and then of their libraries; all if they have
/// none.
std::vector<size_t> unitsLinkedInto(std::vector<size_t> Programs,
                                    const Project &Proj);
/// The units that a test may run, sorted; all if that is not known.
std::vector<size_t> unitsRunBy(const Test &Case, const Project &Proj);

} // namespace repair
