// The code as it is written: Clang's AST without what the compiler adds, and
// without what macros hide.
#pragma once

#include "ast/TypeFit.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include <deque>

namespace repair::fix {

struct Body;

/// What a node is to its parent.
enum class Role {
  Statement,
  /// Tested for truth.
  Condition,
  Value,
  /// Assigned, stepped, or passed by its address or a changing reference.
  Target,
  /// The left side of `.`, `->` or `[]`.
  Object,
  Callee,
  /// Run for its effect, but no statement: the step of a `for`.
  Discarded
};

/// A statement or an expression. Parentheses belong to what they enclose. A use
/// of a macro is one node, whose children are what its arguments hold. Within a
/// block, a label is a statement of its own.
struct Node {
  const Stmt *Syntax = nullptr;
  /// With the parentheses and conversions round it.
  const Stmt *Whole = nullptr;
  const Body *Owner = nullptr;
  const Document *File = nullptr;
  const Node *Parent = nullptr;
  /// In the order written.
  SmallVector<const Node *, 2> Children;
  Span Bytes;
  /// With its parentheses, and a statement's `;`.
  Span Outer;
  Role Use = Role::Value;
  Prec Binds = Prec::Postfix;
  /// The compiler needs its value: a case label, an array's size.
  bool Fixed = false;
  /// A macro hides all or some of its operator and operands, so its children
  /// are not those of `Syntax`.
  bool Opaque = false;
  /// The macro's name, if this is a use of one.
  StringRef Macro;
  /// A unary or binary operator, built in or overloaded.
  StringRef Op;
  Span OpBytes;

  /// Null for a use of a macro, whatever that expands to.
  template <class T> const T *as() const {
    return Macro.empty() ? dyn_cast<T>(Syntax) : nullptr;
  }
  template <class... Ts> bool is() const {
    return Macro.empty() && isa<Ts...>(Syntax);
  }
  StringRef text() const { return File->text(Bytes); }
  Code code() const { return {File->excerpt(Bytes), Binds}; }
  unsigned line() const { return File->lineOf(Bytes.Begin); }

  bool isBinary() const { return !Op.empty() && Children.size() == 2; }
  bool isUnary() const { return !Op.empty() && Children.size() == 1; }
  bool isAssignment() const { return isBinary() && Binds == Prec::Assignment; }
  bool isLogical() const { return isBinary() && fix::isLogical(Op); }
  bool isComparison() const { return isBinary() && fix::isComparison(Op); }
  bool isLoop() const {
    return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Syntax);
  }
  bool isLabel() const { return is<SwitchCase, LabelStmt>(); }
  bool isBlock() const { return is<CompoundStmt>(); }
  /// A use of a macro such as `assert`.
  bool isAssertion() const { return Macro.contains_insensitive("assert"); }
  bool isLiteral() const;
  /// A literal, an enumerator, or a macro that stands for a constant.
  bool isConstant() const;
  /// A variable, or a member that is named without an object.
  bool isVariable() const;
  /// An expression that another of its type could replace.
  bool isValue() const;
  bool isParenthesized() const { return Outer.Begin < Bytes.Begin; }
  /// Whether control never gets past it: a jump, a throw, a block ending so.
  bool leaves() const;

  const Node &left() const { return *Children.front(); }
  const Node &right() const { return *Children.back(); }
  /// The child that stands for a child in Clang's AST, if it is written.
  const Node *child(const Stmt *Part) const;
  /// Of an `if`, a loop or `?:`.
  const Node *condition() const;
  const Node *thenBranch() const;
  const Node *elseBranch() const;
  /// The statements of a block; else this one alone.
  std::vector<const Node *> statements() const;
  /// The neighbouring statement in its block.
  const Node *previous() const;
  const Node *next() const;
  /// This node or the nearest ancestor that is a statement; else the root.
  const Node &statement() const;
  /// This node and all below it, parents first.
  std::vector<const Node *> subtree() const;

  /// As a reader sees it: in C too, `'a'` is a `char`. Null for a statement.
  QualType type() const;
  /// The type that its parent converts it to.
  QualType wanted() const;
  /// What a name or a member access refers to.
  const ValueDecl *referent() const;
  /// The name that says what it is: `size` in `a.b.size()`, `a` in `a[i]`.
  StringRef subject() const;
  /// The loosest expression that could replace its `Bytes`.
  Prec slot() const;
  /// The token at a location, if it is written within this node.
  std::optional<Span> token(SourceLocation Loc) const;

  /// Puts `New` in its place, in parentheses if it needs them.
  Edit replace(const Code &New) const;
  /// The same, and drops parentheses round it that `New` does not need.
  Edit replaceBare(const Code &New) const;
};

/// The code of one declaration outside any function: a function's body and
/// member initialisers, or the initialiser and array sizes of a variable.
struct Body {
  const NamedDecl *Declared = nullptr;
  const Document *File = nullptr;
  Span Bytes;
  std::vector<const Node *> Roots;
  /// Parents first.
  std::deque<Node> Nodes;

  const FunctionDecl *function() const {
    return dyn_cast<FunctionDecl>(Declared);
  }
};

/// A call, a construction or a use of a function-like macro.
struct Call {
  const Node *Whole = nullptr;
  /// The last name before the arguments; empty if there is none.
  Span Name;
  /// Null for a macro, and where it is not known.
  const FunctionDecl *Callee = nullptr;
  /// What a method is called on, if that is written.
  const Node *Object = nullptr;
  std::vector<const Node *> Arguments;

  StringRef name() const { return Whole->File->text(Name); }
  /// The offset of the closing bracket.
  unsigned close() const { return Whole->Bytes.End - 1; }
};
std::optional<Call> callOf(const Node &Expression);

/// The operands of a chain of one operator, such as `a && b && c`.
std::vector<const Node *> operandsOf(const Node &Chain);
/// Whether a block has a `case` label with that text, or that number, for its
/// value.
bool hasCase(const Node &Block, StringRef Value);
/// The loop that a `continue` within the node would go on with.
const Node *loopAround(const Node &Inner);
/// Whether a `break` may stand within the node.
bool isBreakable(const Node &Inner);

} // namespace repair::fix
