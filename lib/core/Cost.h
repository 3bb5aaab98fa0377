// The one unit in which work is estimated: the compile of a C file.
//
// What is done may depend on these estimates, since unlike times they are the
// same in every run.
#pragma once

namespace repair::cost {

inline constexpr unsigned CxxCompile = 8;

// About how much of each other kind of work takes as long as one unit.
inline constexpr double ObjectBytes = 125'000;
/// Candidates that are judged in a fork, in a slice, and by a new process.
inline constexpr double ForkedRuns = 250, SlicedRuns = 40, RestartedRuns = 25;
/// With their share of the build, before it is known how they run.
inline constexpr double ScreenedCandidates = ForkedRuns / 2;
inline constexpr unsigned ExecutedBlocks = 100'000'000;
/// Only for setting time aside.
inline constexpr double WallSeconds = 0.5;

constexpr unsigned ofCompile(bool IsCxx) { return IsCxx ? CxxCompile : 1; }

} // namespace repair::cost
