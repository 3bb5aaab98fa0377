#include "Unchecked.h"

namespace repair::checks {

const Expr *readThrough(const Body &Code, const Stmt *S) {
  if (S != as<Expr>(S))
    return nullptr;
  const Expr *Pointer = dereferenced(S);
  if (!Pointer)
    return nullptr;
  const Stmt *User = Code.user(S);
  while (isa_and_nonnull<MemberExpr>(User) &&
         !cast<MemberExpr>(User)->isArrow())
    User = Code.user(User);
  Operation Around = operationOf(User);
  return Around.Kind == OO_Amp && !Around.Right ? nullptr : Pointer;
}

const Expr *untestedSource(const Body &Code, const Expr *Pointer,
                           const Stmt *Use) {
  const VarDecl *Variable = variableOf(Pointer);
  if (!Variable)
    return Pointer;
  const DeclStmt *Declaration = Code.declarationOf(Variable);
  if (!Declaration || !Variable->hasInit() ||
      Code.mentions(Pointer).front() != Pointer ||
      !Code.unaltered(Pointer, Declaration, Use))
    return nullptr;
  for (const Fact &Known : Code.factsAt(Use))
    if (!Code.before(Known.Test, Declaration))
      return nullptr;
  return bare(Variable->getInit());
}

static const Expr *conditionOf(const Stmt *S) {
  if (const auto *If = dyn_cast<IfStmt>(S))
    return If->getCond();
  if (const auto *Switch = dyn_cast<SwitchStmt>(S))
    return Switch->getCond();
  if (const auto *Choice = dyn_cast<ConditionalOperator>(S))
    return Choice->getCond();
  const auto *Op = dyn_cast<BinaryOperator>(S);
  return Op && Op->isLogicalOp() ? Op->getLHS() : nullptr;
}

bool vouchedFor(const Body &Code, const Expr *Source) {
  std::vector<const Expr *> Operands = Code.all<Expr>(Source);
  llvm::erase_if(Operands, [](const Expr *E) {
    return !isPath(E) && !isa<CXXThisExpr>(E);
  });
  for (const Stmt *S : Code.all<Stmt>()) {
    const Expr *Condition = conditionOf(S);
    if (!Condition || !Code.before(Condition, Source))
      continue;
    // A test for null says nothing of what a pointer points to.
    bool Asks = llvm::any_of(
        Code.all<Expr>(Condition),
        llvm::IsaPred<CallExpr, MemberExpr, CXXTypeidExpr, CXXDynamicCastExpr>);
    if (Asks && llvm::any_of(Operands, [&](const Expr *Operand) {
          return !Code.mentions(Operand, Condition).empty();
        }))
      return true;
  }
  return false;
}

static StringRef plainReturn(const FunctionDecl &Function) {
  QualType Type = Function.getReturnType();
  const LangOptions &Language = Function.getASTContext().getLangOpts();
  if (Type->isVoidType())
    return "return;";
  if (Function.getDeclaredReturnType()->getContainedAutoType())
    return "";
  if (Type->isBooleanType() && Language.Bool)
    return "return false;";
  if (Type->isPointerType() && Language.CPlusPlus11)
    return "return nullptr;";
  if (Type->isPointerType() || Type->isBuiltinType())
    return "return 0;";
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Language.CPlusPlus11 && Class && Class->hasDefaultConstructor()
             ? "return {};"
             : "";
}

FixIts guard(const Body &Code, const Editor &Edit, const Stmt *Use,
             StringRef Condition) {
  const Stmt *Statement = Code.statementOf(Use);
  if (!Statement || isa<SwitchCase, LabelStmt>(Statement))
    return {};
  // In any other loop, `continue` might skip the step.
  const Stmt *Loop = Code.loopAround(Statement);
  const auto *For = dyn_cast_or_null<ForStmt>(Loop);
  bool Steps = isa_and_nonnull<CXXForRangeStmt>(Loop) || (For && For->getInc());
  StringRef Leave = Steps ? "continue;" : plainReturn(Code.Function);
  if (Leave.empty())
    return {};
  return {Edit.prepend(
      Statement,
      ("if (" + Condition + ")" + Edit.newLine(Statement->getBeginLoc()) +
       Edit.indentStep(Statement, Code.parent(Statement)) + Leave)
          .str())};
}

} // namespace repair::checks
