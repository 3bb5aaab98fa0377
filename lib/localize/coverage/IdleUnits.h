// Which units a test never enters, seen on the user's own build.
#pragma once

#include "localize/coverage/Observations.h"
#include <set>

namespace repair {

/// Runs the tests with a breakpoint on each function. Gives the units in which
/// they hit none, leaving aside static constructors and destructors: in a
/// program that registers its parts, those run in every unit.
///
/// None where there is doubt: for a program that is static, stripped or loaded
/// late, and if a test ends otherwise than it did at first.
Expected<std::set<size_t>> idleUnits(const LocalizeInput &In,
                                     ArrayRef<FailingRun> Runs,
                                     const Deadline &Until);

} // namespace repair
