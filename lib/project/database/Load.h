// The parts of `loadProject` that a workspace needs again.
#pragma once

#include "project/backends/Rule.h"
#include "project/database/ClangFlags.h"

namespace repair {

/// Reads the units anew, after the build system has rewritten its files.
Error reloadUnits(Project &Proj, const Layers &Files, const Options &Opts);

/// Whether the options name source files and no build.
bool namesLoneFiles(const Options &Opts);
Expected<Project> loadLoneFiles(const Options &Opts);
/// Compiles each, and links them into one program.
RuleSet loneFileRules(const Project &Proj, const Options &Opts);

} // namespace repair
