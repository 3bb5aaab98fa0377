#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReturnValue : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "return-value",
            .TBarId = "FP12",
            .Summary = "Returns another value.",
            .Before = "return true;",
            .After = "return a == b;",
            .Limit = 240};
  }

  RewriteRules rules() const override {
    return {onStatement(stmt(anyOf(returnStmt(), coreturnStmt())), replace)};
  }

  static Donors resultsFor(const Match &M, const Node &Old, QualType Type) {
    const Scope &Here = M.Line.scope(Old);
    Donors Found = Type->isReferenceType()
                       ? termsOf(Here, Type, 30)
                       : valuesOf(Here, Type, Old.subject(), 40);
    if (const std::optional<Code> Nothing = defaultOf(Here, Type))
      Found.push_back({*Nothing, "return-value.nothing"});
    if (sortOf(Type) == Sort::Bool && Old.isConstant())
      for (const Donor &Test :
           top(clausesAbout(Here, {M.root().previous()}, Sense::Proceed), 200))
        if (M.Style.IsCxx ? Test.Text != Test.Protects
                          : Test.Binds != Prec::Postfix)
          Found.push_back(Test);
    return ranked(std::move(Found), 240);
  }

  static void replace(const Match &M, Proposals &Out) {
    if (M.root().Children.size() != 1)
      return;
    const Node &Old = M.root().left();
    const Scope &Here = M.Line.scope(Old);
    const QualType Type =
        Here.returnType().isNull() ? Old.type() : Here.returnType();
    const bool IsDefault = Old.text() == "{}";
    const std::optional<Code> Same =
        IsDefault ? defaultOf(Here, Type) : std::nullopt;
    for (const Donor &New : resultsFor(M, Old, Type)) {
      const bool Dangles =
          Type->isReferenceType() &&
          (New.From == Origin::Expression || Here.hasLocal(New.Text) ||
           (!New.Assignable && !Type->getPointeeType().isConstQualified()));
      if (New.Text != Old.text() && !(Same && New.Text == Same->Text) &&
          !Dangles && sortOf(New.Type) != Sort::Array)
        Out.add(
            {Old.replace(New)},
            concat("it should return ", quote(New.Text), ", not ",
                   quote(Old.text())),
            New.Why,
            {.Constant = New.isConstant() && !Old.isConstant() && !IsDefault});
    }
  }
};

REGISTER_FIX_PATTERN(ReturnValue);

} // namespace
} // namespace repair::fix
