#include "ast/Tree.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Lex/Preprocessor.h"

namespace repair::fix {

const CXXMethodDecl &functionOf(const LambdaExpr &Lambda) {
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    for (const FunctionDecl *Instance : Generic->specializations())
      if (Instance->doesThisDeclarationHaveABody() && Instance->getBody())
        return *cast<CXXMethodDecl>(Instance);
  return *Lambda.getCallOperator();
}

/// One step past what the compiler put round an expression.
static const Expr *skipImplicit(const Expr *Value) {
  if (const Expr *Inner = Value->IgnoreImplicit(); Inner != Value)
    return Inner;
  if (const auto *Built = dyn_cast<CXXConstructExpr>(Value))
    if (Built->getNumArgs() > 0 && !isa<CXXTemporaryObjectExpr>(Built) &&
        (Built->getParenOrBraceRange().isInvalid() ||
         Built->isStdInitListInitialization()))
      return Built->getArg(0);
  if (const auto *Arrow = dyn_cast<CXXOperatorCallExpr>(Value))
    return Arrow->getOperator() == OO_Arrow ? Arrow->getArg(0) : Value;
  if (const auto *Called = dyn_cast<CXXMemberCallExpr>(Value))
    if (isa_and_nonnull<CXXConversionDecl>(Called->getMethodDecl()) &&
        Called->getEndLoc() == Called->getImplicitObjectArgument()->getEndLoc())
      return Called->getImplicitObjectArgument();
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Value))
    return List->getSubExpr();
  if (const auto *List = dyn_cast<InitListExpr>(Value))
    return List->getSyntacticForm() ? List->getSyntacticForm() : Value;
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
      return Field->isAnonymousStructOrUnion() ? Member->getBase() : Value;
  return Value;
}

bool standsFor(const Node &Written, const Stmt &Syntax) {
  for (const auto *Value = dyn_cast<Expr>(Written.Whole); Value;) {
    if (Value == &Syntax)
      return true;
    const auto *Parens = dyn_cast<ParenExpr>(Value);
    const Expr *Inner = Parens ? Parens->getSubExpr() : skipImplicit(Value);
    Value = Inner == Value ? nullptr : Inner;
  }
  return Written.Syntax == &Syntax;
}

static bool isUnwritten(const Stmt &Syntax) {
  if (const auto *This = dyn_cast<CXXThisExpr>(&Syntax))
    return This->isImplicit();
  if (const auto *Built = dyn_cast<CXXConstructExpr>(&Syntax))
    return Built->getParenOrBraceRange().isInvalid();
  return isa<CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr,
             OpaqueValueExpr, RecoveryExpr, ArrayInitLoopExpr>(Syntax);
}

using Parts = SmallVector<const Stmt *, 4>;

static Parts arraySizesOf(const DeclaratorDecl &Declared) {
  Parts Sizes;
  if (const TypeSourceInfo *Type = Declared.getTypeSourceInfo())
    for (TypeLoc Loc = Type->getTypeLoc(); Loc; Loc = Loc.getNextTypeLoc())
      if (const auto Array = Loc.getAs<ArrayTypeLoc>())
        Sizes.push_back(Array.getSizeExpr());
  return Sizes;
}

static Parts writtenParts(const Stmt &Syntax) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Syntax))
    return {Range->getInit(), Range->getRangeInit(), Range->getBody()};
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&Syntax))
    return {functionOf(*Lambda).getBody()};
  if (const auto *Return = dyn_cast<CoreturnStmt>(&Syntax))
    return {Return->getOperand()};
  if (const auto *Await = dyn_cast<CoroutineSuspendExpr>(&Syntax))
    return {Await->getOperand()};
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Syntax))
    return {Cast->getSubExprAsWritten()};
  if (const auto *Compare = dyn_cast<CXXRewrittenBinaryOperator>(&Syntax))
    return {Compare->getLHS(), Compare->getRHS()};
  if (isa<UserDefinedLiteral, PredefinedExpr, SubstNonTypeTemplateParmExpr,
          PseudoObjectExpr>(Syntax))
    return {};
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Syntax)) {
    // A postfix step has a second argument that nobody wrote.
    if (Operator->getOperator() == OO_PlusPlus ||
        Operator->getOperator() == OO_MinusMinus)
      return {Operator->getArg(0)};
    return Parts(Operator->getArgs(),
                 Operator->getArgs() + Operator->getNumArgs());
  }
  return Parts(Syntax.children());
}

