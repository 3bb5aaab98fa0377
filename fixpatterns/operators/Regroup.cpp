#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class Regroup : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "regroup",
            .TBarId = "FP11.2",
            .Summary = "Moves, adds or removes parentheses.",
            .Before = "low + high / 2",
            .After = "(low + high) / 2"};
  }

  RewriteRules rules() const override {
    return {
        onExpression(
            binaryOperation(unless(isAssignmentOperator()),
                            hasLHS(ignoringParenImpCasts(unaryOperator(
                                hasOperatorName("!"),
                                hasUnaryOperand(expr().bind("negated")))))),
            negateWhole),
        onExpression(binaryOperator(), reassociate),
        // `n = read() != 0`
        onExpression(binaryOperation(hasOperatorName("="),
                                     hasRole(Role::Condition),
                                     hasRHS(writtenAs(&Node::isComparison))),
                     assignFirst),
        // `a / b * c` rounds too early.
        onExpression(binaryOperator(hasOperatorName("*"),
                                    hasLHS(ignoringParenImpCasts(
                                        binaryOperator(hasOperatorName("/"))))),
                     multiplyFirst)};
  }

  static void negateWhole(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    if (Old.left().Op == "!")
      Out.replace(Old,
                  {negated(M.Style.binary(M.node("negated").code(), Old.Op,
                                          Old.right().code()))},
                  when(Old.isLogical(), "regroup.negates-both-clauses"));
  }

  static bool canRegroup(const Node &Outer, const Node &Inner) {
    const auto Plain = [](const Node &Operation) {
      return Operation.isBinary() && Operation.is<BinaryOperator>() &&
             Operation.Op != "," && !Operation.isAssignment() &&
             (Operation.isLogical() || Operation.isComparison() ||
              isNumber(Operation.type()));
    };
    const bool Associates = Outer.Op == Inner.Op && Outer.Op != "-" &&
                            Outer.Op != "/" && Outer.Op != "%";
    return Plain(Outer) && Plain(Inner) && !Associates &&
           Outer.isLogical() == Inner.isLogical() &&
           (!Outer.isComparison() || Inner.Binds < Prec::Additive) &&
           (Outer.isLogical() || sortOf(Inner.left().type()) != Sort::Pointer);
  }

  /// `(a + b) * c` for `a + b * c`.
  static Code boundLeft(const CodeStyle &Style, const Node &Old) {
    const Node &Right = Old.right();
    return Style.binary(
        Style.binary(Old.left().code(), Old.Op, Right.left().code()), Right.Op,
        Right.right().code());
  }

  static void reassociate(const Match &M, Proposals &Out) {
    const Node &Old = M.root(), &Left = Old.left(), &Right = Old.right();
    if (canRegroup(Old, Left))
      Out.replace(Old,
                  {M.Style.binary(Left.left().code(), Left.Op,
                                  M.Style.binary(Left.right().code(), Old.Op,
                                                 Right.code()))},
                  "regroup.binds-right");
    if (canRegroup(Old, Right))
      Out.replace(Old, {boundLeft(M.Style, Old)},
                  Right.isComparison() ? "regroup.compares-last"
                                       : "regroup.binds-left");
  }

  static void assignFirst(const Match &M, Proposals &Out) {
    Out.replace(M.root(), {boundLeft(M.Style, M.root())},
                "regroup.compares-last");
  }

  static void multiplyFirst(const Match &M, Proposals &Out) {
    const Node &Product = M.root(), &Quotient = Product.left();
    if (Quotient.isBinary())
      Out.replace(Product,
                  {M.Style.binary(M.Style.binary(Quotient.left().code(), "*",
                                                 Product.right().code()),
                                  "/", Quotient.right().code())},
                  "regroup.divides-last");
  }
};

REGISTER_FIX_PATTERN(Regroup);

} // namespace
} // namespace repair::fix
