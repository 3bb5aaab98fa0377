#include "generate/donors/Fragment.h"

#include "clang/Lex/Preprocessor.h"

namespace repair::fix {

static bool isLocal(const ValueDecl &Declared) {
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  return Variable ? Variable->isLocalVarDeclOrParm()
                  : isa<BindingDecl>(Declared);
}

void Fragment::noteName(const ValueDecl &Declared, SourceLocation Loc) {
  if (!isLocal(Declared)) {
    if (Declared.getIdentifier() && !llvm::is_contained(Named, &Declared))
      Named.push_back(&Declared);
    return;
  }
  const Node &Source = source();
  const std::optional<unsigned> Where =
      Source.File->offset(Declared.getLocation());
  if (Where && Source.Outer.contains({*Where, *Where}))
    return;
  auto *Known = llvm::find_if(Free, [&](const FreeVariable &Name) {
    return Name.Declared == &Declared;
  });
  if (Known == Free.end()) {
    Known = &Free.emplace_back(FreeVariable{&Declared});
    for (const Node *Part : Source.subtree())
      if (Part->referent() == &Declared) {
        Known->Uses.push_back(Part);
        Known->Changed |= Part->Use == Role::Target;
      }
  }
  if (!Source.token(Loc))
    Known->Uses.clear();
}

void Fragment::note(const Stmt &Syntax) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Syntax)) {
    noteName(*Name->getDecl(), Name->getLocation());
    NamesTypes |= Name->hasExplicitTemplateArgs();
  } else if (const auto *Member = dyn_cast<MemberExpr>(&Syntax)) {
    noteName(*Member->getMemberDecl(), Member->getMemberLoc());
    NamesTypes |= Member->hasExplicitTemplateArgs();
  } else if (const auto *Self = dyn_cast<CXXThisExpr>(&Syntax)) {
    This = Self->getType()->getPointeeCXXRecordDecl();
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(&Syntax)) {
    Writes |= Binary->isAssignmentOp();
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Syntax)) {
    Writes |= Unary->isIncrementDecrementOp();
  } else if (const auto *Called = dyn_cast<CallExpr>(&Syntax)) {
    const FunctionDecl *Callee = Called->getDirectCallee();
    const bool Changes = !Callee || !isQuery(*Callee);
    (isa<CXXOperatorCallExpr>(Called) ? Writes : Calls) |= Changes;
  }
  Writes |= isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, CoroutineSuspendExpr>(
      Syntax);
  NamesTypes |=
      isa<ExplicitCastExpr, CXXTemporaryObjectExpr, UnaryExprOrTypeTraitExpr,
          CXXNewExpr, CXXScalarValueInitExpr, SubstNonTypeTemplateParmExpr>(
          Syntax);
  Returns |= isa<ReturnStmt, CoreturnStmt>(Syntax);
  Breaks |= isa<BreakStmt>(Syntax);
  Continues |= isa<ContinueStmt>(Syntax);
  Bound |= isa<GotoStmt, DeclStmt, CoroutineSuspendExpr>(Syntax) ||
           (isa<Expr>(Syntax) && cast<Expr>(Syntax).isInstantiationDependent());
  Unique |=
      isa<LabelStmt, SwitchCase, LambdaExpr, RecoveryExpr, PackExpansionExpr>(
          Syntax);
}

Fragment::Fragment(const Node &Source, Preprocessor &Defined)
    : Places{&Source} {
  SmallVector<const Stmt *, 32> Pending = {Source.Syntax};
  while (!Pending.empty())
    if (const Stmt *Part = Pending.pop_back_val()) {
      note(*Part);
      llvm::append_range(Pending, Part->children());
    }
  if (Source.isLoop())
    Breaks = Continues = false;
  // An instance does not show that `Trait<T>::value` names a parameter.
  const FunctionDecl *Function = Source.Owner->function();
  Bound |=
      Function && Function->isTemplateInstantiation() &&
      (Source.text().contains(">::") || Source.text().contains("sizeof..."));
  Unique |= !Source.File->isMovable(Source.Outer);
  for (const Node *Part : Source.subtree())
    if (!Part->Macro.empty())
      Macros.push_back(Defined.getIdentifierInfo(Part->Macro));
}

} // namespace repair::fix
