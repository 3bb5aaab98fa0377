#include "branches/IfChains.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class CopyBranch : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "copy-branch",
            .Summary =
                "Adds an `else if` like its neighbour, with one part of the "
                "test and one of the body changed.",
            .Before = "if (c == Up)\n  y++;",
            .After = "if (c == Up)\n  y++;\nelse if (c == Down)\n  y--;",
            .Limit = 50};
  }

  RewriteRules rules() const override {
    return {onStatement(
        ifStmt(hasCondition(expr().bind("test")), hasThen(stmt().bind("then")),
               anyOf(hasElse(stmt().bind("else")), writtenAs(takesElse))),
        copy)};
  }

  static void copy(const Match &M, Proposals &Out) {
    const Node &If = M.root(), &Then = M.node("then");
    if (Then.statements().size() != 1 || Then.Bytes.size() > 160 ||
        !M.scope().accepts(*Then.statements()[0]))
      return;
    const Facts Why = when(!M.find("else") && &firstOfChain(If) == &If,
                           "copy-branch.starts-a-chain");
    const StringRef Joint =
        Then.isBlock() && !M.Style.ElseOnOwnLine ? " " : "\n";
    const Donors Bodies = variations(M.scope(), *Then.statements()[0], 8);
    for (const Donor &Condition : variations(M.scope(), M.node("test"), 10))
      for (const Donor &Body : Bodies) {
        const std::string Branch =
            M.Style.block(M.Style.header("else if", Condition.Text), Body.Text,
                          Then.isBlock());
        Out.add({M.File.insert(Then.Outer.End,
                               indented(concat(Joint, Branch),
                                        M.File.indentAt(If.Bytes.Begin),
                                        M.File.LineEnd))},
                concat("the case ", quote(Condition.Text),
                       " is not handled; it needs ", quote(Body.Text)),
                {Condition.Why, Body.Why, Why},
                {.TestLiteral = Condition.FromTest || Body.FromTest});
      }
  }
};

REGISTER_FIX_PATTERN(CopyBranch);

} // namespace
} // namespace repair::fix
