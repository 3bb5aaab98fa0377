// Making a proposal's edits safe, small and comparable.
#pragma once

#include "ast/Document.h"

namespace repair::fix {

/// Leaves out the tokens at either end that a replacement does not change, and
/// adds a space where its text would fuse with a neighbouring token.
void tidy(Edit &Change, const Document &File);

/// Equal for two runs of edits exactly when they give the same text, and empty
/// if that is the old one. The edits are sorted and lie in `Text`.
std::string outcomeOf(ArrayRef<Edit> Changes, StringRef Text);

} // namespace repair::fix
