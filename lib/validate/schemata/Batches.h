// Dividing switched patches among builds.
#pragma once

#include "validate/schemata/SchemaBuilder.h"

namespace repair::schemata {

/// Each batch holds neighbouring sites, and its text bounds the compiler's
/// memory. Which units get the schema text of a file that several read depends
/// on the whole batch, so those are never divided by `Jobs`. Of the others,
/// every core gets one.
std::vector<PendingPatches>
splitIntoBatches(const PendingPatches &All, const Project &Proj, unsigned Jobs);

} // namespace repair::schemata
