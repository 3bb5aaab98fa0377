// From signals to ranked suspects.
#pragma once

#include "localize/Signals.h"

namespace repair {

/// How likely the fault is on a line, against other lines.
double likelihood(const Signals &Line);

/// The lines, and the declarations that they read, best first. The best has
/// score 1.
std::vector<Suspect> rankSuspects(const std::map<Spot, Signals> &Lines,
                                  const SignalInput &In);

} // namespace repair
