// One suspect line, as a pattern sees it.
#pragma once

#include "generate/donors/Scope.h"
#include "rewrite/Layout.h"

namespace repair::fix {

class Site {
public:
  Site(const FileIndex &Index, unsigned Line, const Hints &Failure);

  const FileIndex &Index;
  const Document &In;
  const Style &Form;
  const Hints &Failure;
  const unsigned Line;

  /// The functions and variables whose code overlaps the line.
  std::vector<const Body *> Bodies;
  /// The expressions that start on the line, or whose operator is on it.
  std::vector<const Node *> Expressions;
  /// The statements that start on it, but for blocks, labels and a lone `;`.
  std::vector<const Node *> Statements;
  /// The labels on it.
  std::vector<const Node *> Labels;
  /// The whole conditions that overlap it, wherever they stand.
  std::vector<const Node *> Conditions;
  /// The `if` statements that start on it, or have a branch that opens or ends
  /// on it.
  std::vector<const Node *> Ifs;
  /// Where a statement could be added next to it.
  std::vector<Gap> Gaps;
  /// The variables, parameters and fields that it declares.
  std::vector<const DeclaratorDecl *> Declarations;
  /// The functions whose head or first statement is on it.
  std::vector<const Body *> Entered;

  const Scope &scope(const Node &At) const;
  const Scope &scope(const Gap &At) const;
  /// For the head of a function, or a declaration outside any.
  const Scope &scope(const Body &At) const;
  /// Whether a statement may stand in the gap: C89 has none before a
  /// declaration.
  bool allows(const Gap &Place) const;
  /// The declarations that the line has, then those that it uses.
  std::vector<const DeclaratorDecl *> declarationsInPlay() const;

private:
  const Scope &scopeAt(const Body &Owner, const Node *Within,
                       unsigned Offset) const;
  bool holds(unsigned Offset) const { return In.lineOf(Offset) == Line; }
  void addNode(const Node &Next);
  void addDeclaration(const Decl *Declared);
  void addGap(std::optional<Gap> Place, double Weight);
  void addGaps();

  mutable std::map<std::pair<const Body *, Locals>, Scope> Scopes;
  mutable llvm::DenseMap<std::pair<const Node *, unsigned>, const Scope *>
      Known;
};

} // namespace repair::fix
