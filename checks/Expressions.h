// Questions about one expression or statement, whatever surrounds it.
#pragma once

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace repair::checks {

using namespace clang;

/// The expression as it is written, without parentheses. Null for null.
const Expr *bare(const Expr *E);

/// The written expression, if it is a `T`.
template <class T> const T *as(const Stmt *S) {
  return dyn_cast_or_null<T>(bare(dyn_cast_or_null<Expr>(S)));
}

/// Whether the two are written alike and name the same things.
bool same(const Expr *A, const Expr *B);

/// The variable that `E` names, if it does.
const VarDecl *variableOf(const Expr *E);

/// Whether `E` is a variable, or a field of one or of `this`.
bool isPath(const Expr *E);

/// Empty for null, and for operators and constructors.
StringRef nameOf(const NamedDecl *D);

bool isStandard(const Decl *D);
/// Whether it is a standard string or container, which owns its elements.
bool isContainer(QualType Type);

/// The object, if `E` calls a standard class's method with one of these names.
const Expr *receiverOf(const Expr *E, ArrayRef<StringRef> Methods);

/// An operator, built in or overloaded, and its one or two operands.
struct Operation {
  OverloadedOperatorKind Kind = OO_None;
  const Expr *Left = nullptr, *Right = nullptr;
  SourceLocation Where;

  bool compares() const;
  bool steps() const { return Kind == OO_PlusPlus || Kind == OO_MinusMinus; }
  /// Whether it assigns to `Left` or steps it.
  bool writes() const;
};
Operation operationOf(const Stmt *S);

/// The pointer or iterator that `S` reads through, if it does.
const Expr *dereferenced(const Stmt *S);

bool isLoop(const Stmt *S);
/// The last statement of a block; any other statement itself.
const Stmt *lastOf(const Stmt *S);
/// Whether `S` ends in a jump, a `throw` or a call that does not return.
bool leaves(const Stmt *S);

} // namespace repair::checks
