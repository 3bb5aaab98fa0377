// Branches that are missing, or that hold the wrong statements.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"
#include "generate/donors/Values.h"

#include "llvm/ADT/SetVector.h"

namespace repair::fix {

/// The last `if` of a chain of `else if`.
static const Node &lastOfChain(const Node &If) {
  const Node *Else = If.elseBranch();
  return Else && Else->is<IfStmt>() ? lastOfChain(*Else) : If;
}

static const Node &firstOfChain(const Node &If) {
  return If.Parent && If.Parent->elseBranch() == &If ? firstOfChain(*If.Parent)
                                                     : If;
}

/// Whether an `else` written after it would be its own.
static bool takesElse(const Node &If) {
  const Node *Then = If.thenBranch();
  return Then && !If.as<IfStmt>()->getElse() && !Then->is<IfStmt>() &&
         !Then->isLoop();
}

static void addElse(const Site &At, Proposals &Out) {
  for (const Node *Any : At.Ifs) {
    const Node &If = lastOfChain(*Any);
    const Node &First = firstOfChain(If);
    // After a branch that leaves, a statement needs no `else`, unless it leaves
    // too and would make what follows dead.
    const bool OnlyExits =
        takesElse(If) && If.thenBranch()->leaves() && &First == &If;
    if (!takesElse(If) || (OnlyExits && (!If.next() || If.next()->leaves())))
      continue;
    const Gap Place{First.Parent, nullptr, &First};
    const Scope &Here = At.scope(First);
    Donors Bodies = OnlyExits ? Donors() : actionsAt(Here, Place, 90);
    for (const Donor &Exit : top(exitsAt(Here, Place), 20))
      Bodies.push_back(Exit.scaled(0.9));
    if (const auto Own = If.thenBranch()->statements();
        !OnlyExits && Own.size() == 1 && Here.accepts(*Own[0]) &&
        Own[0]->Bytes.size() < 120)
      llvm::append_range(Bodies, variations(Here, *Own[0], 30));
    for (const Donor &Body : ranked(std::move(Bodies), 120))
      Out.add(
          addBranch(
              If, At.Form.block("else", Body.Text, If.thenBranch()->isBlock()),
              At.Form),
          concat("the other case is not handled; it needs ", quote(Body.Text)),
          Body.Weight, {.TestLiteral = Body.FromTest});
  }
}
REGISTER_FIX_PATTERN(
    addElse, .Name = "add-else", .Share = 3.5, .Limit = 120,
    .Summary =
        "Adds an `else` that fails, advances or resets as other code does.",
    .Before = "if (a[i] == x)\n  run++;",
    .After = "if (a[i] == x)\n  run++;\nelse\n  run = 0;");

static void copyBranch(const Site &At, Proposals &Out) {
  for (const Node *If : At.Ifs) {
    const Node *Test = If->condition(), *Then = If->thenBranch();
    if (!Test || If->line() != At.Line || Then->statements().size() != 1 ||
        Then->Bytes.size() > 160 ||
        !At.scope(*If).accepts(*Then->statements()[0]) ||
        !(takesElse(*If) || If->elseBranch()))
      continue;
    const Scope &Here = At.scope(*If);
    const Donors Bodies = variations(Here, *Then->statements()[0], 8);
    for (const Donor &Condition : variations(Here, *Test, 10))
      for (const Donor &Body : Bodies) {
        const std::string Branch =
            At.Form.block(At.Form.header("else if", Condition.Text), Body.Text,
                          Then->isBlock());
        const StringRef Joint =
            Then->isBlock() && !At.Form.ElseOnOwnLine ? " " : "\n";
        Out.add({At.In.insert(Then->Outer.End,
                              indented(concat(Joint, Branch),
                                       At.In.indentAt(If->Bytes.Begin),
                                       At.In.LineEnd))},
                concat("the case ", quote(Condition.Text),
                       " is not handled; it needs ", quote(Body.Text)),
                Condition.Weight * Body.Weight *
                    (If->elseBranch() || &firstOfChain(*If) != If ? 1 : 0.3),
                {.TestLiteral = Condition.FromTest || Body.FromTest});
      }
  }
}
REGISTER_FIX_PATTERN(
    copyBranch, .Name = "copy-branch", .Share = 0.7, .Limit = 50,
    .Summary = "Adds an `else if` like its neighbour, with one part of the "
               "test and one of the body changed.",
    .Before = "if (c == Up)\n  y++;",
    .After = "if (c == Up)\n  y++;\nelse if (c == Down)\n  y--;");

static void insertElse(const Site &At, Proposals &Out) {
  for (const Node *Statement : At.Statements)
    for (const Node *Second : {Statement, Statement->next()}) {
      const Node *First = Second ? Second->previous() : nullptr;
      if (!First || !First->is<IfStmt>() || !takesElse(lastOfChain(*First)) ||
          First->thenBranch()->leaves() || Second->isLabel() ||
          isa<DeclStmt, NullStmt, ReturnStmt>(Second->Syntax))
        continue;
      Out.add(Second->is<IfStmt>()
                  ? Edits{At.In.insert(Second->Outer.Begin, "else ")}
                  : wrap(*Second, *Second, "else", At.Form),
              "an 'else' is missing", Second->is<IfStmt>() ? 1 : 0.4);
    }
}
REGISTER_FIX_PATTERN(
    insertElse, .Name = "insert-else", .Share = 1.2,
    .Summary = "Runs a statement only if the `if` before it did not.",
    .Before = "if (n > 9)\n  n = 0;\nif (n == 0)\n  n = 1;",
    .After = "if (n > 9)\n  n = 0;\nelse if (n == 0)\n  n = 1;");

static void unwrapElse(const Site &At, Proposals &Out) {
  for (const Node *Any : At.Ifs)
    for (const Node *If : {Any, Any->Parent}) {
      const Node *Else = If ? If->elseBranch() : nullptr;
      if (!Else || (If != Any && Else != Any) || If->thenBranch()->leaves() ||
          !At.In.isMovable(Else->Outer) || !firstOfChain(*If).Parent ||
          !firstOfChain(*If).Parent->isBlock())
        continue;
      const unsigned End =
          At.In.tokenBefore(At.In.tokenBefore(Else->Outer.Begin).Begin).End;
      const Span Keyword = At.In.tokenAt(End);
      const std::string Break =
          At.In.startsLine(Keyword.Begin)
              ? ""
              : concat(At.In.LineEnd, At.In.indentAt(If->Bytes.Begin));
      const unsigned Begin = Break.empty() ? Keyword.Begin : End;
      Out.add(
          {Else->is<IfStmt>()
               ? At.In.replace({Begin, Else->Outer.Begin}, Break)
               : At.In.replace({Begin, Else->Outer.End},
                               Break + indented(contentsOf(*Else),
                                                At.In.indentAt(If->Bytes.Begin),
                                                At.In.LineEnd))},
          "the 'else' branch should run in either case", 1);
    }
}
REGISTER_FIX_PATTERN(unwrapElse, .Name = "unwrap-else", .Share = 1.2,
                     .Summary = "Runs an `else` branch in either case.",
                     .Before = "if (end)\n  *end = at;\nelse\n  last = at;",
                     .After = "if (end)\n  *end = at;\nlast = at;");

static void unwrapIf(const Site &At, Proposals &Out) {
  for (const Node *If : At.Statements) {
    const Node *Then = If->thenBranch();
    if (!Then || !If->condition() || If->as<IfStmt>()->getInit() ||
        !At.In.isMovable(If->Outer) || Then->statements().empty() ||
        !(If->Parent &&
          (If->Parent->isBlock() || Then->statements().size() == 1)))
      continue;
    Out.add({replaceStatements(At.In, If->Outer, contentsOf(*Then))},
            concat("this should run whether or not ",
                   quote(If->condition()->text())),
            Then->leaves()     ? 0.1
            : If->elseBranch() ? 0.3
                               : 1,
            {.Deletes = true, .Constant = true});
  }
}
REGISTER_FIX_PATTERN(unwrapIf, .Name = "unwrap-if", .Share = 1,
                     .Summary = "Runs a branch without its test.",
                     .Before = "if (n > 1)\n  total += n;",
                     .After = "total += n;");

static void extendBody(const Site &At, const Node &Head, Proposals &Out) {
  const Node *Next = Head.next();
  if (!Next || !(Head.is<IfStmt>() || Head.isLoop()) || Head.is<DoStmt>() ||
      Head.Children.empty())
    return;
  const Node &Body =
      Head.is<IfStmt>() ? lastOfChain(Head).right() : Head.right();
  const std::optional<Gap> Place = Gap::after(Body);
  if (Body.isBlock() || !Place || Next->isLabel() ||
      isa<DeclStmt, NullStmt>(Next->Syntax) || !At.In.isMovable(Next->Outer))
    return;
  const bool Misleads = Next->line() == Body.line() ||
                        At.In.indentAt(Next->Bytes.Begin).size() >
                            At.In.indentAt(Head.Bytes.Begin).size();
  if (Next->is<ReturnStmt>() && !Next->next() && !Misleads)
    return;
  Edits Changes = insertAt(*Place, At.In.excerpt(Next->Outer), At.Form);
  Changes.push_back(removeStatement(*Next));
  Out.add(std::move(Changes),
          concat("braces are missing; ", quote(Next->text()),
                 " belongs to the statement before it"),
          Misleads ? 1 : 0.03);
}

static void takeIntoBody(const Site &At, Proposals &Out) {
  llvm::SmallSetVector<const Node *, 4> Heads;
  for (const Node *Statement : At.Statements)
    for (const Node *Head :
         {Statement, Statement->previous(), Statement->Parent})
      if (Head && Heads.insert(Head))
        extendBody(At, *Head, Out);
}
REGISTER_FIX_PATTERN(
    takeIntoBody, .Name = "add-braces", .Share = 15,
    .Summary = "Takes the next statement into a body that has no braces.",
    .Before = "if (n < 0)\n  n = -n;\n  sign = -1;",
    .After = "if (n < 0) {\n  n = -n;\n  sign = -1;\n}");

} // namespace repair::fix
