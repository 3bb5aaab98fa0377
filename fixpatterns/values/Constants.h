// Constants that another could replace.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// A constant that is no part of a larger one, as the `1` of `-1` is.
inline StatementMatcher wholeConstant() {
  return writtenAs([](const Node &Value) {
    return Value.isConstant() && !(Value.Parent && Value.Parent->isConstant());
  });
}

/// Whether `New` in the node's place would be a second `case` of one value.
inline bool repeatsCase(const Node &Old, const Donor &New) {
  return Old.Parent && Old.Parent->is<CaseStmt>() &&
         hasCase(*Old.Parent->Parent, New.Text);
}

} // namespace repair::fix
