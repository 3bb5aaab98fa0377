#include "statements/Removable.h"

namespace repair::fix {
namespace {

class DeleteStatement : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "delete-statement",
            .TBarId = "FP15.1",
            .Summary = "Removes a statement.",
            .Before = "count++;\nreset();",
            .After = "reset();"};
  }

  RewriteRules rules() const override {
    return {
        onStatement(stmt(unless(anyOf(declStmt(), writtenAs(isLastReturn)))),
                    remove)
            .orMacroUse(),
        onStatement(declStmt().bind("declaration"), removeShadow).orMacroUse(),
        onIf(ifStmt(hasElse(compoundStmt(unless(isMacroUse())).bind("else"))),
             removeElse)};
  }

  static void remove(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    if (!Old.isAssertion())
      Out.add({removeStatement(Old)},
              concat(quote(M.File.excerpt(Old.Outer)), " should be removed"),
              measure("delete-statement.further-lines", Old.text().count('\n')),
              {.Deletes = true, .DropsExit = holdsExit(Old)});
  }

  static void removeShadow(const Match &M, Proposals &Out) {
    if (llvm::all_of(M.get<DeclStmt>("declaration")->decls(),
                     [&](const Decl *Declared) {
                       return shadows(M.scope(), *Declared);
                     }))
      remove(M, Out);
  }

  static void removeElse(const Match &M, Proposals &Out) {
    const Node &Else = M.node("else");
    Out.add({removeStatement(Else)}, "the 'else' branch should be removed",
            "delete-statement.else",
            {.Deletes = true, .DropsExit = holdsExit(Else)});
  }
};

REGISTER_FIX_PATTERN(DeleteStatement);

} // namespace
} // namespace repair::fix
