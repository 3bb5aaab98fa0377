#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class VariableToExpression : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "variable-to-expression",
            .TBarId = "FP13.2",
            .Summary = "Replaces a variable with a field, a getter, "
                       "an element, another expression or a constant.",
            .Before = "sum += i;",
            .After = "sum += a[i];",
            .Limit = 180};
  }

  RewriteRules rules() const override {
    const auto Stored = valueDecl(anyOf(varDecl(), bindingDecl(), fieldDecl()));
    const auto Name = expr(
        isValue(), anyOf(declRefExpr(to(Stored)), memberExpr(member(Stored))));
    // A constant would be an odd operand of these.
    const auto Odd = stmt(anyOf(writtenAs(&Node::isUnary),
                                binaryOperation(hasAnyOperatorName("/", "%"))));
    const auto IsKept =
        hasWrittenParent(stmt(anyOf(isAssignment(), returnStmt())));
    return {onExpression(Name, useExpression),
            onExpression(
                expr(Name, hasRole(Role::Value),
                     unless(anyOf(hasSort(Sort::Class), hasWrittenParent(Odd))),
                     anyOf(unless(hasSort(Sort::Pointer)), IsKept)),
                useConstant)};
  }

  static void useExpression(const Match &M, Proposals &Out) {
    Out.replaceEach(M.root(),
                    substitutes(M.scope(), M.root(),
                                {Origin::Member, Origin::Expression}, 30),
                    "variable-to-expression.expression");
  }

  static void useConstant(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    for (const Donor &New :
         constantsOf(M.scope(), Old.type(), Old.subject(), 5))
      Out.replace(Old, New, "variable-to-expression.constant",
                  {.Constant = Old.Parent && Old.Parent->isComparison()});
  }
};

REGISTER_FIX_PATTERN(VariableToExpression);

} // namespace
} // namespace repair::fix
