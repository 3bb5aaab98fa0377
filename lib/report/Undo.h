// Applying a fix so that it can be taken back.
#pragma once

#include "config/Options.h"

namespace repair {

/// `applyToSources`, once the text that the patch replaces is stored.
Error applyUndoably(const Patch &Change, const SourceFiles &Sources,
                    const Options &Opts);

/// Takes back the last patch that was applied in the project at
/// `Opts.Directory`, or by a command that was run there. Refuses if one of its
/// files has changed since. Returns the files.
Expected<std::vector<std::string>> undoLastApply(const Options &Opts);

/// Whether the patch deletes text that no commit has, or puts back what `HEAD`
/// has in its place. False outside a git repository.
bool takesBackUncommittedWork(const Fix &Found, const SourceFiles &Sources,
                              const Environment &Env);

} // namespace repair
