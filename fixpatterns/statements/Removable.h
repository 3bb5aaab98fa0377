// Whether code still compiles once a statement is gone from its place.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// Whether it gives the value at the end of a function.
inline bool isLastReturn(const Node &Statement) {
  return Statement.is<ReturnStmt>() && !Statement.Children.empty() &&
         !Statement.next() && Statement.Parent && !Statement.Parent->Parent;
}

/// Whether the variable hides another of the same name and type.
inline bool shadows(const Scope &Here, const Decl &Declared) {
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  return Variable && llvm::any_of(Here.terms(), [&](const Donor &Term) {
           return Term.Text == nameOf(*Variable) &&
                  isSameType(Term.Type, Variable->getType());
         });
}

} // namespace repair::fix
