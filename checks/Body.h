// One function's code, and what is known at each point of it.
#pragma once

#include "Expressions.h"
#include "Mistakes.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"

namespace repair::checks {

/// A condition whose outcome is settled on the way to some code.
struct Fact {
  /// Never a `!`, nor an `&&` or `||` that could be split.
  const Expr *Test;
  bool Holds;
  /// The statement or operator that branches on it.
  const Stmt *Branch;
};

/// The statements and expressions that a function evaluates, in the order in
/// which they are written. A lambda's body is a function of its own.
class Body {
public:
  explicit Body(const FunctionDecl &Function);

  const FunctionDecl &Function;
  ASTContext &Context;

  /// Every `T` in `Within`, itself included; by default, in the function.
  template <class T>
  std::vector<const T *> all(const Stmt *Within = nullptr) const {
    std::vector<const T *> Found;
    for (const Stmt *S : nodes(Within))
      if (const auto *Node = dyn_cast<T>(S))
        Found.push_back(Node);
    return Found;
  }

  bool is(const Stmt *S, const ast_matchers::StatementMatcher &Shape) const {
    return S && !ast_matchers::match(Shape, *S, Context).empty();
  }

  /// Null at the top.
  const Stmt *parent(const Stmt *S) const { return Places.lookup(S).Parent; }
  /// The nearest written thing around `S`, parentheses aside.
  const Stmt *user(const Stmt *S) const;
  /// `S` or the nearest thing around it that stands directly in a block.
  const Stmt *statementOf(const Stmt *S) const;
  /// The statements after `S` in its block, if it stands in one.
  ArrayRef<Stmt *> following(const Stmt *S) const;
  const Stmt *loopAround(const Stmt *S) const;
  const DeclStmt *declarationOf(const VarDecl *Variable) const;
  bool contains(const Stmt *Outer, const Stmt *Inner) const;
  /// Whether `A` ends before `B` starts.
  bool before(const Stmt *A, const Stmt *B) const;
  /// Whether `E` is a whole statement, so that its value is unused.
  bool discarded(const Expr *E) const;

  /// Each place in `Within` that is written like `E`.
  std::vector<const Expr *> mentions(const Expr *E,
                                     const Stmt *Within = nullptr) const;
  bool mentionedBefore(const Expr *E, const Stmt *Point) const;
  /// Whether this mention of a variable or field could alter it. To alter an
  /// element or what a pointer points to does not count.
  bool mayAlter(const Expr *Mention) const;
  /// Whether no code alters the path `E` by name from the end of `From` to
  /// `To`.
  bool unaltered(const Expr *E, const Stmt *From, const Stmt *To) const;
  /// The same, and no call in between could alter it either.
  bool stable(const Expr *E, const Stmt *From, const Stmt *To) const;
  /// The initialiser, if `E` is a local variable that keeps its first value;
  /// else `E`.
  const Expr *valueOf(const Expr *E) const;
  std::optional<int64_t> constant(const Expr *E) const;

  /// Innermost first. The things tested may have changed since.
  std::vector<Fact> factsAt(const Stmt *S) const;

private:
  struct Place {
    const Stmt *Parent = nullptr;
    /// Its own and its descendants' span of `Nodes`.
    size_t Begin = 0, End = 0;
  };

  void add(const Stmt *S, const Stmt *Parent);
  ArrayRef<const Stmt *> nodes(const Stmt *Within) const;
  /// What may run after `From` and before `To`.
  std::vector<const Stmt *> between(const Stmt *From, const Stmt *To) const;

  std::vector<const Stmt *> Nodes;
  llvm::DenseMap<const Stmt *, Place> Places;
};

} // namespace repair::checks
