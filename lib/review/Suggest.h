// The whole of `suggest`, from the tools' files to the pull request.
#pragma once

#include "config/Options.h"
#include "support/Progress.h"
#include "llvm/Support/raw_ostream.h"

namespace repair::review {

/// No note or error holds a token, or anything that a CI runner would obey.
Error runSuggest(const Options &Opts, const Deadline &Until, Progress &Status,
                 llvm::raw_ostream &Out);

} // namespace repair::review
