// Code that repeats when it should not, or leaves the wrong way.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"

namespace repair::fix {

static void ifOrWhile(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Statements) {
    const Span Keyword = At.In.tokenAt(Old->Bytes.Begin);
    const auto *If = Old->as<IfStmt>();
    if (If && !If->getElse() && !If->getInit() && !If->isConstexpr() &&
        Old->thenBranch() && !Old->thenBranch()->leaves()) {
      // A loop whose body leaves its condition alone never ends.
      const bool Advances =
          Old->condition() &&
          llvm::any_of(Old->condition()->subtree(), [&](const Node *Part) {
            return Part->isVariable() &&
                   Old->thenBranch()->text().contains(Part->text());
          });
      Out.replace(At.In, Keyword, {{"while"}, Advances ? 1.0 : 0});
    }
    if (Old->is<WhileStmt>() && Old->right().Use == Role::Statement)
      if (const Fragment &Body = At.Index.fragmentOf(Old->right());
          !Body.Breaks && !Body.Continues)
        Out.replace(At.In, Keyword, {{"if"}, 0.5});
  }
}
REGISTER_FIX_PATTERN(
    ifOrWhile, .Name = "if-or-while", .Share = 1.2,
    .Summary = "Repeats what ran once, or the other way round.",
    .Before = "if (*s == ' ')\n  s++;", .After = "while (*s == ' ')\n  s++;");

static void wrapInLoop(const Site &At, Proposals &Out) {
  for (const Node *Step : At.Statements) {
    const std::optional<Gap> Place = Gap::before(*Step);
    if (!Place || !isa<Expr>(Step->Syntax) || Step->leaves() ||
        Step->Children.empty())
      continue;
    const std::optional<Call> Called = callOf(*Step);
    const Node *Changed = Called ? Called->Object : &Step->left();
    const bool Advances =
        Called || Step->Op != "=" ||
        (Changed && Step->right().text().contains(Changed->text()));
    if (!Changed || !Advances)
      continue;
    Donors Conditions;
    for (const Donor &Clause :
         clausesAbout(At.scope(*Place), {Step}, Sense::Proceed))
      if (StringRef(Clause.Text).contains(Changed->text()))
        Conditions.push_back(Clause);
    for (const Donor &Condition : ranked(std::move(Conditions), 24))
      Out.add(
          wrap(*Step, *Step, At.Form.header("while", Condition.Text), At.Form),
          concat("this should be repeated while ", quote(Condition.Text)),
          Condition.Weight);
  }
}
REGISTER_FIX_PATTERN(
    wrapInLoop, .Name = "wrap-in-loop", .Share = 0.3, .Limit = 24,
    .Summary =
        "Repeats a statement while a condition on what it changes holds.",
    .Before = "node = node->next;",
    .After = "while (node->next)\n  node = node->next;");

static void straySemicolon(const Site &At, Proposals &Out) {
  for (const Node *Head : At.Statements)
    if ((Head->is<IfStmt>() || Head->isLoop()) && !Head->is<DoStmt>() &&
        !Head->Children.empty() && Head->right().is<NullStmt>() && Head->next())
      Out.add({At.In.remove(Head->right().Bytes)},
              "the ';' ends the statement too early", 1);
}
REGISTER_FIX_PATTERN(
    straySemicolon, .Name = "stray-semicolon", .Share = 25,
    .Summary = "Removes a `;` that is the whole body of an `if` or a loop.",
    .Before = "if (n < 0);\n  n = 0;", .After = "if (n < 0)\n  n = 0;");

static void replaceJump(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Statements) {
    const std::optional<Gap> Place = Gap::before(*Old);
    if (!Place || !Old->leaves() || Old->is<IfStmt>() ||
        (!Old->next() && !Place->Within->Parent))
      continue;
    const bool Loops = Old->is<BreakStmt, ContinueStmt>();
    for (const Donor &Exit : top(exitsAt(At.scope(*Place), *Place), 12)) {
      const bool Simple = Exit.Text == "break;" || Exit.Text == "continue;";
      // Another value to return has its own pattern.
      if (Exit.Text == At.In.text(Old->Outer) ||
          StringRef(Exit.Text).contains('\n') ||
          (Old->is<ReturnStmt>() && StringRef(Exit.Text).starts_with("return")))
        continue;
      Out.add({At.In.replace(Old->Outer, Exit.Text)},
              concat(quote(At.In.text(Old->Outer)), " should be ",
                     quote(Exit.Text)),
              Exit.Weight * (Simple ? 3 : 1), {.DropsExit = !Loops && Simple});
    }
  }
}
REGISTER_FIX_PATTERN(replaceJump, .Name = "replace-jump", .Share = 2.5,
                     .Limit = 16,
                     .Summary = "Leaves in another way: `break`, `continue`, "
                                "`return`, `goto` or `throw`.",
                     .Before = "if (a[i] < 0)\n  break;",
                     .After = "if (a[i] < 0)\n  continue;");

} // namespace repair::fix
