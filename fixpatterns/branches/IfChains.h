// Chains of `else if`.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

inline const Node &lastOfChain(const Node &If) {
  const Node *Else = If.elseBranch();
  return Else && Else->is<IfStmt>() ? lastOfChain(*Else) : If;
}

inline const Node &firstOfChain(const Node &If) {
  return If.Parent && If.Parent->elseBranch() == &If ? firstOfChain(*If.Parent)
                                                     : If;
}

/// Whether an `else` written after it would be its own.
inline bool takesElse(const Node &If) {
  const Node *Then = If.thenBranch();
  return Then && !If.as<IfStmt>()->getElse() && !Then->is<IfStmt>() &&
         !Then->isLoop();
}

/// Whether the chain from this `if` on could be given an `else`.
inline bool isOpenEnded(const Node &If) { return takesElse(lastOfChain(If)); }

} // namespace repair::fix
