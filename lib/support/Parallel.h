// Spreading independent work over threads.
#pragma once

#include "support/Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace repair {

/// Calls `Work(Index, Worker)` for each index below `Count`, starting them in
/// order on at most `Jobs` threads. `Worker` is below `Jobs`, and no two calls
/// hold one at once. After an error no more work starts, and the error of the
/// lowest index is returned.
Error parallelFor(size_t Count, unsigned Jobs,
                  llvm::function_ref<Error(size_t, unsigned)> Work);

} // namespace repair
