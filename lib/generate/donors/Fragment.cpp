#include "generate/donors/Fragment.h"

#include "ast/TypeFit.h"
#include "clang/AST/DeclTemplate.h"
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
  Bound |=
      isa<GotoStmt, DeclStmt, CoroutineSuspendExpr, SizeOfPackExpr>(Syntax) ||
      (isa<Expr>(Syntax) && cast<Expr>(Syntax).isInstantiationDependent());
  Unique |=
      isa<LabelStmt, SwitchCase, LambdaExpr, RecoveryExpr, PackExpansionExpr>(
          Syntax);
}

static bool writesName(const Node &Source, const NamedDecl *Declared) {
  return llvm::any_of(Source.File->tokensIn(Source.Bytes), [&](Span Token) {
    return Source.File->text(Token) == nameOf(*Declared);
  });
}

/// An instance has the argument in its place, so only the text shows it.
static bool namesTemplateParameter(const Node &Source) {
  const FunctionDecl *Function = Source.Owner->function();
  for (const DeclContext *Outer =
           Function ? Function->getTemplateInstantiationPattern() : nullptr;
       Outer; Outer = Outer->getParent())
    if (const TemplateParameterList *Parameters =
            cast<Decl>(Outer)->getDescribedTemplateParams();
        Parameters &&
        llvm::any_of(*Parameters,
                     std::bind_front(writesName, std::cref(Source))))
      return true;
  return false;
}

static bool namesTypeOf(const Node &Source, const DeclStmt &Statement) {
  return llvm::any_of(Statement.decls(), [&](const Decl *Declared) {
    const auto *Enum = dyn_cast<EnumDecl>(Declared);
    return (isa<TypeDecl>(Declared) &&
            writesName(Source, cast<TypeDecl>(Declared))) ||
           (Enum &&
            llvm::any_of(Enum->enumerators(),
                         std::bind_front(writesName, std::cref(Source))));
  });
}

/// The last such declaration in the innermost block has the narrowest scope.
void Fragment::noteLocalTypes() {
  for (const Node *Inner = &source(); Inner->Parent && !Confined;
       Inner = Inner->Parent)
    for (const Node *Before : Inner->Parent->Children)
      if (const auto *Declaration = Before->as<DeclStmt>();
          Declaration && Before->Outer.End <= Inner->Bytes.Begin &&
          namesTypeOf(source(), *Declaration))
        Confined = Span{Before->Outer.End, Inner->Parent->Bytes.End};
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
  Bound |= namesTemplateParameter(Source);
  noteLocalTypes();
  Unique |= !Source.File->isMovable(Source.Outer);
  for (const Node *Part : Source.subtree())
    if (!Part->Macro.empty())
      Macros.push_back(Defined.getIdentifierInfo(Part->Macro));
}

} // namespace repair::fix
