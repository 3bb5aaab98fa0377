// Dividing woven patches among builds.
#pragma once

#include "validate/schemata/Loom.h"

namespace repair::woven {

/// Each batch holds neighbouring sites, and its text bounds the compiler's
/// memory. Which units get the woven text of a file that several read depends
/// on the whole batch, so those are never divided by `Jobs`. Of the others,
/// every core gets one.
std::vector<Entries> splitIntoBatches(const Entries &All, const Project &Proj,
                                      unsigned Jobs);

} // namespace repair::woven
