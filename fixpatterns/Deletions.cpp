// Code that should not be there, or should be somewhere else.
#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {

static bool isLastReturn(const Node &Statement) {
  return Statement.is<ReturnStmt>() && !Statement.Children.empty() &&
         !Statement.next() && Statement.Parent && !Statement.Parent->Parent;
}

/// Whether the declaration's variables hide others of the same names.
static bool onlyShadows(const Site &At, const Node &Declaration) {
  return llvm::all_of(
      cast<DeclStmt>(Declaration.Syntax)->decls(), [&](const Decl *Next) {
        return isa<VarDecl>(Next) &&
               llvm::any_of(
                   At.scope(Declaration).terms(), [&](const Donor &Term) {
                     return Term.Text == nameOf(*cast<VarDecl>(Next)) &&
                            isSameType(Term.Type,
                                       cast<VarDecl>(Next)->getType());
                   });
      });
}

static void deleteStatement(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Statements) {
    const bool Declares = isa<DeclStmt>(Old->Syntax);
    if (isLastReturn(*Old) || (Declares && !onlyShadows(At, *Old)) ||
        Old->Macro.contains_insensitive("assert"))
      continue;
    const double Size = Old->text().count('\n');
    Out.add({removeStatement(*Old)},
            concat(quote(At.In.excerpt(Old->Outer)), " should go"),
            1 / (1 + Size / 4),
            {.Deletes = true, .DropsExit = holdsExit(*Old)});
  }
  for (const Node *If : At.Ifs)
    if (const Node *Else = If->elseBranch(); Else && Else->isBlock())
      Out.add({removeStatement(*Else)}, "the 'else' branch should go", 0.2,
              {.Deletes = true, .DropsExit = holdsExit(*Else)});
}
REGISTER_FIX_PATTERN(deleteStatement, .Name = "delete-statement",
                     .TBarId = "FP15.1", .Share = 3.5,
                     .Summary = "Removes a statement.",
                     .Before = "count++;\nreset();", .After = "reset();");

static void dropShadowing(const Site &At, Proposals &Out) {
  for (const Node *Old : At.Statements) {
    const auto *Declaration = Old->as<DeclStmt>();
    if (!Declaration || !Declaration->isSingleDecl() || !onlyShadows(At, *Old))
      continue;
    const auto *Variable = cast<VarDecl>(Declaration->getSingleDecl());
    const std::optional<Span> Name = Old->token(Variable->getLocation());
    if (Name && At.In.text(At.In.tokenAt(Name->End)) == "=")
      Out.add({At.In.remove({Old->Bytes.Begin, Name->Begin})},
              concat(quote(Variable->getName()),
                     " is declared again; the outer one should be assigned"),
              1);
  }
}
REGISTER_FIX_PATTERN(
    dropShadowing, .Name = "shadowed-variable", .Share = 15,
    .Summary = "Assigns a variable that a declaration was hiding.",
    .Before = "int size = n;", .After = "size = n;");

/// Whether callers still compile without the function: another takes its place.
static bool hasStandIn(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  if (Constructor)
    return Constructor->isCopyOrMoveConstructor();
  if (Method &&
      (isa<CXXDestructorDecl>(Method) || Method->isCopyAssignmentOperator() ||
       Method->isMoveAssignmentOperator()))
    return true;
  if (Method && Method->size_overridden_methods() > 0)
    return !(*Method->begin_overridden_methods())->isPureVirtual();
  return Function.getLangOpts().CPlusPlus && Function.getIdentifier() &&
         (Function.getTemplateSpecializationKind() ==
              TSK_ExplicitSpecialization ||
          llvm::any_of(Function.getDeclContext()->getRedeclContext()->lookup(
                           Function.getDeclName()),
                       [&](const NamedDecl *Next) {
                         const FunctionDecl *Other = Next->getAsFunction();
                         return Other &&
                                !declaresSameEntity(Other, &Function) &&
                                !Function.isTemplateInstantiation() &&
                                Other->getNumParams() ==
                                    Function.getNumParams();
                       }));
}

static void deleteFunction(const Site &At, Proposals &Out) {
  for (const Body *Code : At.Entered) {
    const FunctionDecl &Function = *Code->function();
    if (!hasStandIn(Function))
      continue;
    Edits Removals = {removeWithLines(At.In, Code->Bytes)};
    for (const FunctionDecl *Other : Function.redecls()) {
      const Document *In = At.Index.documentOf(Other->getLocation());
      const auto Bytes = In ? In->span(Other->getSourceRange()) : std::nullopt;
      if (Other != &Function && Bytes)
        Removals.push_back(
            removeWithLines(*In, {Bytes->Begin, In->tokenAt(Bytes->End).End}));
    }
    Out.add(std::move(Removals),
            concat("this ", quote(Function.getNameAsString()),
                   " should go; the one that it hides is right"),
            1, {.Deletes = true});
  }
}
REGISTER_FIX_PATTERN(deleteFunction, .Name = "delete-function",
                     .TBarId = "FP15.2", .Share = 0.15,
                     .Summary = "Removes an override, an overload or a special "
                                "member, so that the one it hides is used.",
                     .Before = "struct Square : Shape {\n  int sides() const "
                               "override { return 3; }\n};",
                     .After = "struct Square : Shape {\n};");

