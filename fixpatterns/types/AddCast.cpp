#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class AddCast : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-cast",
            .Summary = "Converts an operand first: to the type of the result, "
                       "of the other operand, or to unsigned.",
            .Before = "uint32_t word = bytes[3] << 24;",
            .After = "uint32_t word = (uint32_t)bytes[3] << 24;",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onExpression(
        binaryOperator(hasAnyOperatorName("<<", ">>", "*", "/", "%", "+", "-",
                                          "<", "<=", ">", ">="),
                       unless(isFixed())),
        convertOperands)};
  }

  /// The type that the whole computation is converted to.
  static QualType destinationOf(const Node &Operation) {
    const Node *Top = &Operation;
    while (Top->Parent && Top->Parent->isBinary() &&
           !Top->Parent->isAssignment() && !Top->Parent->isComparison() &&
           !Top->Parent->isLogical())
      Top = Top->Parent;
    return Top->Parent && Top->Parent->isAssignment()
               ? Top->Parent->left().type()
               : Top->wanted();
  }

  static void convertOperands(const Match &M, Proposals &Out) {
    const Node &Operation = M.root();
    if (!Operation.isBinary())
      return;
    convert(M, Operation.left(), Operation.right(), Out);
    if (Operation.Binds != Prec::Shift)
      convert(M, Operation.right(), Operation.left(), Out);
  }

  static void convert(const Match &M, const Node &Operand, const Node &Other,
                      Proposals &Out) {
    const Node &Operation = M.root();
    const ASTContext &Context = M.Index.Context;
    const QualType Own = Operand.type();
    if (!isNumber(Own) || sortOf(Own) == Sort::Real ||
        Operand.is<ExplicitCastExpr>() ||
        (Operand.isConstant() && Operation.Op != "<<"))
      return;
    const auto Offer = [&](QualType Type, const char *Why) {
      if (sortOf(Type) != Sort::Integer || isSameType(Type, Own) ||
          Context.getTypeSize(Type) < Context.getTypeSize(Context.IntTy))
        return;
      const bool TakesSuffix = Operand.is<IntegerLiteral>() &&
                               llvm::all_of(Operand.text(), llvm::isDigit) &&
                               isSameType(Type, Context.UnsignedIntTy);
      std::string Name =
          Type.getNonReferenceType().getUnqualifiedType().getAsString(
              Context.getPrintingPolicy());
      if (Name == "unsigned int")
        Name = "unsigned";
      const Code New = TakesSuffix ? Code{concat(Operand.text(), "U")}
                                   : M.Style.cast(Name, Operand.code());
      Out.add({Operand.replaceBare(New)},
              concat(quote(Operand.text()), " should be ", quote(New.Text)),
              Why);
    };
    if (!Operation.isComparison())
      Offer(destinationOf(Operation), "add-cast.to-what-is-wanted");
    if (Operation.Binds == Prec::Shift)
      Offer(Context.UnsignedIntTy, "add-cast.to-unsigned");
    // The compiler converts the signed or the narrower one by itself.
    else if (!Other.isConstant() && isUnsigned(Own) &&
             !isUnsigned(Other.type()))
      Offer(Other.type(), "add-cast.to-the-other-operand");
  }
};

REGISTER_FIX_PATTERN(AddCast);

} // namespace
} // namespace repair::fix
