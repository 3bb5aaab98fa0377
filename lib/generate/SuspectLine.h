// One suspect line, as a pattern sees it.
#pragma once

#include "generate/donors/Scope.h"
#include "rewrite/Layout.h"

namespace repair::fix {

class SuspectLine {
public:
  SuspectLine(const FileIndex &Index, unsigned Number, const Hints &Failure);

  const FileIndex &Index;
  const Document &File;
  const CodeStyle &Style;
  const Hints &Failure;
  const unsigned Number;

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

  const Scope &scope(const Node &Where) const;
  const Scope &scope(const Gap &Where) const;
  /// For the head of a function, or a declaration outside any.
  const Scope &scope(const Body &Where) const;
  /// Whether a statement may stand in the gap: C89 has none before a
  /// declaration.
  bool allows(const Gap &Place) const;
  bool overlaps(const Node &Code) const {
    return Code.line() <= Number && Number <= File.lineOf(Code.Bytes.End);
  }
  bool declares(const DeclaratorDecl &Declared) const {
    return llvm::is_contained(Declarations, &Declared);
  }
  /// The declarations that the line has, then those that it uses.
  std::vector<const DeclaratorDecl *> declarationsInPlay() const;

private:
  const Scope &scopeAt(const Body &Owner, const Node *Within,
                       unsigned Offset) const;
  bool holds(unsigned Offset) const { return File.lineOf(Offset) == Number; }
  void addNode(const Node &Next);
  void addDeclaration(const Decl *Declared);
  void addGap(std::optional<Gap> Place, const Facts &Why);
  void addGaps();

  mutable std::map<std::pair<const Body *, Locals>, Scope> Scopes;
  mutable llvm::DenseMap<std::pair<const Node *, unsigned>, const Scope *>
      Known;
};

} // namespace repair::fix
