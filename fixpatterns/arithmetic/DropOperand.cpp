#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class DropOperand : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "drop-operand",
            .Summary = "Removes an operand, or a sign.",
            .Before = "total += price * count;",
            .After = "total += price;"};
  }

  RewriteRules rules() const override {
    return {onExpression(expr(anyOf(unaryOperator(hasAnyOperatorName("-", "~")),
                                    cxxOperatorCallExpr(
                                        hasAnyOverloadedOperatorName("-", "~"),
                                        argumentCountIs(1))),
                              unless(isLiteral())),
                         dropSign),
            onExpression(
                binaryOperation(hasAnyOperatorName("+", "-", "*", "/", "%", "&",
                                                   "|", "^", "<<", ">>", ","),
                                hasRHS(expr())),
                dropSide)};
  }

  static void dropSign(const Match &M, Proposals &Out) {
    Out.replace(M.root(), {M.root().left().code(), "drop-operand.sign"});
  }

  /// Of `"a" + s + "b"`, two literals cannot be left.
  static bool needsObject(const Node &Old) {
    return sortOf(Old.type()) == Sort::Class && Old.Parent &&
           (Old.Use == Role::Object ||
            (Old.Parent->isBinary() &&
             llvm::none_of(Old.Parent->Children, [&](const Node *Side) {
               return Side != &Old && sortOf(Side->type()) == Sort::Class;
             })));
  }

  static void dropSide(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    for (const Node *Kept : Old.Children) {
      const bool KeepsLeft = Kept == &Old.left();
      const Node &Dropped = KeepsLeft ? Old.right() : Old.left();
      const bool Fits =
          Old.Op == "," || (Old.isValue() ? fit(Kept->type(), Old.type()) > 0
                                          : KeepsLeft && Kept->isBinary());
      const char *Side = KeepsLeft ? "drop-operand.right" : "drop-operand.left";
      if (Fits && Dropped.text() != "1" &&
          (!needsObject(Old) || sortOf(Kept->type()) == Sort::Class))
        Out.add(
            {Old.replaceBare(Kept->code())},
            concat("the operand ", quote(Dropped.text()), " should be removed"),
            Kept->isLiteral() ? "drop-operand.leaves-a-literal" : Side,
            {.Deletes = true});
    }
  }
};

REGISTER_FIX_PATTERN(DropOperand);

} // namespace
} // namespace repair::fix
