// Which variables outside any function a schema may give another value before
// `main`, constants among them.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/DenseSet.h"
#include <optional>

namespace repair::schemata {

/// For one unit.
class SettableGlobals {
public:
  /// It is the unit's own, has a constant first value, and is read only by code
  /// that runs in or after the unit's constructors.
  bool holds(const clang::VarDecl &Variable);

private:
  /// What the compiler may have to evaluate. Found when it is first needed.
  std::optional<llvm::DenseSet<const clang::Decl *>> ReadEarly;
};

} // namespace repair::schemata
