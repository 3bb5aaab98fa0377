#include "Expressions.h"
#include "clang/AST/ASTContext.h"

namespace repair::checks {

const Expr *bare(const Expr *E) {
  return E ? E->IgnoreUnlessSpelledInSource() : nullptr;
}

bool same(const Expr *A, const Expr *B) {
  A = bare(A);
  B = bare(B);
  if (!A || !B || A->getStmtClass() != B->getStmtClass())
    return false;
  if (const auto *Name = dyn_cast<DeclRefExpr>(A))
    return Name->getDecl() == cast<DeclRefExpr>(B)->getDecl();
  if (const auto *Number = dyn_cast<IntegerLiteral>(A))
    return llvm::APInt::isSameValue(Number->getValue(),
                                    cast<IntegerLiteral>(B)->getValue());
  if (const auto *Member = dyn_cast<MemberExpr>(A)) {
    if (Member->getMemberDecl() != cast<MemberExpr>(B)->getMemberDecl())
      return false;
  } else if (isa<BinaryOperator, UnaryOperator>(A)) {
    if (operationOf(A).Kind != operationOf(B).Kind)
      return false;
  } else if (!isa<CXXThisExpr, CallExpr, ArraySubscriptExpr>(A)) {
    return A == B;
  }
  return std::equal(A->child_begin(), A->child_end(), B->child_begin(),
                    B->child_end(), [](const Stmt *X, const Stmt *Y) {
                      return same(as<Expr>(X), as<Expr>(Y));
                    });
}

const VarDecl *variableOf(const Expr *E) {
  const auto *Name = as<DeclRefExpr>(E);
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

bool isPath(const Expr *E) {
  if (const auto *Member = as<MemberExpr>(E))
    return as<CXXThisExpr>(Member->getBase()) || isPath(Member->getBase());
  return variableOf(E);
}

StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

bool isStandard(const Decl *D) {
  StringRef Outermost;
  for (const DeclContext *In = D ? D->getDeclContext() : nullptr; In;
       In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In))
      Outermost = Space->getName();
  return Outermost == "std" || Outermost == "__gnu_cxx";
}

bool isContainer(QualType Type) {
  static constexpr StringRef Names[] = {
      "array",         "basic_string",  "deque",    "list",
      "map",           "multimap",      "multiset", "set",
      "unordered_map", "unordered_set", "vector"};
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return isStandard(Class) && llvm::is_contained(Names, nameOf(Class));
}

const Expr *receiverOf(const Expr *E, ArrayRef<StringRef> Methods) {
  const auto *Call = as<CXXMemberCallExpr>(E);
  if (!Call || !isStandard(Call->getMethodDecl()) ||
      !llvm::is_contained(Methods, nameOf(Call->getMethodDecl())))
    return nullptr;
  return bare(Call->getImplicitObjectArgument());
}

bool Operation::compares() const {
  return llvm::is_contained({OO_EqualEqual, OO_ExclaimEqual, OO_Less,
                             OO_LessEqual, OO_Greater, OO_GreaterEqual},
                            Kind);
}

bool Operation::writes() const {
  return steps() || CXXOperatorCallExpr::isAssignmentOp(Kind);
}

Operation operationOf(const Stmt *S) {
  if (const auto *Op = as<BinaryOperator>(S))
    return {BinaryOperator::getOverloadedOperator(Op->getOpcode()),
            bare(Op->getLHS()), bare(Op->getRHS()), Op->getOperatorLoc()};
  if (const auto *Op = as<CXXRewrittenBinaryOperator>(S))
    return {BinaryOperator::getOverloadedOperator(Op->getOpcode()),
            bare(Op->getLHS()), bare(Op->getRHS()), Op->getOperatorLoc()};
  if (const auto *Op = as<UnaryOperator>(S))
    return {UnaryOperator::getOverloadedOperator(Op->getOpcode()),
            bare(Op->getSubExpr()), nullptr, Op->getOperatorLoc()};
  if (const auto *Op = as<ArraySubscriptExpr>(S))
    return {OO_Subscript, bare(Op->getBase()), bare(Op->getIdx()),
            Op->getRBracketLoc()};
  if (const auto *Op = as<CXXOperatorCallExpr>(S))
    return {Op->getOperator(), bare(Op->getArg(0)),
            Op->getNumArgs() > 1 ? bare(Op->getArg(1)) : nullptr,
            Op->getOperatorLoc()};
  return {};
}

const Expr *dereferenced(const Stmt *S) {
  if (const auto *Member = dyn_cast<MemberExpr>(S)) {
    // Naming an array or a static member reads nothing.
    if (!Member->isArrow() || Member->getType()->isArrayType() ||
        !Member->getMemberDecl()->isCXXInstanceMember())
      return nullptr;
    const auto *Arrow = as<CXXOperatorCallExpr>(Member->getBase());
    if (!Arrow || Arrow->getOperator() != OO_Arrow)
      return bare(Member->getBase());
    return isStandard(Arrow->getCalleeDecl()) ? bare(Arrow->getArg(0))
                                              : nullptr;
  }
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
      Call && !isStandard(Call->getCalleeDecl()))
    return nullptr;
  Operation Op = operationOf(S);
  bool Reads = isa<ArraySubscriptExpr>(S) || (Op.Kind == OO_Star && !Op.Right);
  return Reads ? Op.Left : nullptr;
}

bool isLoop(const Stmt *S) {
  return isa_and_nonnull<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
}

const Stmt *lastOf(const Stmt *S) {
  const auto *Block = dyn_cast<CompoundStmt>(S);
  return Block && !Block->body_empty() ? Block->body_back() : S;
}

bool leaves(const Stmt *S) {
  if (lastOf(S) != S)
    return leaves(lastOf(S));
  if (const auto *If = dyn_cast<IfStmt>(S))
    return If->getElse() && leaves(If->getThen()) && leaves(If->getElse());
  if (const auto *Call = as<CallExpr>(S))
    return Call->getDirectCallee() && Call->getDirectCallee()->isNoReturn();
  return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(S) ||
         as<CXXThrowExpr>(S);
}

} // namespace repair::checks
