// From what a failing test or build printed to what the user is told of it.
#pragma once

#include "diagnose/Places.h"
#include "testing/Suite.h"

namespace repair {

/// The most of a message, and of a value.
inline constexpr size_t LongestFailureText = 4096;

/// Reads only both ends of a huge output. The result is not masked yet.
TestFailure readFailure(const Test &Failed, const TestResult &Ran,
                        const ProjectPaths &Paths, const SourceFiles &Sources);

/// The first error in what a build printed.
TestFailure readBuildFailure(StringRef Output, const ProjectPaths &Paths);

/// Takes the frames of a traced run, unless the output gave some or they are
/// of a later failure.
void addTracedStack(TestFailure &Failed, std::vector<Location> Stack);

} // namespace repair