/// The operator's spelling and place, or nothing.
static std::pair<StringRef, SourceLocation> operatorOf(const Stmt &Syntax) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Syntax))
    return {Binary->getOpcodeStr(), Binary->getOperatorLoc()};
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Syntax))
    return {UnaryOperator::getOpcodeStr(Unary->getOpcode()),
            Unary->getOperatorLoc()};
  if (const auto *Compare = dyn_cast<CXXRewrittenBinaryOperator>(&Syntax))
    return {Compare->getOpcodeStr(), Compare->getOperatorLoc()};
  const auto *Called = dyn_cast<CXXOperatorCallExpr>(&Syntax);
  if (Called && Called->getOperator() != OO_Call &&
      Called->getOperator() != OO_Subscript)
    return {getOperatorSpelling(Called->getOperator()),
            Called->getOperatorLoc()};
  return {};
}

static Prec bindingOf(const Stmt &Syntax) {
  if (const auto [Op, Loc] = operatorOf(Syntax); !Op.empty()) {
    if (writtenParts(Syntax).size() == 2)
      return precedenceOf(Op);
    return Loc == Syntax.getBeginLoc() ? Prec::Unary : Prec::Postfix;
  }
  if (isa<AbstractConditionalOperator>(Syntax))
    return Prec::Conditional;
  if (isa<CXXThrowExpr, CoyieldExpr>(Syntax))
    return Prec::Assignment;
  return isa<CStyleCastExpr, UnaryExprOrTypeTraitExpr, CXXNewExpr,
             CXXDeleteExpr, CoawaitExpr>(Syntax)
             ? Prec::Unary
             : Prec::Postfix;
}

template <class... Ts>
static bool isConditionOf(const Stmt &Parent, const Stmt *Part) {
  return ((isa<Ts>(Parent) && cast<Ts>(Parent).getCond() == Part) || ...);
}

/// Whether it binds a reference to non-const. Any other use has a cast round
/// it.
static bool isBoundToChange(const Stmt *Part) {
  const auto *Value = dyn_cast<Expr>(Part);
  return Value && Value->isLValue() && !Value->isTypeDependent() &&
         !Value->getType().isConstQualified();
}

static Role roleInStatement(const Stmt &Parent, const Stmt *Part) {
  if (isa<ReturnStmt>(Parent) && isBoundToChange(Part))
    return Role::Target;
  if (isConditionOf<IfStmt, WhileStmt, DoStmt, ForStmt>(Parent, Part))
    return Role::Condition;
  if (isConditionOf<SwitchStmt>(Parent, Part) ||
      isa<ReturnStmt, CoreturnStmt, DeclStmt, AsmStmt>(Parent))
    return Role::Value;
  if (const auto *If = dyn_cast<IfStmt>(&Parent))
    return Part == If->getThen() || Part == If->getElse() ? Role::Statement
                                                          : Role::Discarded;
  if (isa<CompoundStmt, DoStmt, CXXTryStmt>(Parent) ||
      Part == writtenParts(Parent).back())
    return Role::Statement;
  return isa<CXXForRangeStmt, CaseStmt>(Parent) && isa<Expr>(Part)
             ? Role::Value
             : Role::Discarded;
}

static Role roleOf(const Stmt &Parent, Role ParentRole, const Stmt *Part,
                   size_t Position) {
  if (!isa<Expr>(Parent))
    return roleInStatement(Parent, Part);
  const auto *Value = dyn_cast<Expr>(Part);
  if (!Value)
    return Role::Statement;
  const StringRef Op = operatorOf(Parent).first;
  const bool BuiltIn = !isa<CXXOperatorCallExpr>(Parent);
  if (((isLogical(Op) || Op == "!") && BuiltIn) ||
      isConditionOf<ConditionalOperator>(Parent, Part))
    return Role::Condition;
  if (Op == ",")
    return Position == 0 || ParentRole == Role::Statement ? Role::Discarded
                                                          : ParentRole;
  const Prec Binds = bindingOf(Parent);
  if (Position == 0 && !Op.empty())
    if (Op == "++" || Op == "--" || Binds == Prec::Assignment ||
        (Op == "&" && Binds == Prec::Unary))
      return Role::Target;
  if (Position == 0 && Op.empty()) {
    if (isa<MemberExpr, CXXDependentScopeMemberExpr, UnresolvedMemberExpr,
            ArraySubscriptExpr, CXXOperatorCallExpr>(Parent))
      return Role::Object;
    if (isa<CallExpr>(Parent))
      return Role::Callee;
  }
  const bool ByReference = isa<CallExpr, CXXConstructExpr>(Parent) &&
                           isBoundToChange(Value) &&
                           !cast<Expr>(Parent).isTypeDependent();
  return ByReference ? Role::Target : Role::Value;
}

/// Whether the compiler must know the variable's first value.
static bool needsConstant(const VarDecl &Variable) {
  return Variable.isConstexpr() ||
         (Variable.hasGlobalStorage() && !Variable.getLangOpts().CPlusPlus);
}

namespace {

class TreeBuilder {
public:
  TreeBuilder(Body &Built, Preprocessor &Macros)
      : Built(Built), File(*Built.File), Macros(Macros) {}

