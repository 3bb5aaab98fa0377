// Whole verdicts for patches from anywhere.
#pragma once

#include "driver/Session.h"

namespace repair {

/// For each patch, all the tests that it fixes and breaks. A verdict that it
/// survives, or that it does not build, comes from a plain build.
Expected<std::vector<Verdict>> validatePatches(const RepairSession &Session,
                                               ArrayRef<Patch> Patches,
                                               const Deadline &Until);

} // namespace repair
