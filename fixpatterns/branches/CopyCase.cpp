#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class CopyCase : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "copy-case",
            .Summary = "Adds a `case` like another, with its label and one "
                       "part of its body changed.",
            .Before = "case Up: y++; break;",
            .After = "case Down: y--; break;\ncase Up: y++; break;",
            .Limit = 120};
  }

  RewriteRules rules() const override {
    // A failing test runs the `switch`, not the case that it needs.
    return {
        onLabel(caseStmt(), copyRoot),
        onStatement(switchStmt(has(compoundStmt().bind("cases"))), copyAll)};
  }

  static void copyRoot(const Match &M, Proposals &Out) {
    copy(M, M.root(), Out);
  }

  static void copyAll(const Match &M, Proposals &Out) {
    constexpr size_t MostModels = 12;
    size_t Count = 0;
    for (const Node *Label : M.node("cases").statements())
      if (Label->is<CaseStmt>() && Count++ < MostModels)
        copy(M, *Label, Out);
  }

  /// The model has one statement, and perhaps a `break`.
  static void copy(const Match &M, const Node &Label, Proposals &Out) {
    const Node *Action = Label.next(), *Before = Label.previous();
    if (Label.Children.size() != 1 || !Action ||
        (Before && !Before->leaves()) ||
        !(isa<Expr>(Action->Syntax) || Action->is<ReturnStmt>()))
      return;
    const Node *Last = Action->leaves() ? Action : Action->next();
    const Scope &Here = M.Line.scope(*Action);
    if (!Last || !Last->leaves() || !Here.accepts(*Action))
      return;
    const std::string Indent = M.File.indentAt(Label.Bytes.Begin).str();
    const Donors Literals = otherLiterals(Here, Label.left(), 8);
    const Donors Bodies = variations(Here, *Action, 10);
    for (const Donor &Value :
         Literals.empty() ? otherConstants(Here, Label.left(), 12) : Literals) {
      if (hasCase(*Label.Parent, Value.Text))
        continue;
      for (const Donor &Body : Bodies) {
        const Edits Changes = {Label.left().replace(Value),
                               M.File.replace(Action->Outer, Body.Text)};
        const std::string Copy =
            applyEdits(M.File.text({Label.Bytes.Begin, Last->Outer.End}),
                       Changes, Label.Bytes.Begin);
        Out.add({M.File.insert(Label.Bytes.Begin,
                               concat(Copy, M.File.LineEnd, Indent))},
                concat("the case ", quote(Value.Text),
                       " is not handled; it needs ", quote(Body.Text)),
                {"copy-case.with-another-body", Value.Why, Body.Why},
                {.TestLiteral = Value.FromTest || Body.FromTest});
      }
    }
  }
};

REGISTER_FIX_PATTERN(CopyCase);

} // namespace
} // namespace repair::fix
