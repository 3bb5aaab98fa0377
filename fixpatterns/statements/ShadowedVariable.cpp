#include "statements/Removable.h"

namespace repair::fix {
namespace {

class ShadowedVariable : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "shadowed-variable",
            .Summary = "Assigns a variable that a declaration was hiding.",
            .Before = "int size = n;",
            .After = "size = n;"};
  }

  RewriteRules rules() const override {
    return {onStatement(declStmt(hasSingleDecl(
                            varDecl(hasInitializer(expr())).bind("variable"))),
                        assignOuter)};
  }

  static void assignOuter(const Match &M, Proposals &Out) {
    const auto &Variable = *M.get<VarDecl>("variable");
    const std::optional<Span> Name = M.root().token(Variable.getLocation());
    const auto CanBeSet = [&](const Donor &Outer) {
      return Outer.Text == nameOf(Variable) && Outer.Assignable;
    };
    if (Name && M.File.text(M.File.tokenAt(Name->End)) == "=" &&
        shadows(M.scope(), Variable) &&
        llvm::any_of(M.scope().terms(), CanBeSet))
      Out.add({M.File.remove({M.root().Bytes.Begin, Name->Begin})},
              concat(quote(Variable.getName()),
                     " is declared again; the outer one should be assigned"));
  }
};

REGISTER_FIX_PATTERN(ShadowedVariable);

} // namespace
} // namespace repair::fix
