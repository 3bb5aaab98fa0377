// An approximate dynamic backward slice: the statements that a failed check or
// a crash depends on.
//
//   rate = base * 2;      in the slice: it writes `rate`
//   count++;              not in it
//   return price * rate;  in the slice: the check calls this function
//
// It goes by names and not by addresses, so it misses aliases and confuses
// namesakes. It therefore only raises scores, and excludes no line.
#pragma once

#include "localize/signals/Timeline.h"

namespace repair {

/// A backward slice by names, over the statements that ran: from the check or
/// the crash to what assigns the variables that it reads, to the functions that
/// it calls and to the conditions that it is under. Each gets a weight up to 1,
/// which falls with every link and with the number of rivals for that link.
std::map<ConstructId, double> sliceBack(const Failure &Failed,
                                        const SourceOutlines &Code);

} // namespace repair
