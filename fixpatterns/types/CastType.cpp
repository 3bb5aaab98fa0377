#include "generate/FixPattern.h"
#include "types/Numbers.h"

namespace repair::fix {
namespace {

class CastType : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "cast-type",
            .TBarId = "FP7.2",
            .Summary = "Casts to another width, sign or kind of number.",
            .Before = "code = (unsigned)c;",
            .After = "code = (unsigned char)c;"};
  }

  RewriteRules rules() const override {
    return {onExpression(explicitCastExpr(isNumeric()).bind("cast"), retype)};
  }

  static void retype(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    const auto Bytes = M.File.span(M.get<ExplicitCastExpr>("cast")
                                       ->getTypeInfoAsWritten()
                                       ->getTypeLoc()
                                       .getSourceRange());
    if (!Bytes || Old.Children.empty())
      return;
    Donors Others =
        otherTypes(M.Index.Context, Old.type(), M.File.text(*Bytes));
    if (sortOf(Old.type()) != Sort::Real &&
        !isSameType(Old.type(), M.Index.Context.UnsignedCharTy))
      Others.push_back({{"unsigned char"},
                        when(sortOf(Old.left().type()) != Sort::Char,
                             "cast-type.number-to-byte")});
    for (const Donor &New : ranked(std::move(Others), 6)) {
      // `unsigned char(x)` is no expression.
      if (Old.is<CXXFunctionalCastExpr>() && StringRef(New.Text).contains(' '))
        Out.replace(Old, New.derive(M.Style.cast(New.Text, Old.left().code())));
      else
        Out.replace(M.File, *Bytes, New);
    }
  }
};

REGISTER_FIX_PATTERN(CastType);

} // namespace
} // namespace repair::fix
