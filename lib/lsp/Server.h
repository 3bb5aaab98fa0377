// The language server: lint findings and repairs as quick-fixes.
#pragma once

#include "lsp/Backend.h"

namespace repair::lsp {

/// Serves the editor on two descriptors until it says `exit`, the input ends or
/// `Until` is cancelled. Returns whether the editor asked for `shutdown` first.
Expected<bool> serve(int Input, int Output, Backend &Impl,
                     const Deadline &Until);

} // namespace repair::lsp