  void addDeclaration(const Decl &Declared, Node *Parent);

private:
  void add(const Stmt *Whole, Role Use, bool Fixed, Node *Parent);
  void addParts(const Stmt &Syntax, Role Use, bool Fixed, Node *Parent);
  void addFunction(const FunctionDecl &Function);
  bool locate(Node &New, const Node *Parent) const;
  void locateStatement(Node &New) const;
  StringRef macroAt(Span Bytes) const;

  Body &Built;
  const Document &File;
  Preprocessor &Macros;
};

} // namespace

/// The macro's name, if the bytes are one use of a macro.
StringRef TreeBuilder::macroAt(Span Bytes) const {
  const ArrayRef<Span> Tokens = File.tokensIn(Bytes);
  if (Tokens.empty() || !isAsciiIdentifierStart(File.text(Tokens[0]).front()))
    return "";
  const IdentifierInfo *Name = Macros.getIdentifierInfo(File.text(Tokens[0]));
  if (!Name->hadMacroDefinition())
    return "";
  const MacroInfo *Macro =
      Macros.getMacroDefinitionAtLoc(Name, File.locationOf(Bytes.Begin))
          .getMacroInfo();
  if (!Macro || Macro->isObjectLike() != (Tokens.size() == 1))
    return "";
  int Open = 0;
  for (Span Word : Tokens.drop_front()) {
    Open += (File.text(Word) == "(") - (File.text(Word) == ")");
    if (Open == 0 && Word.End != Bytes.End)
      return "";
  }
  return Name->getName();
}

/// Strips `Syntax` to what is written, and sets the spans and the binding.
bool TreeBuilder::locate(Node &New, const Node *Parent) const {
  std::optional<Span> Outermost, Innermost;
  for (const auto *Value = dyn_cast<Expr>(New.Syntax); Value;) {
    const Expr *Inner = skipImplicit(Value);
    if (const auto *Parens = dyn_cast<ParenExpr>(Value)) {
      Inner = Parens->getSubExpr();
      if (const std::optional<Span> Bytes = File.span(*Parens))
        Outermost = Outermost.value_or(*(Innermost = Bytes));
    }
    New.Syntax = Inner;
    Value = Inner == Value ? nullptr : Inner;
  }
  std::optional<Span> Bytes = File.span(*New.Syntax);
  New.Binds = Bytes ? bindingOf(*New.Syntax) : Prec::Postfix;
  if (!Bytes)
    Bytes = Innermost;
  if (!Bytes && New.Use == Role::Statement && Parent && Parent->isBlock() &&
      New.Syntax->getBeginLoc().isMacroID())
    Bytes = File.span(Macros.getSourceManager()
                          .getExpansionRange(New.Syntax->getBeginLoc())
                          .getAsRange());
  if (!Bytes || Bytes->size() == 0)
    return false;
  New.Bytes = *Bytes;
  New.Outer = Outermost.value_or(*Bytes);
  if (Parent && Parent->Bytes == New.Outer)
    New.Outer = New.Bytes;
  New.Macro = macroAt(New.Bytes);
  return !Parent ||
         (Parent->Bytes.contains(New.Outer) && Parent->Bytes != New.Outer);
}

void TreeBuilder::locateStatement(Node &New) const {
  const Span Next = File.tokenAt(New.Outer.End);
  if (!New.Macro.empty() || isa<Expr>(New.Syntax)) {
    if (File.text(Next) == ";")
      New.Outer.End = Next.End;
    else if (New.Macro.empty())
      New.Use = Role::Discarded;
  } else if (const std::optional<Span> Bytes = File.statement(*New.Syntax)) {
    New.Outer = *Bytes;
  }
}

/// What follows a label, and where the label ends.
static std::pair<const Stmt *, SourceLocation> labelled(const Stmt &Syntax) {
  if (const auto *Case = dyn_cast<SwitchCase>(&Syntax))
    return {Case->getSubStmt(), Case->getColonLoc()};
  if (const auto *Label = dyn_cast<LabelStmt>(&Syntax))
    return {Label->getSubStmt(), Label->getIdentLoc()};
  return {};
}

/// Where a new child belongs among those of a node.
static const Node **childAfter(const Node &New, Node &Parent) {
  return llvm::partition_point(Parent.Children, [&](const Node *Other) {
    return Other->Bytes.Begin <= New.Bytes.Begin;
  });
}

static bool overlapsChild(const Node &New, Node &Parent) {
  const Node **Later = childAfter(New, Parent);
  return (Later != Parent.Children.end() &&
          (*Later)->Outer.Begin < New.Outer.End) ||
         (Later != Parent.Children.begin() &&
          New.Outer.Begin < Later[-1]->Outer.End);
}

