// Dividing woven patches among builds.
#pragma once

#include "validate/Loom.h"

namespace repair::woven {

struct Batch {
  Entries Members;
  /// It edits a file that several units read.
  bool IsShared = false;
};

/// Each batch holds neighbouring sites, and its text bounds the compiler's
/// memory. Which units get the woven text of a shared file depends on the whole
/// batch, so those are never divided by `Jobs`. Of the others, every core gets
/// one.
std::vector<Batch> splitIntoBatches(const Entries &All, const Project &Proj,
                                    unsigned Jobs);

} // namespace repair::woven
