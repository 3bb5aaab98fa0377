// Code that could be copied elsewhere, and what it needs there.
#pragma once

#include "ast/Node.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace repair::fix {

/// A local variable that a fragment uses and does not declare.
struct FreeVariable {
  const ValueDecl *Declared = nullptr;
  /// Where it is written, unless a macro's body names it too.
  SmallVector<const Node *, 2> Uses;
  bool Changed = false;
};

struct Fragment {
  Fragment(const Node &Source, Preprocessor &Macros);

  /// Each place where the same code is written.
  SmallVector<const Node *, 2> Places;
  SmallVector<FreeVariable, 2> Free;
  /// Whatever else it names: members, functions, globals, enumerators.
  SmallVector<const NamedDecl *, 2> Named;
  SmallVector<const IdentifierInfo *, 1> Macros;
  /// The class of the `this` that it uses.
  const CXXRecordDecl *This = nullptr;
  bool NamesTypes = false;
  /// It assigns, steps, allocates or throws.
  bool Writes = false;
  /// It calls something that is no query.
  bool Calls = false;
  bool Returns = false, Breaks = false, Continues = false;
  /// It has a `goto` or declares a variable, so it belongs to its function.
  bool Bound = false;
  /// Where the types and enumerators of its function that it names are in
  /// scope.
  std::optional<Span> Confined;
  /// It has a label or a lambda, or Clang could not parse it.
  bool Unique = false;

  const Node &source() const { return *Places.front(); }
  bool onlyReads() const { return !Writes && !Calls; }

private:
  void note(const Stmt &Syntax);
  void noteLocalTypes();
  void noteName(const ValueDecl &Declared, SourceLocation Loc);
};

} // namespace repair::fix