void TreeBuilder::add(const Stmt *Whole, Role Use, bool Fixed, Node *Parent) {
  if (const auto *Coroutine = dyn_cast_or_null<CoroutineBodyStmt>(Whole))
    Whole = Coroutine->getBody();
  if (!Whole)
    return;
  Node New{.Syntax = Whole,
           .Whole = Whole,
           .Owner = &Built,
           .File = &File,
           .Parent = Parent,
           .Use = Use,
           .Fixed = Fixed};
  const bool Located = locate(New, Parent);
  if (isUnwritten(*New.Syntax))
    return;
  if (!Located)
    return addParts(*New.Syntax, Use, Fixed, Parent);
  if (Use == Role::Statement)
    locateStatement(New);

  const auto [Rest, LabelEnd] = labelled(*New.Syntax);
  const bool Splits =
      Rest && Parent && Parent->isBlock() && New.token(LabelEnd);
  if (Splits) {
    const Span Last = *New.token(LabelEnd);
    New.Bytes.End = New.Outer.End =
        File.text(Last) == ":" ? Last.End : File.tokenAt(Last.End).End;
  }
  // A macro may use an argument twice, or hold several statements.
  if (Parent && !Parent->is<InitListExpr>() && overlapsChild(New, *Parent))
    return;

  Node &Added = Built.Nodes.emplace_back(std::move(New));
  if (Parent)
    Parent->Children.insert(childAfter(Added, *Parent), &Added);
  else
    Built.Roots.push_back(&Added);
  if (!Splits)
    addParts(*Added.Syntax, Use, Fixed, &Added);
  else if (const auto *Case = dyn_cast<CaseStmt>(Added.Syntax))
    add(Case->getLHS(), Role::Value, true, &Added);
  if (const auto [Op, Loc] = operatorOf(*Added.Syntax);
      Added.Macro.empty() && Added.token(Loc) &&
      Added.Children.size() == writtenParts(*Added.Syntax).size()) {
    Added.Op = Op;
    Added.OpBytes = *Added.token(Loc);
  }
  Added.Opaque = !Added.Macro.empty() ||
                 (Added.Op.empty() && !operatorOf(*Added.Syntax).first.empty());
  if (Splits)
    add(Rest, Role::Statement, Fixed, Parent);
}

void TreeBuilder::addParts(const Stmt &Syntax, Role Use, bool Fixed,
                           Node *Parent) {
  const auto *If = dyn_cast<IfStmt>(&Syntax);
  if (const auto *Declarations = dyn_cast<DeclStmt>(&Syntax)) {
    for (const Decl *Declared : Declarations->decls())
      if (isa<VarDecl>(Declared))
        addDeclaration(*Declared, Parent);
  } else {
    size_t Position = 0;
    for (const Stmt *Part : writtenParts(Syntax))
      if (Part)
        add(Part, roleOf(Syntax, Use, Part, Position++),
            (Fixed && !isa<LambdaExpr>(Syntax)) ||
                (If && If->isConstexpr() && Part == If->getCond()),
            Parent);
  }
}

void TreeBuilder::addFunction(const FunctionDecl &Function) {
  for (const ParmVarDecl *Parameter : Function.parameters())
    if (Parameter->hasInit() && !Parameter->hasInheritedDefaultArg())
      add(Parameter->getInit(), Role::Value, true, nullptr);
  if (!Function.doesThisDeclarationHaveABody() || Function.isDefaulted())
    return;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      if (Member->isWritten())
        add(Member->getInit(), Role::Value, false, nullptr);
  add(Function.getBody(), Role::Statement, false, nullptr);
}

void TreeBuilder::addDeclaration(const Decl &Declared, Node *Parent) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declared))
    return addFunction(*Function);
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&Declared))
    return add(Enumerator->getInitExpr(), Role::Value, true, Parent);
  for (const Stmt *Size : arraySizesOf(cast<DeclaratorDecl>(Declared)))
    add(Size, Role::Value, true, Parent);
  if (const auto *Field = dyn_cast<FieldDecl>(&Declared)) {
    add(Field->getBitWidth(), Role::Value, true, Parent);
    add(Field->getInClassInitializer(), Role::Value, false, Parent);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&Declared)) {
    const QualType Type = Variable->getType();
    const bool Binds = Type->isLValueReferenceType() &&
                       !Type.getNonReferenceType().isConstQualified();
    add(Variable->getInit(), Binds ? Role::Target : Role::Value,
        needsConstant(*Variable), Parent);
  }
}

std::unique_ptr<Body> buildBody(const NamedDecl &Declared, const Document &File,
                                Span Bytes, Preprocessor &Macros) {
  auto Built = std::make_unique<Body>();
  Built->Declared = &Declared;
  Built->File = &File;
  Built->Bytes = Bytes;
  TreeBuilder(*Built, Macros).addDeclaration(Declared, nullptr);
  return Built;
}

} // namespace repair::fix
