#include "operators/Swap.h"

namespace repair::fix {
namespace {

class LogicalOperator : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "logical-operator",
            .TBarId = "FP11.1",
            .Summary = "Swaps `&&` and `||`, at one place or along a chain.",
            .Before = "if (i < 0 && i >= n)",
            .After = "if (i < 0 || i >= n)"};
  }

  RewriteRules rules() const override {
    const auto Chain = [](StringRef Op) {
      const auto Link = binaryOperation(hasOperatorName(Op.str()));
      return expr(
          binaryOperation(hasOperatorName(Op.str()),
                          hasLHS(expr(Link, unless(isParenthesized())))),
          anyOf(isParenthesized(), unless(hasWrittenParent(Link))));
    };
    return {
        onExpression(binaryOperation(hasAnyOperatorName("&&", "||"),
                                     unless(writtenAs(testsRange))),
                     swapOperator),
        onExpression(expr(anyOf(Chain("&&"), Chain("||"))), swapAlongChain)};
  }

  /// Whether it tests that a value is within two constants, or outside them.
  /// With the other operator it would always, or never, hold.
  static bool testsRange(const Node &Join) {
    const Node *Above = &Join.left(), *Below = &Join.right();
    if (!Above->isComparison() || !Below->isComparison())
      return false;
    if (Above->Op.starts_with("<"))
      std::swap(Above, Below);
    if (!Above->Op.starts_with(">") || !Below->Op.starts_with("<") ||
        Above->left().text() != Below->left().text())
      return false;
    const auto ValueOf = [&](const Node &Test) {
      const auto *Bound = dyn_cast<Expr>(Test.right().Syntax);
      return Bound && !Bound->isValueDependent()
                 ? Bound->getIntegerConstantExpr(
                       Join.Owner->Declared->getASTContext())
                 : std::nullopt;
    };
    const auto Low = ValueOf(*Above), High = ValueOf(*Below);
    return Low && High &&
           (llvm::APSInt::compareValues(*Low, *High) < 0) == (Join.Op == "&&");
  }

  static void swapAlongChain(const Match &M, Proposals &Out) {
    const Node &Chain = M.root();
    const std::string Other = Chain.Op == "&&" ? "||" : "&&";
    const std::string Message =
        concat(quote(Chain.Op), " should be ", quote(Other));
    Edits All;
    for (const Node *Link = &Chain;; Link = &Link->left()) {
      All.push_back(M.File.replace(Link->OpBytes, Other));
      const Node &Inner = Link->left();
      if (Inner.Op != Chain.Op || Inner.isParenthesized())
        break;
      // `a || b || c` for `a || (b && c)`.
      Out.add({All.back(), M.File.insert(Inner.right().Outer.Begin, "("),
               M.File.insert(Link->Bytes.End, ")")},
              Message, "logical-operator.binds-right");
    }
    Out.add(std::move(All), "each " + Message, "logical-operator.whole-chain");
  }
};

REGISTER_FIX_PATTERN(LogicalOperator);

} // namespace
} // namespace repair::fix
