// Statements that are missing.
#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"
#include "generate/donors/Statements.h"
#include "generate/donors/Values.h"

namespace repair::fix {

static void insertCall(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps)
    for (const Donor &Called : callsAt(At.scope(Place), Place))
      Out.insert(Place, Called);
}
REGISTER_FIX_PATTERN(
    insertCall, .Name = "insert-call", .TBarId = "FP4.1", .Share = 2,
    .Limit = 60,
    .Summary =
        "Calls a method of an object at hand, or a function of the project.",
    .Before = "flush(buffer);", .After = "flush(buffer);\nbuffer.clear();");

static void insertAssignment(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps)
    for (const Donor &Assignment : assignmentsAt(At.scope(Place), Place))
      Out.insert(Place, Assignment);
}
REGISTER_FIX_PATTERN(insertAssignment, .Name = "insert-assignment",
                     .Share = 4.5, .Limit = 200,
                     .Summary = "Sets, resets or steps a variable.",
                     .Before = "total += run;",
                     .After = "total += run;\nrun = 0;");

static void copyStatement(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps)
    for (const Donor &Copy : copiesAt(At.scope(Place), Place))
      Out.insert(Place, Copy);
}
REGISTER_FIX_PATTERN(
    copyStatement, .Name = "copy-statement", .Share = 4, .Limit = 160,
    .Summary = "Adds a statement that the project has elsewhere, or a "
               "neighbour with one part changed.",
    .Before = "to.x = from.x;", .After = "to.x = from.x;\nto.y = from.y;");

/// Whether the gap ends a branch or a case, where a jump leaves no dead code.
static bool endsBranch(const Gap &Place) {
  if (Place.Next)
    return Place.Next->is<SwitchCase>() && Place.Previous &&
           !Place.Previous->isLabel();
  const Node *Owner =
      Place.Within->isBlock() ? Place.Within->Parent : Place.Within;
  return Owner && Owner->is<IfStmt, CXXCatchStmt, SwitchCase>();
}

static void insertReturn(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps) {
    const Scope &Here = At.scope(Place);
    const bool FallsOff = !Place.Next && !Place.Within->Parent &&
                          !Here.returnType().isNull() &&
                          !Here.returnType()->isVoidType();
    if (!endsBranch(Place) && !FallsOff)
      continue;
    for (StringRef Keyword : {"return", "throw"})
      for (const Donor &Exit : exitsAt(Here, Place, Keyword))
        Out.insert(Place, Exit, Keyword == "return" ? 2 : 0.4);
  }
}
REGISTER_FIX_PATTERN(insertReturn, .Name = "insert-return", .TBarId = "FP4.2",
                     .Share = 2, .Limit = 24,
                     .Summary = "Leaves the function at the end of a branch, "
                                "or where it has no value to give.",
                     .Before = "if (n < 0) {\n  report();\n}",
                     .After = "if (n < 0) {\n  report();\n  return;\n}");

static void insertJump(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps) {
    if (!endsBranch(Place))
      continue;
    const bool FallsThrough = Place.Next;
    if (isBreakable(*Place.Within))
      Out.insert(Place, {{"break;"}, FallsThrough ? 6.0 : 1});
    if (loopAround(*Place.Within))
      Out.insert(Place, {{"continue;"}, FallsThrough ? 0.3 : 1});
  }
}
REGISTER_FIX_PATTERN(
    insertJump, .Name = "insert-jump", .Share = 4,
    .Summary = "Adds the `break` or `continue` that a case or a branch lacks.",
    .Before = "case 1:\n  n = 10;\ncase 2:",
    .After = "case 1:\n  n = 10;\n  break;\ncase 2:");

/// Offers the likeliest pairs of a condition and an action.
static void addGuards(const Gap &Place, const Donors &Conditions,
                      const Donors &Actions, size_t Limit, double Factor,
                      Proposals &Out) {
  std::vector<std::pair<const Donor *, const Donor *>> Pairs;
  for (const Donor &Action : Actions)
    for (const Donor &Condition : Conditions)
      Pairs.emplace_back(&Condition, &Action);
  const auto WeightOf = [](const auto &Pair) {
    return Pair.first->Weight * Pair.second->Weight;
  };
  llvm::stable_sort(Pairs, [&](const auto &A, const auto &B) {
    return WeightOf(A) > WeightOf(B);
  });
  for (const auto &[Condition, Action] : ArrayRef(Pairs).take_front(Limit))
    Out.guard(Place, *Condition, *Action, Factor);
}

static void insertGuard(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps) {
    const Scope &Here = At.scope(Place);
    // Guards gather at the start of a block, and after other guards and loops.
    const Node *Before = Place.Previous;
    const bool Usual = !Before || Before->is<DeclStmt, IfStmt>() ||
                       Before->isLoop() || !Before->Macro.empty();
    if (!Place.Next && !Place.Within->Parent)
      continue;
    addGuards(Place,
              conditionsAbout(Here, {Place.Next, Before}, Sense::Bail, 180),
              exitsAt(Here, Place), 480,
              (Usual ? 1.6 : 0.9) * (Place.Next ? 1 : 0.5), Out);
  }
}
REGISTER_FIX_PATTERN(
    insertGuard, .Name = "insert-guard", .Share = 7, .Limit = 700,
    .Summary = "Leaves early in a case that the code does not handle, the way "
               "the function leaves elsewhere.",
    .Before = "unlink(node);",
    .After = "if (node == after)\n  return;\nunlink(node);");

