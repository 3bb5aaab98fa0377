#include "generate/donors/Values.h"
#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class RangeCheck : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "range-check",
            .TBarId = "FP3",
            .Summary = "Checks an index against its bounds, a container for an "
                       "element, or a divisor for zero.",
            .Before = "stack.pop();",
            .After = "if (!stack.empty())\n  stack.pop();",
            .Limit = 60};
  }

  RewriteRules rules() const override {
    const auto Element = [](const StatementMatcher &Index) {
      const auto Container = expr().bind("container");
      return expr(anyOf(arraySubscriptExpr(hasLHS(Container), hasRHS(Index)),
                        cxxOperatorCallExpr(
                            hasOverloadedOperatorName("[]"), argumentCountIs(2),
                            hasArgument(0, Container), hasArgument(1, Index))));
    };
    const auto NeedsElement = cxxMethodDecl(hasAnyName(
        "front", "back", "top", "pop", "pop_back", "pop_front", "peek"));
    return {
        onExpression(Element(expr(hasSort(Sort::Integer), unless(isConstant()))
                                 .bind("index")),
                     checkIndex),
        onExpression(Element(isConstant()), checkNotEmpty),
        onExpression(cxxMemberCallExpr(
                         callee(NeedsElement),
                         onImplicitObjectArgument(expr().bind("container"))),
                     checkNotEmpty),
        onExpression(
            binaryOperation(
                hasAnyOperatorName("/", "%", "/=", "%="),
                hasRHS(
                    expr(isNumeric(), unless(isConstant())).bind("divisor"))),
            checkDivisor)};
  }

  static void check(const Match &M, const Node &Part, Code Holds, Code Fails,
                    const Facts &Why, Proposals &Out) {
    if (const auto Taken =
            Assumption::about(M, Part, std::move(Holds), std::move(Fails), Why))
      Taken->check(M, Out);
  }

  /// What may be the number of elements.
  static Donors lengthsOf(const Match &M, const Node &Container) {
    if (methodOf(Container.type(), "size"))
      return {{{Container.code().in(Prec::Postfix) + ".size()"}}};
    Donors Found;
    for (const Donor &Term :
         termsOf(M.Line.scope(Container), M.Index.Context.IntTy, 20)) {
      const auto Says = [&](StringRef Word) {
        return Term.Subject.contains_insensitive(Word);
      };
      const bool IsNamedSo = Term.Subject == "n" || Says("size") ||
                             Says("len") || Says("count") || Says("cap");
      if (Term.From != Origin::Expression)
        Found.push_back(
            Term.with(when(IsNamedSo, "range-check.named-like-a-length")));
    }
    if (const ConstantArrayType *Array =
            M.Index.Context.getAsConstantArrayType(Container.type()))
      Found.push_back({{std::to_string(Array->getZExtSize())}});
    return ranked(std::move(Found), 3);
  }

  static void checkIndex(const Match &M, Proposals &Out) {
    const CodeStyle &Style = M.Style;
    const Node &Container = M.node("container"), &Index = M.node("index");
    if (methodOf(Container.type(), "key_comp"))
      return;
    const Code Value = Index.code();
    const bool Signed = !isUnsigned(Index.type());
    const Code Low = Style.binary(Value, ">=", {"0"}),
               Under = Style.binary(Value, "<", {"0"});
    if (Index.isBinary() && Index.Op == "-" && Index.right().text() == "1")
      check(M, Index, Style.binary(Index.left().code(), ">", {"0"}),
            Style.binary(Index.left().code(), "==", {"0"}),
            "range-check.before-the-first", Out);
    else if (Signed)
      check(M, Index, Low, Under, "range-check.negative", Out);
    for (const Donor &Length : lengthsOf(M, Container)) {
      if (Length.Text == Value.Text)
        continue;
      const Code High = Style.binary(Value, "<", Length),
                 Over = Style.binary(Value, ">=", Length);
      check(M, Index, High, Over, {"range-check.past-the-end", Length.Why},
            Out);
      if (Signed)
        check(M, Index, Style.binary(Low, "&&", High),
              Style.binary(Under, "||", Over),
              {"range-check.either-end", Length.Why}, Out);
    }
  }

  static void checkNotEmpty(const Match &M, Proposals &Out) {
    const Node &Container = M.node("container");
    const Code Empty = {Container.code().in(Prec::Postfix) + ".empty()"};
    if (methodOf(Container.type(), "empty"))
      check(M, Container, negated(Empty), Empty, {}, Out);
  }

  static void checkDivisor(const Match &M, Proposals &Out) {
    const Node &Divisor = M.node("divisor");
    check(M, Divisor, M.Style.binary(Divisor.code(), "!=", {"0"}),
          M.Style.binary(Divisor.code(), "==", {"0"}), "range-check.divisor",
          Out);
  }
};

REGISTER_FIX_PATTERN(RangeCheck);

} // namespace
} // namespace repair::fix
