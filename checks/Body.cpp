#include "Body.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprConcepts.h"

namespace repair::checks {

Body::Body(const FunctionDecl &Function)
    : Function(Function), Context(Function.getASTContext()) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      if (Init->isWritten())
        add(Init->getInit(), nullptr);
  add(Function.getBody(), nullptr);
}

void Body::add(const Stmt *S, const Stmt *Parent) {
  if (!S || !Places.try_emplace(S, Place{Parent, Nodes.size()}).second)
    return;
  Nodes.push_back(S);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (const Expr *Capture : Lambda->capture_inits())
      add(Capture, S);
  } else if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(S)) {
    for (const Stmt *Child : S->children())
      add(Child, S);
  }
  Places[S].End = Nodes.size();
}

ArrayRef<const Stmt *> Body::nodes(const Stmt *Within) const {
  if (!Within)
    return Nodes;
  Place Span = Places.lookup(Within);
  return ArrayRef(Nodes).slice(Span.Begin, Span.End - Span.Begin);
}

const Stmt *Body::user(const Stmt *S) const {
  const Expr *Written = as<Expr>(S);
  // An implicit conversion call hides its `MemberExpr` as well.
  do
    S = parent(S);
  while (Written && (as<Expr>(S) == Written || as<Expr>(parent(S)) == Written));
  return S;
}

const Stmt *Body::statementOf(const Stmt *S) const {
  while (S && !isa_and_nonnull<CompoundStmt>(parent(S)))
    S = parent(S);
  return S;
}

ArrayRef<Stmt *> Body::following(const Stmt *S) const {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(parent(S));
  if (!Block)
    return {};
  return {llvm::find(Block->body(), S) + 1, Block->body_end()};
}

const Stmt *Body::loopAround(const Stmt *S) const {
  do
    S = parent(S);
  while (S && !isLoop(S));
  return S;
}

const DeclStmt *Body::declarationOf(const VarDecl *Variable) const {
  if (Variable && Variable->isLocalVarDecl() && Variable->hasLocalStorage())
    for (const DeclStmt *Declaration : all<DeclStmt>())
      if (llvm::is_contained(Declaration->decls(), Variable))
        return Declaration;
  return nullptr;
}

bool Body::contains(const Stmt *Outer, const Stmt *Inner) const {
  Place Span = Places.lookup(Outer), Point = Places.lookup(Inner);
  return Point.End && Span.Begin <= Point.Begin && Point.Begin < Span.End;
}

bool Body::before(const Stmt *A, const Stmt *B) const {
  return Places.lookup(A).End <= Places.lookup(B).Begin;
}

bool Body::discarded(const Expr *E) const {
  const Stmt *User = user(E);
  if (const auto *If = dyn_cast_or_null<IfStmt>(User))
    return !contains(If->getCond(), E);
  if (const auto *For = dyn_cast_or_null<ForStmt>(User))
    return !contains(For->getCond(), E);
  if (const auto *While = dyn_cast_or_null<WhileStmt>(User))
    return !contains(While->getCond(), E);
  return isa_and_nonnull<CompoundStmt, CXXForRangeStmt, SwitchCase>(User);
}

std::vector<const Expr *> Body::mentions(const Expr *E,
                                         const Stmt *Within) const {
  std::vector<const Expr *> Found;
  E = bare(E);
  for (const Stmt *S : nodes(Within))
    if (E && S->getStmtClass() == E->getStmtClass() && S == as<Expr>(S) &&
        same(cast<Expr>(S), E))
      Found.push_back(cast<Expr>(S));
  return Found;
}

bool Body::mentionedBefore(const Expr *E, const Stmt *Point) const {
  return llvm::any_of(
      mentions(E), [&](const Expr *Mention) { return before(Mention, Point); });
}

bool Body::mayAlter(const Expr *Mention) const {
  const Stmt *User = user(Mention);
  for (const Stmt *S = Mention; S != User; S = parent(S))
    if (const auto *E = cast<Expr>(S);
        E->isPRValue() || E->getType().isConstQualified())
      return false;
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(User))
    return !isa<FieldDecl>(Member->getMemberDecl()) &&
           !receiverOf(as<Expr>(parent(Member)),
                       {"at", "back", "begin", "data", "end", "find", "front"});
  Operation Op = operationOf(User);
  return Op.Left != Mention ||
         !llvm::is_contained({OO_Star, OO_Arrow, OO_Subscript}, Op.Kind);
}

std::vector<const Stmt *> Body::between(const Stmt *From,
                                        const Stmt *To) const {
  size_t Begin = Places.lookup(From).End, End = Places.lookup(To).Begin;
  for (const Stmt *Loop = loopAround(To); Loop && !contains(Loop, From);
       Loop = loopAround(Loop))
    End = Places.lookup(Loop).End;
  // A loop's step is written before its body, but runs after it.
  const auto *For = dyn_cast_or_null<ForStmt>(loopAround(From));
  const Stmt *Step = For ? For->getInc() : nullptr;
  std::vector<const Stmt *> Run;
  for (size_t Index = Begin; Index < End; ++Index)
    if (!contains(Step, Nodes[Index]))
      Run.push_back(Nodes[Index]);
  return Run;
}

