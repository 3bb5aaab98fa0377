#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class AddCase : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-case",
            .Summary = "Adds a `case` label beside another.",
            .Before = "case ' ':",
            .After = "case '\\t':\ncase ' ':",
            .Limit = 80};
  }

  RewriteRules rules() const override {
    return {onLabel(caseStmt(), addBesideRoot),
            // A failing test runs the `switch` or its `default`, not the case
            // that it needs.
            onStatement(switchStmt(has(compoundStmt().bind("cases"))),
                        addBesideAll),
            onStatement(stmt(writtenAs(followsDefault),
                             hasWrittenParent(compoundStmt().bind("cases"))),
                        addBesideAll)
                .orMacroUse()};
  }

  static bool followsDefault(const Node &Statement) {
    return Statement.previous() && Statement.previous()->is<DefaultStmt>();
  }

  static void addBesideRoot(const Match &M, Proposals &Out) {
    addBeside(M, M.root(), Out);
  }

  static void addBesideAll(const Match &M, Proposals &Out) {
    for (const Node *Label : M.node("cases").statements())
      if (Label->is<CaseStmt>())
        addBeside(M, *Label, Out);
  }

  static void addBeside(const Match &M, const Node &Label, Proposals &Out) {
    if (Label.Children.size() != 1 || !Label.next() ||
        Label.next()->is<CaseStmt>())
      return;
    const Scope &Here = M.Line.scope(Label);
    const unsigned Begin = Label.Bytes.Begin;
    const std::string Break =
        M.File.startsLine(Begin)
            ? concat(M.File.LineEnd, M.File.indentAt(Begin))
            : " ";
    const Donors Literals = otherLiterals(Here, Label.left(), 16);
    for (const Donor &Other :
         Literals.empty() ? otherConstants(Here, Label.left(), 16) : Literals)
      if (const std::string Text = concat("case ", Other.Text, ":");
          !hasCase(*Label.Parent, Other.Text))
        Out.add({M.File.insert(Begin, Text + Break)},
                concat(quote(Text), " is missing; it goes with ",
                       quote(Label.text())),
                Other.Why, {.TestLiteral = Other.FromTest});
  }
};

REGISTER_FIX_PATTERN(AddCase);

} // namespace
} // namespace repair::fix