/// Gaps inside a statement: at both ends of each of its blocks.
static void addInnerGaps(const Node &Outer, double Weight,
                         std::vector<Gap> &To) {
  for (const Node *Part : Outer.Children) {
    if (Part->Use != Role::Statement || Part->statements().empty() ||
        Outer.is<SwitchStmt>())
      continue;
    for (std::optional<Gap> Place : {Gap::before(*Part->statements().front()),
                                     Gap::after(*Part->statements().back())})
      if (Place) {
        Place->Weight = Weight;
        To.push_back(*Place);
      }
  }
}

/// Where a statement might belong: past its neighbours, in them, or out of its
/// block.
static std::vector<Gap> destinationsOf(const Node &Moved) {
  std::vector<Gap> Found;
  const auto Add = [&](std::optional<Gap> Place, double Weight) {
    if (Place)
      Found.push_back({Place->Within, Place->Previous, Place->Next, Weight});
  };
  const Node *Up = Moved.previous(), *Down = Moved.next();
  for (double Weight : {1.0, 0.4, 0.2, 0.12, 0.08, 0.05}) {
    if (Up && !Up->isLabel()) {
      Add(Gap::before(*Up), Weight);
      addInnerGaps(*Up, 0.4 * Weight * Weight, Found);
      Up = Up->previous();
    }
    if (Down && !Down->isLabel()) {
      Add(Gap::after(*Down), Weight);
      addInnerGaps(*Down, 0.4 * Weight * Weight, Found);
      Down = Down->next();
    }
  }
  double Weight = 0.8;
  for (const Node *Outer = Moved.Parent;
       Outer && Weight > 0.1 && !Outer->is<LambdaExpr>(); Outer = Outer->Parent)
    if (!Outer->isBlock() && Gap::before(*Outer)) {
      Add(Gap::before(*Outer), Weight * (Moved.previous() ? 0.4 : 1));
      Add(Gap::after(*Outer), Weight * (Moved.next() ? 0.4 : 1));
      Weight *= 0.25;
    }
  return Found;
}

static void moveStatement(const Site &At, Proposals &Out) {
  for (const Node *Moved : At.Statements) {
    const Fragment &Piece = At.Index.fragmentOf(*Moved);
    if (Piece.Unique || isLastReturn(*Moved) || !Moved->Parent ||
        !Moved->Parent->isBlock())
      continue;
    const bool Declares = isa<DeclStmt>(Moved->Syntax);
    for (const Gap &Place : destinationsOf(*Moved)) {
      // A declaration must still come before, and enclose, all its uses.
      const auto Serves = [&](const Node &Use) {
        return !Use.referent() ||
               !llvm::is_contained(cast<DeclStmt>(Moved->Syntax)->decls(),
                                   Use.referent()) ||
               (Place.offset() <= Use.Bytes.Begin &&
                Place.Within->Bytes.contains(Use.Bytes));
      };
      if (!jumpsFit(Piece, Place) || !At.allows(Place) ||
          (Moved->leaves() && Place.Next) ||
          (Declares && !llvm::all_of(Moved->Owner->Nodes, Serves)) ||
          !At.scope(Place).accepts(*Moved))
        continue;
      Edits Changes = insertAt(Place, At.In.excerpt(Moved->Outer), At.Form);
      Changes.push_back(removeStatement(*Moved));
      const Node *Beside = Place.Previous ? Place.Previous : Place.Next;
      Out.add(std::move(Changes),
              concat(quote(At.In.excerpt(Moved->Outer)), " belongs ",
                     Place.Previous ? "after " : "before ",
                     quote(Beside->text())),
              0.3 * Place.Weight *
                  (Declares && Place.Within == Moved->Parent ? 0.3 : 1));
    }
  }
}
REGISTER_FIX_PATTERN(
    moveStatement, .Name = "move-statement", .TBarId = "FP14", .Share = 2.5,
    .Limit = 24,
    .Summary =
        "Moves a statement past its neighbours, or into or out of a block.",
    .Before = "n++;\nitems[n] = x;", .After = "items[n] = x;\nn++;");

} // namespace repair::fix
