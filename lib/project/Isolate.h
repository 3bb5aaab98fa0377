// Choosing how to keep builds and tests from the user's files.
#pragma once

#include "project/Project.h"
#include "project/cache/WorkFolder.h"
#include "sandbox/SandboxFS.h"
#include "support/Progress.h"

namespace repair {

/// The source and build trees, as one if one holds the other.
std::vector<std::string> treesOf(const Project &Proj);

/// Tells the user if some protection does not hold.
Expected<std::unique_ptr<Isolator>> isolate(const Project &Proj,
                                            const WorkFolder &Folder,
                                            const Options &Opts,
                                            Progress &Status);

} // namespace repair
