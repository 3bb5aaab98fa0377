#include "generate/SuspectLine.h"

#include "ast/Tree.h"

namespace repair::fix {

static bool isWholeCondition(const Node &Value) {
  const Node *Parent = Value.Parent;
  const bool Joined = Parent && (Parent->isLogical() || Parent->Op == "!");
  if (Joined || !Value.isValue())
    return false;
  if (Value.Use == Role::Condition)
    return !Value.Fixed || (Parent && Parent->is<IfStmt>());
  if (Value.Use != Role::Value)
    return false;
  const bool Stored =
      !Parent || Parent->is<ReturnStmt, DeclStmt>() || Parent->isAssignment();
  return (Value.isLogical() && Value.is<BinaryOperator>()) ||
         Value.isComparison() ||
         (Stored && sortOf(Value.type()) == Sort::Bool && !Value.isConstant());
}

void SuspectLine::addDeclaration(const Decl *Declared) {
  if (!isa_and_nonnull<VarDecl, FieldDecl>(Declared) ||
      Declared->isInvalidDecl())
    return;
  if (const auto Where = File.offset(Declared->getLocation());
      Where && holds(*Where))
    Declarations.push_back(cast<DeclaratorDecl>(Declared));
}

void SuspectLine::addNode(const Node &Part) {
  if (Part.line() > Number || File.lineOf(Part.Outer.End - 1) < Number)
    return;
  if (isa<Expr>(Part.Syntax) || !Part.Macro.empty())
    if (holds(Part.isBinary() ? Part.OpBytes.Begin : Part.Bytes.Begin) ||
        (Part.is<MemberExpr, CXXMemberCallExpr, StringLiteral>() &&
         holds(Part.Bytes.End - 1)))
      Expressions.push_back(&Part);
  if (isWholeCondition(Part))
    Conditions.push_back(&Part);
  if (Part.Use == Role::Statement && holds(Part.Outer.Begin) &&
      !Part.isBlock() && !isa<NullStmt, CXXCatchStmt>(Part.Syntax))
    (Part.isLabel() ? Labels : Statements).push_back(&Part);
  if (const Node *Then = Part.thenBranch()) {
    const Node *Else = Part.elseBranch();
    if (holds(Part.Bytes.Begin) || holds(Then->Outer.End - 1) ||
        (Else && !Else->is<IfStmt>() &&
         (holds(Else->Outer.Begin) ||
          holds(File.tokenBefore(Else->Outer.Begin).Begin) ||
          (!Else->statements().empty() &&
           holds(Else->statements().front()->Outer.Begin)))) ||
        (!Then->statements().empty() &&
         holds(Then->statements().back()->Outer.Begin)))
      Ifs.push_back(&Part);
  }

  if (const auto *Declared = Part.as<DeclStmt>())
    for (const Decl *One : Declared->decls())
      addDeclaration(One);
  if (const auto *Range = Part.as<CXXForRangeStmt>())
    addDeclaration(Range->getLoopVariable());
  if (const auto *Handler = Part.as<CXXCatchStmt>())
    addDeclaration(Handler->getExceptionDecl());
  if (const auto *Lambda = Part.as<LambdaExpr>())
    for (const ParmVarDecl *Parameter : functionOf(*Lambda).parameters())
      addDeclaration(Parameter);
}

bool SuspectLine::allows(const Gap &Place) const {
  return File.Lang.CPlusPlus || File.Lang.C99 || !Place.Next ||
         !Place.Next->is<DeclStmt>();
}

void SuspectLine::addGap(std::optional<Gap> Place, const Facts &Why) {
  if (!Place || !allows(*Place))
    return;
  const auto Same = llvm::find_if(Gaps, [&](const Gap &Other) {
    return Other.Within == Place->Within && Other.Previous == Place->Previous &&
           Other.Next == Place->Next;
  });
  if (Same != Gaps.end())
    return;
  Place->Why = {Why,
                when(Place->Next && Place->Next->is<DeclStmt>() &&
                         !Style.MixesDeclarations,
                     "gap.before-declaration"),
                when(!Place->Within->isBlock(), "gap.needs-braces")};
  Gaps.push_back(*Place);
}

/// The gap of a block that holds the line, if no statement of the block does.
static std::optional<Gap> gapAtLine(const Node &Block, unsigned Number) {
  const Document &File = *Block.File;
  if (Number < Block.line() || Number > File.lineOf(Block.Bytes.End - 1))
    return std::nullopt;
  const Node *Previous = nullptr;
  for (const Node *Part : Block.statements()) {
    if (Part->line() > Number)
      return Gap::before(*Part);
    if (File.lineOf(Part->Outer.End - 1) > Number)
      return std::nullopt;
    Previous = Part;
  }
  return Previous ? Gap::after(*Previous) : Gap{&Block};
}

void SuspectLine::addGaps() {
  // More than this many are on one line only in generated code.
  constexpr size_t MaxStatements = 500;
  for (const Node *Statement : ArrayRef(Statements).take_front(MaxStatements)) {
    addGap(Gap::before(*Statement), {});
    addGap(Gap::after(*Statement),
           when(!holds(Statement->Outer.End - 1), "gap.on-a-later-line"));
  }
  for (const Body *Code : Bodies)
    for (const Node &Part : Code->Nodes)
      if (Part.isBlock() && !Part.Fixed)
        addGap(
            gapAtLine(Part, Number),
            when(!Statements.empty(), "gap.beside-no-statement-of-the-line"));
  double Sum = 0;
  for (const Gap &Place : Gaps)
    Sum += Place.Why.score();
  for (Gap &Next : Gaps)
    Next.Why += measure("gap.rivals", std::max<double>(Sum, 1));
}

SuspectLine::SuspectLine(const FileIndex &Index, unsigned Number,
                         const Hints &Failure)
    : Index(Index), File(Index.document()), Style(Index.style()),
      Failure(Failure), Number(Number), Bodies(Index.bodiesAt(Number)) {
  for (const Body *Code : Bodies) {
    addDeclaration(Code->Declared);
    for (const Node &Part : Code->Nodes)
      addNode(Part);
    if (!Code->function() || Code->Roots.empty() ||
        Code->Roots.back()->Use != Role::Statement)
      continue;
    for (const ParmVarDecl *Parameter : Code->function()->parameters())
      addDeclaration(Parameter);
    const Node &Block = *Code->Roots.back();
    if (Number <= (Block.Children.empty() ? Block : Block.left()).line())
      Entered.push_back(Code);
  }
  addGaps();
}

const Scope &SuspectLine::scopeAt(const Body &Owner, const Node *Within,
                                  unsigned Offset) const {
  const Scope *&Found = Known[{Within, Offset}];
  if (!Found) {
    const Locals Frame(Owner, Within, Offset);
    Found = &Scopes
                 .try_emplace({&Owner, Frame}, Index, Failure, Owner, Frame,
                              Offset, Number)
                 .first->second;
  }
  return *Found;
}

const Scope &SuspectLine::scope(const Node &Where) const {
  return scopeAt(*Where.Owner, &Where, Where.Outer.Begin);
}

const Scope &SuspectLine::scope(const Gap &Where) const {
  return scopeAt(*Where.Within->Owner, Where.Within, Where.offset());
}

const Scope &SuspectLine::scope(const Body &Where) const {
  return scopeAt(Where, nullptr, Where.Bytes.End - 1);
}

std::vector<const DeclaratorDecl *> SuspectLine::declarationsInPlay() const {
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
