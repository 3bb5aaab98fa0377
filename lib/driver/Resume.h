// Going on from earlier runs on the same files.
#pragma once

#include "driver/Session.h"
#include "project/cache/Memo.h"

namespace repair {

/// It holds only what was stored by this program, for the same source tree,
/// build, tests and first results.
Memo memoFor(const RepairSession &Session);

/// Where the goal allows it, asks `Inner` only what no earlier run has asked.
/// The search never varies, so a run that is repeated asks the same.
std::unique_ptr<Validator> withVerdictCache(std::unique_ptr<Validator> Inner,
                                            Memo Earlier);

} // namespace repair
