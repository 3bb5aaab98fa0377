#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class SizeofOperand : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "sizeof-operand",
            .Summary = "Measures the object rather than a pointer to "
                       "it, and counts bytes rather than elements.",
            .Before = "memset(p, 0, sizeof(p));",
            .After = "memset(p, 0, sizeof(*p));",
            .Limit = 12};
  }

  RewriteRules rules() const override {
    return {
        onExpression(unaryExprOrTypeTraitExpr(ofKind(UETT_SizeOf)).bind("size"),
                     measureOther),
        onExpression(callExpr(callee(functionDecl(matchesName("::mem[a-z]*$"))),
                              argumentCountIs(3),
                              hasArgument(0, expr().bind("target")),
                              hasArgument(2, expr().bind("count"))),
                     countBytes)};
  }

  static bool hasSize(QualType Type) {
    return !Type.isNull() && !Type->isIncompleteType();
  }

  static void measureOther(const Match &M, Proposals &Out) {
    const Node &Size = M.root();
    const auto Offer = [&](StringRef Operand, const Facts &Why) {
      Out.replace(Size, {{concat("sizeof(", Operand, ")"), Prec::Unary}, Why});
    };
    const QualType Has =
        M.get<UnaryExprOrTypeTraitExpr>("size")->getTypeOfArgument();
    if (!Size.Children.empty() && hasSize(elementOf(Has)))
      Offer("*" + Size.left().code().in(Prec::Unary),
            when(!Has->isPointerType(), "sizeof-operand.own-element"));
    // What the statement allocates, copies or clears says what should be
    // measured.
    for (const Node *Other : Size.statement().subtree()) {
      const QualType Element = Other->isVariable() || Other->is<MemberExpr>()
                                   ? elementOf(Other->type())
                                   : QualType();
      if (!hasSize(Element) || Size.Bytes.contains(Other->Bytes) ||
          sortOf(Other->type()) == Sort::Class)
        continue;
      if (Other->type()->isArrayType() && !isSameType(Other->type(), Has))
        Offer(Other->code().Text, "sizeof-operand.other-array");
      if (!isSameType(Element, Has))
        Offer("*" + Other->code().in(Prec::Unary),
              "sizeof-operand.other-element");
    }
    for (const DeclaratorDecl *Declared : M.Line.Declarations)
      if (const QualType Element = pointeeOf(Declared->getType());
          hasSize(Element) && !isSameType(Element, Has))
        Offer(concat("*", Declared->getName()),
              "sizeof-operand.declared-element");
  }

  static void countBytes(const Match &M, Proposals &Out) {
    const Node &Target = M.node("target"), &Count = M.node("count");
    if (const QualType Element = elementOf(Target.type());
        hasSize(Element) && !Element->isCharType() &&
        !M.root().text().contains("sizeof"))
      Out.replace(
          Count,
          {M.Style.binary(
              Count.code(), "*",
              {concat("sizeof(*", Target.code().in(Prec::Unary), ")")})});
  }
};

REGISTER_FIX_PATTERN(SizeofOperand);

} // namespace
} // namespace repair::fix
