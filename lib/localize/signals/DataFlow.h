// Which statements fed a failed check or a crash.
#pragma once

#include "localize/signals/Timeline.h"

namespace repair {

/// A backward slice by names, over the statements that ran: from the check or
/// the crash to what assigns the variables that it reads, to the functions that
/// it calls and to the conditions that it is under. Each gets a weight up to 1,
/// which falls with every link and with the number of rivals for that link.
std::map<ConstructId, double> sliceBack(const Failure &Failed,
                                        const Outlines &Code);

} // namespace repair
