// The GitHub App's service: it answers webhooks at once, and works on them
// behind a queue.
#pragma once

#include "config/Options.h"
#include "llvm/Support/raw_ostream.h"

namespace repair::app {

/// Serves until `Stop` is cancelled, then gives the queue a short time to
/// empty. `Program` is the path of `clang-repair`, and `Out` takes the log.
Error serveWebhooks(const Options &Opts, std::string Program,
                    const Deadline &Stop, llvm::raw_ostream &Out);

} // namespace repair::app
