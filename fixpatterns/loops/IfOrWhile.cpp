#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class IfOrWhile : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "if-or-while",
            .Summary = "Repeats what ran once, or the other way round.",
            .Before = "if (*s == ' ')\n  s++;",
            .After = "while (*s == ' ')\n  s++;"};
  }

  RewriteRules rules() const override {
    return {onStatement(
                ifStmt(hasCondition(expr().bind("test")),
                       hasThen(stmt(unless(leaves())).bind("body")),
                       unless(anyOf(hasElse(stmt()), hasInitStatement(stmt()),
                                    isConstexpr()))),
                repeat),
            onStatement(
                whileStmt(hasBody(stmt(hasRole(Role::Statement)).bind("body"))),
                runOnce)};
  }

  static void repeat(const Match &M, Proposals &Out) {
    // A loop whose body leaves its condition alone never ends.
    const StringRef Body = M.node("body").text();
    if (llvm::any_of(M.node("test").subtree(), [&](const Node *Part) {
          return Part->isVariable() && Body.contains(Part->text());
        }))
      Out.replace(M.File, M.File.tokenAt(M.root().Bytes.Begin), {{"while"}});
  }

  static void runOnce(const Match &M, Proposals &Out) {
    if (const Fragment &Body = M.Index.fragmentOf(M.node("body"));
        !Body.Breaks && !Body.Continues)
      Out.replace(M.File, M.File.tokenAt(M.root().Bytes.Begin),
                  {{"if"}, "if-or-while.runs-once"});
  }
};

REGISTER_FIX_PATTERN(IfOrWhile);

} // namespace
} // namespace repair::fix
