#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class CastCheck : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "cast-check",
            .TBarId = "FP1",
            .Summary = "Checks a downcast, `std::get` or `any_cast` "
                       "before the statements that depend on it.",
            .Before = "area += static_cast<Circle *>(shape)->radius;",
            .After = "if (dynamic_cast<Circle *>(shape))\n  area += "
                     "static_cast<Circle *>(shape)->radius;",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    const auto OfOneObject = [](const StatementMatcher &Object) {
      return callExpr(
          argumentCountIs(1),
          hasArgument(0, expr(hasSort(Sort::Class), Object).bind("object")));
    };
    const auto Variant = expr(hasType(hasUnqualifiedDesugaredType(
        recordType(hasDeclaration(namedDecl(hasName("variant")))))));
    return {
        onExpression(
            explicitCastExpr(anyOf(hasCastKind(CK_BaseToDerived),
                                   allOf(hasCastKind(CK_Dynamic),
                                         unless(hasRole(Role::Condition))))),
            checkDowncast),
        onExpression(expr(isCallOf("get"), OfOneObject(Variant)), checkContent),
        onExpression(expr(isCallOf("any_cast"), OfOneObject(expr())),
                     checkContent)};
  }

  static void check(const Match &M, const Code &Succeeds, Proposals &Out) {
    if (const auto Taken =
            Assumption::about(M, M.root().right(), Succeeds, negated(Succeeds)))
      Taken->check(M, Out);
  }

  static void checkDowncast(const Match &M, Proposals &Out) {
    if (M.root().Children.empty() || !M.File.Lang.RTTI)
      return;
    const auto &Cast = *M.root().as<ExplicitCastExpr>();
    const QualType From = M.root().left().type(), To = Cast.getTypeAsWritten();
    const CXXRecordDecl *Base = From->isPointerType()
                                    ? From->getPointeeCXXRecordDecl()
                                    : From->getAsCXXRecordDecl();
    const std::optional<Span> Type =
        M.File.span(Cast.getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
    if (!Base || !Base->hasDefinition() || !Base->isPolymorphic() || !Type)
      return;
    const StringRef Class = M.File.text(*Type).rtrim("&* ");
    const bool Const =
        To->getPointeeType().isConstQualified() && !Class.contains("const");
    const Code Source = M.root().left().code();
    check(M,
          {concat("dynamic_cast<", Const ? "const " : "", Class, " *>(",
                  To->isReferenceType() ? "&" + Source.in(Prec::Unary)
                                        : Source.Text,
                  ")")},
          Out);
  }

  static void checkContent(const Match &M, Proposals &Out) {
    const Call Called = *callOf(M.root());
    const Node &Object = M.node("object");
    const StringRef Qualifier =
        M.File.text({M.root().Bytes.Begin, Called.Name.Begin});
    const StringRef Type = M.File.text({Called.Name.End, Object.Outer.Begin})
                               .rsplit('>')
                               .first.rtrim("& ");
    check(M,
          {concat(Qualifier, Called.name() == "get" ? "get_if" : "any_cast",
                  Type, ">(&", Object.code().in(Prec::Unary), ")")},
          Out);
  }
};

REGISTER_FIX_PATTERN(CastCheck);

} // namespace
} // namespace repair::fix
