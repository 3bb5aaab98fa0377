#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReplaceExpression : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-expression",
            .Summary = "Replaces an element, a call or a computation "
                       "with another value in scope.",
            .Before = "best = a[0];",
            .After = "best = value;",
            .Limit = 120};
  }

  RewriteRules rules() const override {
    // Names, conditions, results and arguments have their own patterns.
    const auto Taken = stmt(
        anyOf(returnStmt(), callExpr(unless(writtenAs([](const Node &Parent) {
                return !Parent.Op.empty();
              })))));
    const auto Computed =
        expr(isValue(), unless(anyOf(isConstant(), writtenAs(&Node::referent),
                                     hasRole(Role::Condition), isAssignment(),
                                     writtenAs(&Node::isComparison),
                                     writtenAs(&Node::isLogical),
                                     hasWrittenParent(Taken))));
    return {onExpression(Computed, useTerm).orMacroUse(),
            onExpression(
                expr(Computed, hasRole(Role::Value),
                     hasWrittenParent(stmt(anyOf(isAssignment(), declStmt())))),
                useConstant)
                .orMacroUse()};
  }

  static Facts sizeOf(const Node &Old) {
    return measure("replace-expression.nodes", Old.subtree().size());
  }

  static void useTerm(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    Out.replaceEach(
        Old,
        substitutes(M.scope(), Old,
                    {Origin::Variable, Origin::Member, Origin::Expression}, 30),
        {"replace-expression.term", sizeOf(Old)});
  }

  static void useConstant(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    const StringRef Target =
        Old.Parent->isBinary() ? Old.Parent->left().subject() : "";
    Out.replaceEach(Old, constantsOf(M.scope(), Old.type(), Target, 4),
                    {"replace-expression.constant", sizeOf(Old)});
  }
};

REGISTER_FIX_PATTERN(ReplaceExpression);

} // namespace
} // namespace repair::fix
