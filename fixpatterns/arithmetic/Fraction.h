// Integer divisions whose fraction may be missed.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// An integer division whose result becomes a floating-point number, is
/// compared, or goes on into a larger computation.
StatementMatcher lossyDivision();
/// Offers an edit that keeps the fraction of such a division, which is the
/// root.
void keepFraction(const Match &M, Edit Change, const Facts &Why,
                  Proposals &Out);
/// The value as a `double`.
Code asReal(const CodeStyle &Style, const Node &Value);

} // namespace repair::fix
