// What can be told of a piece of code from its tokens alone.
#pragma once

#include "support/Error.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/StringSet.h"

namespace repair::schemata {

/// Bytes from `Begin` up to `End`.
struct ByteSpan {
  unsigned Begin = 0, End = 0;

  unsigned size() const { return End - Begin; }
  bool holds(ByteSpan Inner) const {
    return Begin <= Inner.Begin && Inner.End <= End;
  }
  StringRef in(StringRef Text) const { return Text.slice(Begin, End); }
  auto operator<=>(const ByteSpan &) const = default;
};

/// The names of a translation unit, as far as they bear on side effects.
struct PureNames {
  /// Functions, macros and types whose call only computes a value.
  llvm::StringSet<> Callable;
  /// Macros with effects, and objects whose operators or conversions may have
  /// some: a map, whose `[]` inserts, or a mock.
  llvm::StringSet<> Effectful;
  bool IsCxx = false;
  /// Pointers to such objects, and arrays of them.
  llvm::StringSet<> LeadToEffects;
  /// Objects of the standard library, and the methods that only read one,
  /// whatever the project's own methods of those names do.
  llvm::StringSet<> StandardObjects, StandardReaders;
};

class Snippet {
public:
  struct Token {
    clang::tok::TokenKind Kind;
    StringRef Text;
    /// How many brackets are open around it. A bracket is outside itself.
    int Depth;
  };

  /// `Text` must outlive this.
  explicit Snippet(StringRef Text);

  ArrayRef<Token> tokens() const { return Tokens; }

  /// One expression with no comma operator.
  bool isExpression() const;
  /// It has some directives of an `#if`, and not all.
  bool cutsConditional() const;
  /// It has a `case` or `default` of a `switch` that is outside it.
  bool hasOuterCase() const;
  /// Whole statements, or none, with no `case` of an outer `switch`.
  bool isStatements() const;
  /// One statement that could not take an `else` that follows it.
  bool isClosedStatement() const;
  /// Evaluating it writes nothing. It may still trap or throw.
  bool isPure(const PureNames &Names) const;

  /// The `goto` labels that it defines.
  std::vector<StringRef> labels() const;
  /// The condition of each `if`, in order.
  std::vector<ByteSpan> conditions() const;
  /// The operands of an expression's outermost `&&` or `||` chain.
  std::vector<ByteSpan> clauses() const;

private:
  ByteSpan spanOf(size_t First, size_t Last) const;

  StringRef Text;
  std::vector<Token> Tokens;
  bool Balanced = true;
};

} // namespace repair::schemata
