#include "generate/donors/Scope.h"

#include "ast/Tree.h"

namespace repair::fix {

/// What a statement declares for those of its parts that lie at the offset.
static std::vector<const Decl *> declaredBy(const Node &Around,
                                            unsigned Offset) {
  std::vector<const Decl *> Found;
  const auto AddEarlier = [&](const Stmt *Syntax) {
    if (const auto *Declarations = dyn_cast<DeclStmt>(Syntax))
      for (const Decl *Declared : Declarations->decls())
        if (const auto End = Around.File->offset(Declared->getEndLoc());
            End && Around.File->tokenAt(*End).End < Offset)
          Found.push_back(Declared);
  };
  AddEarlier(Around.Syntax);
  for (const Node *Part : Around.Children)
    if (Part->Bytes.End <= Offset)
      AddEarlier(Part->Syntax);
  if (const auto *Range = Around.as<CXXForRangeStmt>())
    if (const Node *Source = Around.child(Range->getRangeInit());
        Source && Source->Outer.End < Offset)
      Found.push_back(Range->getLoopVariable());
  if (const auto *Handler = Around.as<CXXCatchStmt>())
    if (Handler->getExceptionDecl())
      Found.push_back(Handler->getExceptionDecl());
  return Found;
}

/// Nothing if the lambda cannot see the variable; else whether it is frozen.
static std::optional<bool> captureOf(const LambdaExpr &Lambda,
                                     const ValueDecl &Outer) {
  if (isa<VarDecl>(Outer) && cast<VarDecl>(Outer).hasGlobalStorage())
    return false;
  for (const LambdaCapture &Next : Lambda.explicit_captures())
    if (Next.capturesVariable() && Next.getCapturedVar() == &Outer)
      return Next.getCaptureKind() == LCK_ByCopy && !Lambda.isMutable();
  if (Lambda.getCaptureDefault() == LCD_None || isa<BindingDecl>(Outer))
    return std::nullopt;
  return Lambda.getCaptureDefault() == LCD_ByCopy && !Lambda.isMutable();
}

Locals::Locals(const Body &Owner, const Node *Within, unsigned Offset) {
  std::vector<const LambdaExpr *> Lambdas;
  llvm::StringSet<> Names;
  const auto AddOne = [&](const ValueDecl &Declared, bool Frozen = false) {
    if (!Declared.getIdentifier() || Declared.isInvalidDecl() ||
        !Names.insert(Declared.getName()).second)
      return;
    for (const LambdaExpr *Lambda : Lambdas) {
      const std::optional<bool> Copied = captureOf(*Lambda, Declared);
      if (!Copied)
        return;
      Frozen |= *Copied;
    }
    Visible.push_back({&Declared, Frozen});
  };
  const auto Enter = [&](const FunctionDecl &Entered) {
    Function = Function ? Function : &Entered;
    for (const ParmVarDecl *Parameter : Entered.parameters())
      AddOne(*Parameter);
  };

  for (const Node *Around = Within; Around; Around = Around->Parent) {
    const std::vector<const Decl *> Declared = declaredBy(*Around, Offset);
    for (const Decl *Inner : llvm::reverse(Declared)) {
      if (const auto *Bindings = dyn_cast<DecompositionDecl>(Inner))
        for (const BindingDecl *Name : Bindings->bindings())
          AddOne(*Name);
      else if (isa<VarDecl>(Inner))
        AddOne(*cast<VarDecl>(Inner));
    }
    const auto *Lambda = Around->as<LambdaExpr>();
    if (!Lambda || Offset <= Around->Bytes.Begin)
      continue;
    Enter(functionOf(*Lambda));
    bool HoldsThis = Lambda->getCaptureDefault() != LCD_None;
    for (const LambdaCapture &Next : Lambda->explicit_captures()) {
      HoldsThis |= Next.capturesThis();
      if (Lambda->isInitCapture(&Next))
        AddOne(*Next.getCapturedVar(), !Lambda->isMutable());
    }
    SeesThis &= HoldsThis;
    Lambdas.push_back(Lambda);
  }
  if (Owner.function())
    Enter(*Owner.function());
}

} // namespace repair::fix
