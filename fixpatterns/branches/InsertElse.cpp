#include "branches/IfChains.h"

namespace repair::fix {
namespace {

class InsertElse : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-else",
            .Summary = "Runs a statement only if the `if` before it did not.",
            .Before = "if (n > 9)\n  n = 0;\nif (n == 0)\n  n = 1;",
            .After = "if (n > 9)\n  n = 0;\nelse if (n == 0)\n  n = 1;"};
  }

  RewriteRules rules() const override {
    return {onStatement(ifStmt(writtenAs(goesOn)), takeNext),
            onStatement(writtenAs([](const Node &Second) {
                          return Second.previous() &&
                                 goesOn(*Second.previous());
                        }),
                        takeThis)
                .orMacroUse()};
  }

  static bool goesOn(const Node &If) {
    return If.is<IfStmt>() && isOpenEnded(If) && !If.thenBranch()->leaves();
  }

  static void takeNext(const Match &M, Proposals &Out) {
    if (const Node *Second = M.root().next())
      putUnderElse(M, *Second, Out);
  }

  static void takeThis(const Match &M, Proposals &Out) {
    putUnderElse(M, M.root(), Out);
  }

  static void putUnderElse(const Match &M, const Node &Second, Proposals &Out) {
    if (Second.is<IfStmt>())
      Out.add({M.File.insert(Second.Outer.Begin, "else ")},
              "an 'else' is missing");
    else if (!Second.isLabel() &&
             !isa<DeclStmt, NullStmt, ReturnStmt>(Second.Syntax))
      Out.add(wrap(Second, Second, "else", M.Style), "an 'else' is missing",
              "insert-else.before-no-if");
  }
};

REGISTER_FIX_PATTERN(InsertElse);

} // namespace
} // namespace repair::fix
