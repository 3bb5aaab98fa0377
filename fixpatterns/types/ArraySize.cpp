#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class ArraySize : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "array-size",
            .Summary = "Makes an array larger.",
            .Before = "char name[8];",
            .After = "char name[9];",
            .Limit = 16};
  }

  RewriteRules rules() const override {
    return {onDeclaration(declaratorDecl(hasType(hasCanonicalType(arrayType())),
                                         unless(parmVarDecl()))
                              .bind("array"),
                          grow)};
  }

  static Prec bindingOf(const Expr &Size) {
    const Expr *Written = Size.IgnoreImplicit();
    if (const auto *Operation = dyn_cast<BinaryOperator>(Written))
      return precedenceOf(Operation->getOpcodeStr());
    return isa<ConditionalOperator>(Written) ? Prec::Conditional
                                             : Prec::Postfix;
  }

  /// A size that only just passes the tests seldom holds all inputs.
  static Donors largerSizes(const CodeStyle &Style, const Code &Old,
                            uint64_t Bytes) {
    constexpr uint64_t MostBytes = 64 << 20;
    uint64_t Size = 0;
    if (StringRef(Old.Text).getAsInteger(0, Size))
      return {{Style.binary(Old, "+", {"1"}), "array-size.computed-plus-one"},
              {Style.binary(Old, "*", {"2"}), "array-size.computed-doubled"}};
    Donors Found = {{{std::to_string(Size + 1)}, "array-size.plus-one"}};
    for (const auto &[Times, Fact] : {std::pair(2U, "array-size.doubled"),
                                      {10U, "array-size.tenfold"},
                                      {100U, "array-size.hundredfold"},
                                      {1000U, "array-size.thousandfold"}})
      if (Bytes * Times <= MostBytes)
        Found.push_back(
            {{std::to_string(Size * Times +
                             (Size % 10 == 0 && Times > 2 ? 5 : 0))},
             Fact});
    return Found;
  }

  static void grow(const Match &M, Proposals &Out) {
    const auto &Array = *M.get<DeclaratorDecl>("array");
    const Document &File = *M.Index.documentOf(Array.getLocation());
    const QualType Type = Array.getType();
    const auto *Variable = dyn_cast<VarDecl>(&Array);
    if (Type->isDependentType() || Type->isIncompleteType() ||
        !Array.getTypeSourceInfo() ||
        (Type.isConstQualified() && Variable && Variable->hasInit()))
      return;
    // A stack holds far less than static storage may.
    const unsigned Scarcity = Variable && Variable->hasGlobalStorage() ? 1 : 12;
    const uint64_t Bytes =
        Type->isConstantSizeType()
            ? M.Index.Context.getTypeSizeInChars(Type).getQuantity() * Scarcity
            : 0;
    for (TypeLoc Loc = Array.getTypeSourceInfo()->getTypeLoc(); Loc;
         Loc = Loc.getNextTypeLoc()) {
      const auto Brackets = Loc.getAs<ArrayTypeLoc>();
      const std::optional<Span> Size = Brackets && Brackets.getSizeExpr()
                                           ? File.span(*Brackets.getSizeExpr())
                                           : std::nullopt;
      if (!Size)
        continue;
      const Code Old = {File.text(*Size).str(),
                        bindingOf(*Brackets.getSizeExpr())};
      for (const Donor &New : largerSizes(M.Style, Old, Bytes))
        Out.add({File.replace(*Size, New.Text)},
                concat(quote(Array.getName()), " is too small; ",
                       quote(Old.Text), " should be ", quote(New.Text)),
                {New.Why,
                 when(!M.Line.declares(Array), "array-size.only-used-here")});
    }
  }
};

REGISTER_FIX_PATTERN(ArraySize);

} // namespace
} // namespace repair::fix
