// Putting another binary operator in the place of one.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// The rewriter for a root that is a binary operation.
void swapOperator(const Match &M, Proposals &Out);

} // namespace repair::fix
