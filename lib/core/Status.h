// What a repair's tests and fixes add up to.
#pragma once

#include "core/Report.h"

namespace repair {

/// Sets the status, and a diagnosis if the tests are not green and there is
/// none. An error stays an error.
void settleStatus(Report &Result);

} // namespace repair
