#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class UnwrapIf : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "unwrap-if",
            .Summary = "Runs a branch without its test.",
            .Before = "if (n > 1)\n  total += n;",
            .After = "total += n;"};
  }

  RewriteRules rules() const override {
    return {onStatement(
        ifStmt(hasCondition(expr().bind("test")), hasThen(stmt().bind("then")),
               unless(hasInitStatement(stmt())), unless(isTopmost())),
        unwrap)};
  }

  static void unwrap(const Match &M, Proposals &Out) {
    const Node &If = M.root(), &Then = M.node("then");
    const size_t Count = Then.statements().size();
    if (Count > 0 && (If.Parent->isBlock() || Count == 1) &&
        M.File.isMovable(If.Outer))
      Out.add({replaceStatements(M.File, If.Outer, contentsOf(Then))},
              concat("this should run whether or not ",
                     quote(M.node("test").text())),
              Then.leaves() ? "unwrap-if.always-leaves"
                            : when(If.elseBranch(), "unwrap-if.drops-else"),
              {.Deletes = true, .Constant = true});
  }
};

REGISTER_FIX_PATTERN(UnwrapIf);

} // namespace
} // namespace repair::fix
