// What may be named at one place, and how much each name belongs there.
#pragma once

#include "generate/donors/Donor.h"
#include "generate/donors/FileIndex.h"
#include "generate/donors/Hints.h"

namespace repair::fix {

/// The variables of a function that are in scope at a place.
struct Locals {
  /// `Within` is the innermost node round the offset, or null.
  Locals(const Body &Owner, const Node *Within, unsigned Offset);

  struct Variable {
    const ValueDecl *Declared;
    /// A lambda holds a copy that it may not change.
    bool Frozen;
    auto operator<=>(const Variable &) const = default;
  };
  /// Innermost first, without those that others hide.
  std::vector<Variable> Visible;
  /// The innermost function, which may be a lambda's; null outside any.
  const FunctionDecl *Function = nullptr;
  bool SeesThis = true;

  auto operator<=>(const Locals &) const = default;
};

class Scope {
public:
  Scope(const FileIndex &Index, const Hints &Failure, const Body &Owner,
        Locals Frame, unsigned Offset, unsigned Line);

  const FileIndex &Index;
  const CodeStyle &Style;
  const Hints &Failure;
  const Body &Owner;
  const Locals Frame;
  const unsigned Offset, Line;

  /// What the function returns; null outside one, and in a coroutine.
  QualType returnType() const;
  /// The class of `this`, or null.
  const CXXRecordDecl *self() const { return Self; }
  bool isConstSelf() const { return ConstSelf; }

  /// All that has a value and no side effect: variables, their members and
  /// getters, and the project's expressions. Likeliest first.
  const Donors &terms() const;
  /// Literals and named constants that the project writes, likeliest first.
  const Donors &constants() const;
  /// The fields and getters of a class or of what points to one.
  Donors membersOf(const Donor &Object) const;

  /// Whether it is declared by now, and access allows it.
  bool sees(const NamedDecl &Declared) const;
  bool sees(const IdentifierInfo &Macro) const;
  /// Its name, qualified as far as is needed here; empty if it cannot be named.
  std::string spell(const NamedDecl &Declared) const;
  /// What has to stand before a member of the own class: `this->` for one of a
  /// base that depends on a template's parameters, else nothing.
  StringRef prefixFor(const NamedDecl &Member) const;
  /// Whether a local variable of that name is in scope.
  bool hasLocal(StringRef Name) const { return local(Name); }
  /// The fragment as it could be written here, with at most `Renames` of its
  /// variables exchanged for others. An exchange lowers its score.
  Donors adapt(const Fragment &Piece, unsigned Renames = 0) const;
  /// Whether the node's own text means the same here.
  bool accepts(const Node &Source) const {
    return !adapt(Index.fragmentOf(Source)).empty();
  }

  /// From 1 for a name that the line has, down to nearly 0 for an unused one.
  double relevance(StringRef Name) const;
  /// How far from the line a piece of code is written.
  Facts nearness(const Node &Source) const;
  Facts nearness(const Fragment &Piece) const;

  /// Lists that several patterns ask for, by what they depend on.
  mutable std::map<std::tuple<StringRef, const Node *, const Node *>, Donors>
      Memo;
  /// What `termsOf` has given, by type and limit.
  mutable std::map<std::pair<const void *, size_t>, Donors> TermsByType;

private:
  const Locals::Variable *local(StringRef Name) const;
  bool allows(const NamedDecl &Declared) const;
  bool isWithin(const DeclContext &Outer) const;
  bool suits(const Fragment &Piece) const;
  bool resolves(const FreeVariable &Name, const Fragment &Piece) const;
  Donors standIns(const FreeVariable &Name, const Fragment &Piece) const;
  bool isUnset(const ValueDecl &Declared) const;
  Donors variables() const;
  void collect() const;

  const DeclContext *Context;
  const CXXRecordDecl *Self = nullptr;
  bool ConstSelf = false;
  mutable std::optional<Donors> Terms;
  mutable Donors Constants;
  mutable llvm::DenseMap<const void *, bool> Seen;
  mutable llvm::DenseMap<const void *, Donors> ByType;
};

} // namespace repair::fix
