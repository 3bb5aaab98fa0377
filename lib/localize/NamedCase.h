// Running a part of a home-made runner by its name.
//
// Many take the name of a case, or of its group, as their last argument. That
// is believed only if the same check then fails, and far sooner.
#pragma once

#include "localize/Localize.h"
#include "localize/signals/SourceOutline.h"

namespace repair {

/// A part of a test has to be this many times shorter than the whole.
inline constexpr uint64_t LeastSaving = 3;

/// What a test's output calls the function of a check, such as `Parser::empty`
/// for `empty`. Empty if it never names it.
StringRef caseNamedIn(StringRef Output, LineId Check,
                      const SourceOutlines &Code);

/// The runner with that name in place of a wider one: bare, and as the value of
/// the option with which runners in C select a suite.
std::vector<TracedProcess> waysToSelect(TracedProcess Runner, StringRef Name);

/// For a test that is slow to trace, the run of the group of cases that holds
/// its failed check, or else of the case that its first failure names. It is
/// found on the user's own build.
Expected<std::optional<TracedProcess>>
failingGroupOf(TestId Id, LineId Check, const LocalizeInput &In,
               const SourceOutlines &Code, const Deadline &Until);

} // namespace repair
