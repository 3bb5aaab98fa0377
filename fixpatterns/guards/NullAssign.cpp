#include "generate/donors/Values.h"
#include "guards/Assumption.h"

namespace repair::fix {
namespace {

class NullAssign : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "null-assign",
            .TBarId = "FP2.3",
            .Summary = "Gives it another value if it is null.",
            .Before = "print(name);",
            .After = "if (!name)\n  name = fallback;\nprint(name);",
            .Limit = 16};
  }

  RewriteRules rules() const override {
    return {onExpression(expr(usedPointer(), anyOf(declRefExpr(), memberExpr()),
                              unless(hasType(isConstQualified()))),
                         fallBack)};
  }

  static void fallBack(const Match &M, Proposals &Out) {
    const Node &Pointer = M.root();
    const auto Taken = Assumption::notNull(M);
    if (!Taken || !Taken->Pointer || !M.Line.allows(Taken->Place))
      return;
    Donors Others =
        substitutes(M.Line.scope(Taken->Place), Pointer,
                    {Origin::Variable, Origin::Member, Origin::Expression}, 6);
    if (isText(Pointer.type()) && pointeeOf(Pointer.type()).isConstQualified())
      Others.push_back({{"\"\""}, "null-assign.empty-string"});
    for (const Donor &Other : Others)
      if (!StringRef(Other.Text).contains(Pointer.text()))
        Out.guard(Taken->Place, Taken->Fails,
                  Other.derive({M.Style.assign(Pointer.code(), Other)}));
  }
};

REGISTER_FIX_PATTERN(NullAssign);

} // namespace
} // namespace repair::fix