bool Body::unaltered(const Expr *E, const Stmt *From, const Stmt *To) const {
  if (const auto *Member = as<MemberExpr>(E);
      Member && !as<CXXThisExpr>(Member->getBase()) &&
      !unaltered(Member->getBase(), From, To))
    return false;
  return llvm::none_of(between(From, To), [&](const Stmt *S) {
    if (const auto *Case = dyn_cast<SwitchCase>(S))
      return contains(parent(Case), From);
    return isa<LabelStmt>(S) ||
           (isa<DeclRefExpr, MemberExpr>(S) && same(cast<Expr>(S), E) &&
            mayAlter(cast<Expr>(S)));
  });
}

bool Body::stable(const Expr *E, const Stmt *From, const Stmt *To) const {
  if (!unaltered(E, From, To))
    return false;
  const VarDecl *Variable = variableOf(E);
  auto Escapes = [&](const Expr *Mention) {
    return mayAlter(Mention) && !operationOf(user(Mention)).writes();
  };
  if (Variable && Variable->getDeclContext() == &Function &&
      Variable->hasLocalStorage() && !Variable->getType()->isReferenceType() &&
      llvm::none_of(mentions(E), Escapes))
    return true;
  return llvm::none_of(between(From, To), [&](const Stmt *S) {
    if (contains(S, To))
      return false;
    if (const auto *Call = dyn_cast<CallExpr>(S))
      return !isStandard(Call->getCalleeDecl()) ||
             operationOf(S).Kind == OO_Call;
    Operation Op = operationOf(S);
    return Op.writes() &&
           Context.hasSameUnqualifiedType(Op.Left->getType(), E->getType());
  });
}

const Expr *Body::valueOf(const Expr *E) const {
  const VarDecl *Variable = variableOf(E);
  if (!declarationOf(Variable) || !Variable->hasInit() ||
      llvm::any_of(mentions(E),
                   [&](const Expr *Mention) { return mayAlter(Mention); }))
    return bare(E);
  return bare(Variable->getInit());
}

std::optional<int64_t> Body::constant(const Expr *E) const {
  Expr::EvalResult Result;
  if (!E || E->isValueDependent() || !E->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

static void splitFact(Fact Whole, std::vector<Fact> &Facts) {
  if (!Whole.Test)
    return;
  Operation Op = operationOf(Whole.Test);
  if (Op.Kind == OO_Exclaim) {
    splitFact({Op.Left, !Whole.Holds, Whole.Branch}, Facts);
  } else if (Op.Kind == (Whole.Holds ? OO_AmpAmp : OO_PipePipe)) {
    splitFact({Op.Right, Whole.Holds, Whole.Branch}, Facts);
    splitFact({Op.Left, Whole.Holds, Whole.Branch}, Facts);
  } else {
    Facts.push_back({bare(Whole.Test), Whole.Holds, Whole.Branch});
  }
}

/// What `Parent` has tested when it runs `Child`; `Test` is null for nothing.
static Fact factOnEntering(const Stmt *Parent, const Stmt *Child) {
  if (const auto *If = dyn_cast<IfStmt>(Parent);
      If && (Child == If->getThen() || Child == If->getElse()))
    return {If->getCond(), Child == If->getThen(), If};
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Parent);
      Choice && Child != Choice->getCond())
    return {Choice->getCond(), Child == Choice->getTrueExpr(), Choice};
  if (const auto *For = dyn_cast<ForStmt>(Parent);
      For && Child == For->getBody())
    return {For->getCond(), true, For};
  if (const auto *While = dyn_cast<WhileStmt>(Parent);
      While && Child == While->getBody())
    return {While->getCond(), true, While};
  if (const auto *Op = dyn_cast<BinaryOperator>(Parent);
      Op && Op->isLogicalOp() && Child == Op->getRHS())
    return {Op->getLHS(), Op->getOpcode() == BO_LAnd, Op};
  return {};
}

std::vector<Fact> Body::factsAt(const Stmt *S) const {
  std::vector<Fact> Facts;
  for (; const Stmt *Parent = parent(S); S = Parent) {
    splitFact(factOnEntering(Parent, S), Facts);
    if (const auto *Block = dyn_cast<CompoundStmt>(Parent))
      for (const Stmt *Earlier : llvm::reverse(Block->body()))
        if (const auto *If = dyn_cast<IfStmt>(Earlier);
            If && before(If, S) && leaves(If->getThen()))
          splitFact({If->getCond(), false, If}, Facts);
  }
  return Facts;
}

} // namespace repair::checks
