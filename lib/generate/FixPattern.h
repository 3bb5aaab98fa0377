// A fix pattern: Clang AST matchers for the shapes of a mistake, each with a
// rewriter from the bound nodes to edits. See docs/adding-a-pattern.md.
#pragma once

#include "generate/Generator.h"
#include "generate/Matchers.h"
#include "generate/Proposals.h"
#include "generate/SuspectLine.h"

namespace repair::fix {

/// Where a matcher matched, and what it bound.
class Match {
public:
  Match(const SuspectLine &Line, const BoundNodes &Bound)
      : Line(Line), File(Line.File), Style(Line.Style), Index(Line.Index),
        Bound(Bound) {}

  const SuspectLine &Line;
  const Document &File;
  const CodeStyle &Style;
  const FileIndex &Index;

  /// The statement or expression that the matcher was run on.
  const Node &root() const { return *Root; }
  /// The statement or expression that is bound to `Id`. A rewriter is called
  /// only if all of those are written in the file.
  const Node &node(StringRef Id) const { return *find(Id); }
  /// Null if nothing is bound to `Id`.
  const Node *find(StringRef Id) const;
  /// Clang's own node, such as a declaration; null if none is bound.
  template <class T> const T *get(StringRef Id) const {
    return Bound.getNodeAs<T>(Id);
  }
  /// For `onGap`.
  const Gap &gap() const { return *Place; }
  /// For `onFunction`.
  const Body &body() const { return *Function; }
  /// What may be named at the gap, the root or the function.
  const Scope &scope() const;

private:
  friend class RuleRunner;

  const BoundNodes &Bound;
  const Node *Root = nullptr;
  const Gap *Place = nullptr;
  const Body *Function = nullptr;
};

using Rewriter = void (*)(const Match &M, Proposals &Out);

/// Which parts of the suspect line a matcher is run on.
enum class Anchor {
  Expression,
  Statement,
  Label,
  Condition,
  If,
  Gap,
  Surroundings,
  Declaration,
  Function,
  Line
};

struct RewriteRule {
  Anchor On;
  ast_matchers::internal::DynTypedMatcher Shape;
  Rewriter Rewrite;
  bool TakesMacroUses = false;

  /// Also runs the matcher on what a use of a macro expands to. The children of
  /// such a root are the macro's arguments, not the expansion's operands.
  RewriteRule orMacroUse() const { return {On, Shape, Rewrite, true}; }
};
using RewriteRules = std::vector<RewriteRule>;

/// Each expression that starts on the line, or whose operator is on it.
RewriteRule onExpression(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each statement that starts on it, but for blocks, labels and a lone `;`.
RewriteRule onStatement(const StatementMatcher &Shape, Rewriter Rewrite);
RewriteRule onLabel(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each whole condition that overlaps it, be that a macro's use.
RewriteRule onCondition(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each `if` that starts on it, or has a branch that opens or ends on it.
RewriteRule onIf(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each place next to it where a statement could be added. The root is the
/// block, or the `if` or loop whose one statement has no braces yet.
RewriteRule onGap(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each statement and expression of its function, for a mistake that shows on
/// another line than its own.
RewriteRule onSurroundings(const StatementMatcher &Shape, Rewriter Rewrite);
/// Each variable, parameter and field of the project that it declares or uses.
RewriteRule onDeclaration(const DeclarationMatcher &Shape, Rewriter Rewrite);
/// The function whose head or first statement is on it.
RewriteRule onFunction(const DeclarationMatcher &Shape, Rewriter Rewrite);
/// The line itself, for what the AST does not hold, such as a `#define`.
RewriteRule onLine(Rewriter Rewrite);

class FixPattern {
public:
  virtual ~FixPattern() = default;

  virtual PatternInfo info() const = 0;
  virtual RewriteRules rules() const = 0;
};

/// Only for `REGISTER_FIX_PATTERN`, before any candidate is made.
bool registerPattern(std::unique_ptr<FixPattern> Pattern);

} // namespace repair::fix

#define REGISTER_FIX_PATTERN(Class)                                            \
  [[maybe_unused]] static const bool Registered##Class =                       \
      ::repair::fix::registerPattern(std::make_unique<Class>())
