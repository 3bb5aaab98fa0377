#include "generate/Site.h"

#include "ast/Tree.h"

namespace repair::fix {

static bool isWholeCondition(const Node &Value) {
  const Node *Parent = Value.Parent;
  const bool Joined = Parent && (Parent->isLogical() || Parent->Op == "!");
  if (Joined || !Value.isValue())
    return false;
  if (Value.Use == Role::Condition)
    return !Value.Fixed || Parent->is<IfStmt>();
  if (Value.Use != Role::Value)
    return false;
  const bool Stored =
      !Parent || Parent->is<ReturnStmt, DeclStmt>() || Parent->isAssignment();
  return (Value.isLogical() && Value.is<BinaryOperator>()) ||
         Value.isComparison() ||
         (Stored && sortOf(Value.type()) == Sort::Bool && !Value.isConstant());
}

void Site::addDeclaration(const Decl *Declared) {
  if (!isa_and_nonnull<VarDecl, FieldDecl>(Declared) ||
      Declared->isInvalidDecl())
    return;
  if (const auto Where = In.offset(Declared->getLocation());
      Where && holds(*Where))
    Declarations.push_back(cast<DeclaratorDecl>(Declared));
}

void Site::addNode(const Node &Next) {
  if (Next.line() > Line || In.lineOf(Next.Outer.End - 1) < Line)
    return;
  if (isa<Expr>(Next.Syntax) || !Next.Macro.empty())
    if (holds(Next.isBinary() ? Next.OpBytes.Begin : Next.Bytes.Begin) ||
        (Next.is<MemberExpr, CXXMemberCallExpr, StringLiteral>() &&
         holds(Next.Bytes.End - 1)))
      Expressions.push_back(&Next);
  if (isWholeCondition(Next))
    Conditions.push_back(&Next);
  if (Next.Use == Role::Statement && holds(Next.Outer.Begin) &&
      !Next.isBlock() && !isa<NullStmt, CXXCatchStmt>(Next.Syntax))
    (Next.isLabel() ? Labels : Statements).push_back(&Next);
  if (const Node *Then = Next.thenBranch()) {
    const Node *Else = Next.elseBranch();
    if (holds(Next.Bytes.Begin) || holds(Then->Outer.End - 1) ||
        (Else && !Else->is<IfStmt>() &&
         (holds(Else->Outer.Begin) ||
          holds(In.tokenBefore(Else->Outer.Begin).Begin) ||
          (!Else->statements().empty() &&
           holds(Else->statements().front()->Outer.Begin)))) ||
        (!Then->statements().empty() &&
         holds(Then->statements().back()->Outer.Begin)))
      Ifs.push_back(&Next);
  }

  if (const auto *Declared = Next.as<DeclStmt>())
    for (const Decl *One : Declared->decls())
      addDeclaration(One);
  if (const auto *Range = Next.as<CXXForRangeStmt>())
    addDeclaration(Range->getLoopVariable());
  if (const auto *Handler = Next.as<CXXCatchStmt>())
    addDeclaration(Handler->getExceptionDecl());
  if (const auto *Lambda = Next.as<LambdaExpr>())
    for (const ParmVarDecl *Parameter : functionOf(*Lambda).parameters())
      addDeclaration(Parameter);
}

bool Site::allows(const Gap &Place) const {
  return In.Lang.CPlusPlus || In.Lang.C99 || !Place.Next ||
         !Place.Next->is<DeclStmt>();
}

void Site::addGap(std::optional<Gap> Place, double Weight) {
  if (!Place || !allows(*Place))
    return;
  if (Place->Next && Place->Next->is<DeclStmt>() && !Form.MixesDeclarations)
    Weight *= 0.3;
  if (!Place->Within->isBlock())
    Weight *= 0.5;
  const auto Same = llvm::find_if(Gaps, [&](const Gap &Other) {
    return Other.Within == Place->Within && Other.Previous == Place->Previous &&
           Other.Next == Place->Next;
  });
  if (Same != Gaps.end())
    return;
  Place->Weight = Weight;
  Gaps.push_back(*Place);
}

/// The gap of a block that holds the line, if no statement of the block does.
static std::optional<Gap> gapAtLine(const Node &Block, unsigned Line) {
  const Document &In = *Block.In;
  if (Line < Block.line() || Line > In.lineOf(Block.Bytes.End - 1))
    return std::nullopt;
  const Node *Previous = nullptr;
  for (const Node *Next : Block.statements()) {
    if (Next->line() > Line)
      return Gap::before(*Next);
    if (In.lineOf(Next->Outer.End - 1) > Line)
      return std::nullopt;
    Previous = Next;
  }
  return Previous ? Gap::after(*Previous) : Gap{&Block};
}

void Site::addGaps() {
  // More than this many are on one line only in generated code.
  constexpr size_t MaxStatements = 500;
  for (const Node *Statement : ArrayRef(Statements).take_front(MaxStatements)) {
    addGap(Gap::before(*Statement), 1);
    addGap(Gap::after(*Statement), holds(Statement->Outer.End - 1) ? 1 : 0.5);
  }
  for (const Body *Code : Bodies)
    for (const Node &Next : Code->Nodes)
      if (Next.isBlock() && !Next.Fixed)
        addGap(gapAtLine(Next, Line), Statements.empty() ? 1 : 0.4);
  double Sum = 0;
  for (const Gap &Next : Gaps)
    Sum += Next.Weight;
  for (Gap &Next : Gaps)
    Next.Weight /= std::max(Sum, 1.0);
}

Site::Site(const FileIndex &Index, unsigned Line, const Hints &Failure)
    : Index(Index), In(Index.document()), Form(Index.style()), Failure(Failure),
      Line(Line), Bodies(Index.bodiesAt(Line)) {
  for (const Body *Code : Bodies) {
    addDeclaration(Code->Declared);
    for (const Node &Next : Code->Nodes)
      addNode(Next);
    if (!Code->function() || Code->Roots.empty() ||
        Code->Roots.back()->Use != Role::Statement)
      continue;
    for (const ParmVarDecl *Parameter : Code->function()->parameters())
      addDeclaration(Parameter);
    const Node &Block = *Code->Roots.back();
    if (Line <= (Block.Children.empty() ? Block : Block.left()).line())
      Entered.push_back(Code);
  }
  addGaps();
}

const Scope &Site::scopeAt(const Body &Owner, const Node *Within,
                           unsigned Offset) const {
  const Scope *&Found = Known[{Within, Offset}];
  if (!Found) {
    const Locals Frame(Owner, Within, Offset);
    Found = &Scopes
                 .try_emplace({&Owner, Frame}, Index, Failure, Owner, Frame,
                              Offset, Line)
                 .first->second;
  }
  return *Found;
}

const Scope &Site::scope(const Node &At) const {
  return scopeAt(*At.Owner, &At, At.Outer.Begin);
}

const Scope &Site::scope(const Gap &At) const {
  return scopeAt(*At.Within->Owner, At.Within, At.offset());
}

const Scope &Site::scope(const Body &At) const {
  return scopeAt(At, nullptr, At.Bytes.End - 1);
}

std::vector<const DeclaratorDecl *> Site::declarationsInPlay() const {
  std::vector<const DeclaratorDecl *> Found = Declarations;
  for (const Node *Use : Expressions) {
    const auto *Declared = dyn_cast_or_null<DeclaratorDecl>(Use->referent());
    if (isa_and_nonnull<VarDecl, FieldDecl>(Declared) &&
        Index.documentOf(Declared->getLocation()) &&
        !llvm::is_contained(Found, Declared))
      Found.push_back(Declared);
  }
  return Found;
}

} // namespace repair::fix
