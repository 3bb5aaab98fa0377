// Running a build's steps again after a patch.
#pragma once

#include "project/backends/Builder.h"
#include "project/backends/Plan.h"

namespace repair {

/// For steps that are all built and know what they read.
std::unique_ptr<Builder> makeReplayer(std::vector<Step> Steps,
                                      const Opening &Open);

/// Runs an action that is not a compiler's. One that may fail always succeeds.
Expected<ToolResult> runAction(const Step &Of, const Action &What,
                               const Site &At);

/// What a compile step reads through its precompiled header.
std::vector<std::string> hiddenReads(ArrayRef<Step> Steps, const Step &Of);

/// Whether the file has other bytes at the site than in `Before`.
bool differs(const std::string &Path, const Layers &Before, const Site &At);

} // namespace repair
