// Saying what was seen of a fix, where we are not sure that the code is wrong.
#pragma once

#include "core/Report.h"

namespace repair {

/// Below high confidence, words a repair's message and notes from its edits:
/// "with '>=' here, the tests pass". Any other fix stays as it is.
void wordAsObserved(Fix &Found, const SourceFiles &Sources);

/// The edit of `Text`, without the words that both sides begin and end with.
Edit narrowedEdit(const Edit &Whole, StringRef Text);

} // namespace repair
