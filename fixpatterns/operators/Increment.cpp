#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class Increment : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "increment",
            .Summary =
                "Swaps `++` and `--`, or steps before rather than after.",
            .Before = "return count++;",
            .After = "return ++count;"};
  }

  RewriteRules rules() const override {
    const auto BuiltIn = unaryOperator(hasAnyOperatorName("++", "--"));
    const auto Step = expr(
        anyOf(BuiltIn,
              cxxOperatorCallExpr(hasAnyOverloadedOperatorName("++", "--"))));
    return {onExpression(Step, reverse),
            onExpression(expr(BuiltIn, unless(isValue())), stepTwice),
            onExpression(expr(Step, isValue()), changeValue),
            onExpression(expr(isVariable(), hasSort(Sort::Integer),
                              hasRole(Role::Value),
                              unless(hasType(isConstQualified())),
                              hasWrittenParent(arraySubscriptExpr())),
                         stepIndex)};
  }

  static void reverse(const Match &M, Proposals &Out) {
    Out.replace(M.File, M.root().OpBytes,
                {{M.root().Op == "++" ? "--" : "++"}, "increment.reverses"});
  }

  static void stepTwice(const Match &M, Proposals &Out) {
    const Node &Step = M.root();
    Out.replace(Step, {M.Style.binary(Step.left().code(),
                                      Step.Op == "++" ? "+=" : "-=", {"2"}),
                       "increment.by-two"});
  }

  static void changeValue(const Match &M, Proposals &Out) {
    const Node &Step = M.root();
    const Code Target = Step.left().code();
    const Code Moved = Step.Binds == Prec::Unary
                           ? Code{concat(Target.in(Prec::Postfix), Step.Op)}
                           : Code{concat(Step.Op, Target.Text), Prec::Unary};
    Out.replace(Step, {Moved, "increment.other-side"});
    Out.replace(Step, {Target}, "increment.drops", {.Deletes = true});
  }

  static void stepIndex(const Match &M, Proposals &Out) {
    Out.replace(M.root(), {{concat(M.root().text(), "++")}, "increment.adds"});
  }
};

REGISTER_FIX_PATTERN(Increment);

} // namespace
} // namespace repair::fix
