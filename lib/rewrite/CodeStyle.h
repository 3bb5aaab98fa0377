// How a file's author writes, so that new code reads the same.
#pragma once

#include "ast/Node.h"

namespace repair::fix {

/// Statements that it builds have lines ended by LF and start in column one.
struct CodeStyle {
  /// By the majority of the code.
  static CodeStyle of(const Document &File, ArrayRef<const Body *> Bodies);

  std::string Indent = "  ";
  std::string Null = "0", True = "1", False = "0";
  /// `if (a) {` against the brace on the next line.
  bool BraceOnOwnLine = false;
  /// `} else` against `else` on the next line.
  bool ElseOnOwnLine = false;
  /// Braces even round one statement.
  bool AlwaysBraces = false;
  /// `if (a) b;` on one line.
  bool ShortIfs = false;
  bool SpaceAfterKeyword = true, SpaceInParens = false;
  bool SpaceRoundOperators = true, SpaceAfterComma = true;
  /// `p == NULL` against `!p`.
  bool ComparesWithNull = false;
  bool PrefixSteps = false;
  /// Whether a declaration may follow a statement in a block.
  bool MixesDeclarations = true;
  bool IsCxx = false;

  /// The operator with the space that goes round it.
  std::string spaced(StringRef Op) const;
  StringRef comma() const { return SpaceAfterComma ? ", " : ","; }
  Code binary(const Code &Left, StringRef Op, const Code &Right) const;
  /// `Test ? Then : Else`
  Code choice(const Code &Test, const Code &Then, const Code &Else) const;
  Code call(StringRef Callee, ArrayRef<Code> Arguments) const;
  Code cast(StringRef Type, const Code &Value) const;
  /// The test that a pointer, or a class like one, is null or is not.
  Code nullTest(const Code &Pointer, QualType Type, bool IsNull) const;
  /// `a++` or `a--`, as a statement.
  std::string step(const Code &Target, StringRef Op) const;
  std::string assign(const Code &Target, const Code &Value) const;

  /// `if (Condition)`, for any such keyword.
  std::string header(StringRef Keyword, StringRef Condition) const;
  /// What opens a block after a header: " {" or a new line and "{".
  StringRef openBrace() const { return BraceOnOwnLine ? "\n{" : " {"; }
  /// The header with its statements, in braces where the author would put them.
  std::string block(StringRef Header, StringRef Statements,
                    bool Braces = false) const;
  std::string ifThen(const Code &Condition, StringRef Statements) const {
    return block(header("if", Condition.Text), Statements);
  }
};

/// The condition that holds exactly when the node does not, written simply.
Code negated(const Node &Condition);
Code negated(const Code &Condition);

} // namespace repair::fix
