// Building the project so that it records what it runs.
#pragma once

#include "project/Workspace.h"

namespace repair {

/// Recompiles `Units` with calls of our runtime, and relinks `Programs`; all of
/// them if none is given. `Patched` stands in for the sources. Null if the
/// deadline came first or, with a note, if the project does not build that way.
Expected<std::shared_ptr<const Build>>
instrument(Workspace &Space, ArrayRef<size_t> Units, ArrayRef<size_t> Programs,
           const FileTexts &Patched, const Deadline &Until, Progress &Status);

} // namespace repair