/// `if (x > limit) x = limit;`, and the same from below.
static void addClamps(const Site &At, const Gap &Place, Proposals &Out) {
  const Scope &Here = At.scope(Place);
  Donors Targets;
  for (const Donor &Term : top(Here.terms(), 24))
    if (Term.Assignable && !Term.Unset && isNumber(Term.Type) &&
        sortOf(Term.Type) != Sort::Char) {
      const bool JustSet =
          Place.Previous && Place.Previous->text().contains(Term.Text);
      Targets.push_back(Term.scaled(JustSet ? 3 : 1));
    }
  for (const Donor &Target : ranked(std::move(Targets), 5))
    for (const Donor &Bound : valuesOf(Here, Target.Type, Target.Subject, 6))
      for (StringRef Op : {"<", ">"})
        if (Bound.Text != Target.Text &&
            !(Bound.Text == "0" && (Op == ">" || isUnsigned(Target.Type))))
          Out.guard(Place, Target.derive(At.Form.binary(Target, Op, Bound)),
                    Bound.derive({At.Form.assign(Target, Bound)}), 0.3);
}

static void insertConditional(const Site &At, Proposals &Out) {
  for (const Gap &Place : At.Gaps) {
    const Scope &Here = At.scope(Place);
    addClamps(At, Place, Out);
    addGuards(
        Place,
        conditionsAbout(Here, {Place.Next, Place.Previous}, Sense::Bail, 24),
        actionsAt(Here, Place, 16), 60, 1, Out);
  }
}
REGISTER_FIX_PATTERN(
    insertConditional, .Name = "insert-conditional", .Share = 2, .Limit = 120,
    .Summary = "Corrects a value, or does one thing more, in a special case.",
    .Before = "left -= used;",
    .After = "left -= used;\nif (left < 0)\n  left = 0;");

static void wrapInIf(const Site &At, Proposals &Out) {
  for (const Node *First : At.Statements) {
    const std::optional<Gap> Place = Gap::before(*First);
    const Node &Last = lastDependent(*First);
    const bool Final =
        Last.leaves() && !Last.next() && Last.Parent && !Last.Parent->Parent;
    if (!Place || Final || isa<DeclStmt>(Last.Syntax) ||
        First->Macro.contains_insensitive("assert") ||
        (First->is<IfStmt>() && !First->elseBranch()))
      continue;
    // The only statement of a branch is better served by one more clause.
    const Node *Owner =
        Place->Within->isBlock() ? Place->Within->Parent : Place->Within;
    const bool Alone = !First->previous() && !Last.next() && Owner &&
                       Owner->is<IfStmt>() && !Owner->elseBranch();
    const double Weight = (Alone ? 0.3 : 1) * (&Last == First ? 1 : 0.3);
    const Donors Conditions =
        conditionsAbout(At.scope(*Place), {First}, Sense::Proceed, 300);
    for (const Donor &Condition : Conditions)
      Out.wrap(*First, Last, Condition, 0.8 * Weight);
    const Node *Further = &Last;
    for (double Share : {0.12, 0.06, 0.03}) {
      if (!Further->next() || Further->next()->isLabel())
        break;
      Further = &lastDependent(*Further->next());
      if (!Further->leaves() || Further->Parent->Parent)
        for (const Donor &Condition : top(Conditions, 30))
          Out.wrap(*First, *Further, Condition, Share * Weight);
    }
  }
}
REGISTER_FIX_PATTERN(
    wrapInIf, .Name = "wrap-in-if", .TBarId = "FP4.4", .Share = 4.5,
    .Limit = 360,
    .Summary = "Runs one or a few statements only under a condition.",
    .Before = "sum += a[i];", .After = "if (a[i] > 0)\n  sum += a[i];");

static void wrapInTry(const Site &At, Proposals &Out) {
  for (const Node *First : At.Statements) {
    const std::optional<Gap> Place = Gap::before(*First);
    const bool Calls = llvm::any_of(First->subtree(), [](const Node *Part) {
      return Part->is<CallExpr, CXXConstructExpr>();
    });
    if (!At.In.Lang.CXXExceptions || !Place || !Calls ||
        isa<CXXThrowExpr, CXXTryStmt>(First->Syntax) ||
        At.scope(*Place).Frame.Function->isConstexpr())
      continue;
    const Node &Last = lastDependent(*First);
    const StringRef Caught = At.Index.lookup("std::exception").empty()
                                 ? "..."
                                 : "const std::exception &";
    const std::string Header = At.Form.header("catch", Caught);
    const auto Offer = [&](StringRef Handler, double Weight) {
      Out.add(wrap(*First, Last, "try", At.Form, Handler),
              "an exception from here is not handled", Weight,
              {.DropsExit = true});
    };
    if (!Last.leaves())
      Offer(concat(Header, At.Form.openBrace(), "\n}"), 0.3);
    const Donors Exits = exitsAt(At.scope(*Place), *Place);
    for (const Donor &Exit : top(Exits, 5))
      Offer(At.Form.block(Header, Exit.Text, true), Exit.Weight);
  }
}
REGISTER_FIX_PATTERN(
    wrapInTry, .Name = "wrap-in-try", .TBarId = "FP4.3", .Share = 0.2,
    .Limit = 8,
    .Summary = "Catches what a statement throws, and leaves or goes on.",
    .Before = "return parse(text);",
    .After = "try {\n  return parse(text);\n} catch (...) {\n  return 0;\n}");

} // namespace repair::fix
