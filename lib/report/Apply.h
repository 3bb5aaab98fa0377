// The one place that writes to the user's sources.
#pragma once

#include "core/Patch.h"

namespace repair {

/// Writes all the patched files or none. Keeps modes, owners, links and every
/// byte outside the edits. Refuses a file that is outside the root, is
/// read-only, or differs on disk from what `Sources` holds.
Error applyToSources(const Patch &Change, const SourceFiles &Sources);

} // namespace repair
