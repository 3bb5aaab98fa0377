#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReplaceArgument : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-argument",
            .TBarId = "FP10.2",
            .Summary = "Passes another value.",
            .Before = "visit(next, depth + 1);",
            .After = "visit(next, limit);"};
  }

  RewriteRules rules() const override {
    return {onExpression(isCall(), replaceEach).orMacroUse()};
  }

  static void replaceEach(const Match &M, Proposals &Out) {
    const Call Called = *callOf(M.root());
    for (const auto &[Index, Old] : llvm::enumerate(Called.Arguments)) {
      if (!Old->isValue() || isFormat(*Old))
        continue;
      const Scope &Here = M.Line.scope(*Old);
      const StringRef Parameter =
          Called.Callee && Index < Called.Callee->getNumParams()
              ? nameOf(*Called.Callee->getParamDecl(Index))
              : "";
      for (const Donor &New : substitutes(
               Here, *Old,
               {Origin::Variable, Origin::Member, Origin::Expression}, 20))
        Out.replace(*Old, New,
                    measure("replace-argument.like-the-parameter",
                            similarity(New.Subject, Parameter)));
      if (Old->Use == Role::Value && !Old->isConstant() &&
          sortOf(Old->type()) != Sort::Pointer)
        Out.replaceEach(*Old, constantsOf(Here, Old->type(), Parameter, 3),
                        "replace-argument.constant");
    }
  }
};

REGISTER_FIX_PATTERN(ReplaceArgument);

} // namespace
} // namespace repair::fix
