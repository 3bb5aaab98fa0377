#include "ast/Node.h"

#include "compat/Types.h"
#include "clang/AST/ASTContext.h"

namespace repair::fix {

static bool isLiteralSyntax(const Stmt &Syntax) {
  return isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
             CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr>(Syntax);
}

bool Node::isLiteral() const {
  if (isUnary() && Op == "-")
    return left().is<IntegerLiteral, FloatingLiteral>();
  return Macro.empty() && isLiteralSyntax(*Syntax);
}

static bool isBuiltOfConstants(const Stmt &Syntax) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Syntax))
    return isa<EnumConstantDecl>(Name->getDecl());
  return isLiteralSyntax(Syntax) ||
         (isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator>(Syntax) &&
          llvm::all_of(Syntax.children(), [](const Stmt *Part) {
            return isBuiltOfConstants(*Part);
          }));
}

bool Node::isConstant() const {
  return isLiteral() ||
         ((is<DeclRefExpr>() || !Macro.empty()) && isBuiltOfConstants(*Syntax));
}

bool Node::isVariable() const {
  return Children.empty() &&
         isa_and_nonnull<VarDecl, BindingDecl, FieldDecl>(referent());
}

bool Node::isValue() const {
  if (!isa<Expr>(Syntax) || Use == Role::Statement || Use == Role::Callee ||
      Use == Role::Discarded || type()->isVoidType() ||
      isa<InitListExpr, ParenListExpr, DesignatedInitExpr, LambdaExpr,
          PackExpansionExpr, CXXParenListInitExpr>(Syntax))
    return false;
  // The `x(1, 2)` of a declaration, or the `T(1, 2)` after `new`.
  return !isa<CXXConstructExpr>(Syntax) || isa<CXXTemporaryObjectExpr>(Syntax);
}

bool Node::leaves() const {
  if (isa<ReturnStmt, CoreturnStmt, BreakStmt, ContinueStmt, GotoStmt,
          CXXThrowExpr>(Syntax))
    return true;
  if (const auto *Called = dyn_cast<CallExpr>(Syntax))
    return Called->getDirectCallee() && Called->getDirectCallee()->isNoReturn();
  if (isBlock())
    return !Children.empty() && Children.back()->leaves();
  return elseBranch() && thenBranch() && thenBranch()->leaves() &&
         elseBranch()->leaves();
}

const Node *Node::child(const Stmt *Part) const {
  for (const Node *Inner : Children)
    if (Inner->Whole == Part || Inner->Syntax == Part)
      return Inner;
  return nullptr;
}

const Node *Node::condition() const {
  if (!isLoop() && !is<IfStmt, ConditionalOperator>())
    return nullptr;
  for (const Node *Part : Children)
    if (Part->Use == Role::Condition)
      return Part;
  return nullptr;
}

const Node *Node::thenBranch() const {
  return is<IfStmt>() ? child(as<IfStmt>()->getThen()) : nullptr;
}

const Node *Node::elseBranch() const {
  return is<IfStmt>() ? child(as<IfStmt>()->getElse()) : nullptr;
}

std::vector<const Node *> Node::statements() const {
  if (!isBlock())
    return {this};
  std::vector<const Node *> Found;
  for (const Node *Part : Children)
    if (Part->Use == Role::Statement)
      Found.push_back(Part);
  return Found;
}

static const Node *neighbourOf(const Node &Own, int Step) {
  if (!Own.Parent || !Own.Parent->isBlock())
    return nullptr;
  const auto &All = Own.Parent->Children;
  const auto *Place = llvm::partition_point(All, [&](const Node *Other) {
    return Other->Bytes.Begin < Own.Bytes.Begin;
  });
  for (auto Index = Place - All.begin() + Step;
       Index >= 0 && Index < std::ssize(All); Index += Step)
    if (All[Index]->Use == Role::Statement)
      return All[Index];
  return nullptr;
}

const Node *Node::previous() const { return neighbourOf(*this, -1); }

const Node *Node::next() const { return neighbourOf(*this, 1); }

const Node &Node::statement() const {
  return Use == Role::Statement || !Parent ? *this : Parent->statement();
}

std::vector<const Node *> Node::subtree() const {
  std::vector<const Node *> All, Pending = {this};
  while (!Pending.empty()) {
    All.push_back(Pending.back());
    Pending.pop_back();
    llvm::append_range(Pending, llvm::reverse(All.back()->Children));
  }
  return All;
}

QualType Node::type() const {
  const auto *Value = dyn_cast<Expr>(Syntax);
  if (!Value)
    return {};
  const ASTContext &Context = Owner->Declared->getASTContext();
  if (File->Lang.CPlusPlus)
    return Value->getType().isNull() ? Context.VoidTy : Value->getType();
  if (isa<CharacterLiteral>(Value))
    return Context.CharTy;
  if (isLogical() || isComparison() || Op == "!")
    return Context.BoolTy;
  if (isa_and_nonnull<EnumConstantDecl>(referent())) {
    const auto *Enum = cast<EnumDecl>(referent()->getDeclContext());
    if (Enum->hasNameForLinkage())
      return compat::declaredType(*Enum);
  }
  return Value->getType();
}

QualType Node::wanted() const {
  const auto *Value = dyn_cast<Expr>(Whole);
  return Value ? Value->getType() : QualType();
}

const ValueDecl *Node::referent() const {
  if (const auto *Name = as<DeclRefExpr>())
    return Name->getDecl();
  return is<MemberExpr>() ? as<MemberExpr>()->getMemberDecl() : nullptr;
}

StringRef Node::subject() const {
  if (!Macro.empty())
    return Macro;
  if (referent())
    return nameOf(*referent());
  if (const std::optional<Call> Called = callOf(*this))
    return Called->name();
  return Children.empty() || isBinary() ? "" : left().subject();
}

static Prec slotWithin(const Node &Parent, const Node &Child) {
  const bool First = &Child == Parent.Children.front();
  if (Parent.isBinary()) {
    const bool BuiltInShift =
        Parent.Binds == Prec::Shift && Parent.is<BinaryOperator>();
    return BuiltInShift ? Prec::Unary : operandOf(Parent.Op, !First);
  }
  if (Child.Use == Role::Object || Child.Use == Role::Callee)
    return Parent.Macro.empty() ? Prec::Postfix : Prec::Unary;
  if (Parent.isUnary())
    return Parent.Binds;
  if (Parent.is<CStyleCastExpr, UnaryExprOrTypeTraitExpr, CXXDeleteExpr,
                CoroutineSuspendExpr>())
    return Prec::Unary;
  if (Parent.is<ConditionalOperator>() && First)
    return Prec::And;
  return Prec::Assignment;
}

Prec Node::slot() const {
  if (isParenthesized())
    return Prec::Comma;
  return Parent ? slotWithin(*Parent, *this) : Prec::Assignment;
}

std::optional<Span> Node::token(SourceLocation Loc) const {
  const SourceManager &Sources =
      Owner->Declared->getASTContext().getSourceManager();
  if (Loc.isInvalid())
    return std::nullopt;
  const std::optional<unsigned> Offset =
      File->offset(Sources.getSpellingLoc(Loc));
  if (!Offset || *Offset < Bytes.Begin || *Offset >= Bytes.End)
    return std::nullopt;
  return File->tokenAt(*Offset);
}

Edit Node::replace(const Code &New) const {
  return File->replace(
      Bytes,
      indented(New.in(slot()), File->indentAt(Bytes.Begin), File->LineEnd));
}

Edit Node::replaceBare(const Code &New) const {
  Edit Change = replace(New);
  if (isParenthesized() && Use != Role::Statement && New.Binds >= Prec::Unary &&
      Parent && Parent->isBinary())
    return File->replace(Outer, std::move(Change.Text));
  return Change;
}

/// The last name before the opening bracket, past any template arguments.
static Span calleeName(const Node &Whole, unsigned Open) {
  int Depth = 0;
  for (Span Word :
       llvm::reverse(Whole.File->tokensIn({Whole.Bytes.Begin, Open}))) {
    const StringRef Text = Whole.File->text(Word);
    Depth += (Text == ">") + 2 * (Text == ">>") - (Text == "<");
    if (Depth <= 0 && Text != "<")
      return isAsciiIdentifierStart(Text.front()) ? Word : Span();
  }
  return {};
}

/// The bracket that matches the node's last token.
static std::optional<unsigned> openingBracket(const Node &Whole) {
  int Depth = 0;
  for (Span Word : llvm::reverse(Whole.File->tokensIn(Whole.Bytes))) {
    const StringRef Text = Whole.File->text(Word);
    const bool Opens = Text == "(" || Text == "{";
    Depth += (Text == ")" || Text == "}") - Opens;
    if (Depth == 0)
      return Opens ? std::optional(Word.Begin) : std::nullopt;
  }
  return std::nullopt;
}

static const FunctionDecl *calleeOf(const Node &Whole) {
  if (const auto *Called = Whole.as<CallExpr>())
    return Called->getDirectCallee();
  const auto *Built = Whole.as<CXXConstructExpr>();
  if (const auto *Cast = Whole.as<CXXFunctionalCastExpr>())
    Built = dyn_cast<CXXConstructExpr>(Cast->getSubExpr()->IgnoreImplicit());
  return Built ? Built->getConstructor() : nullptr;
}

std::optional<Call> callOf(const Node &Expression) {
  const bool Calls =
      Expression.is<CallExpr, CXXConstructExpr, CXXUnresolvedConstructExpr>() ||
      (Expression.is<CXXFunctionalCastExpr>() && calleeOf(Expression));
  if ((!Calls && Expression.Macro.empty()) || !Expression.Op.empty())
    return std::nullopt;
  const std::optional<unsigned> Open = openingBracket(Expression);
  if (!Open)
    return std::nullopt;
  Call Found{&Expression, calleeName(Expression, *Open), calleeOf(Expression)};
  for (const Node *Part : Expression.Children) {
    if (Part->Bytes.Begin > *Open)
      Found.Arguments.push_back(Part);
    else if (Part->is<MemberExpr>() && !Part->Children.empty())
      Found.Object = &Part->left();
  }
  return Found;
}

std::vector<const Node *> operandsOf(const Node &Chain) {
  std::vector<const Node *> Operands;
  for (const Node *Side : Chain.Children) {
    if (Side->isBinary() && Side->Op == Chain.Op && !Side->isParenthesized())
      llvm::append_range(Operands, operandsOf(*Side));
    else
      Operands.push_back(Side);
  }
  return Operands;
}

bool hasCase(const Node &Block, StringRef Value) {
  int64_t Number = 0;
  const bool IsNumber = !Value.getAsInteger(0, Number);
  return llvm::any_of(Block.Children, [&](const Node *Label) {
    if (!Label->is<CaseStmt>() || Label->Children.empty())
      return false;
    const Expr *Own = Label->as<CaseStmt>()->getLHS();
    Expr::EvalResult Known;
    return Label->left().text() == Value ||
           (IsNumber && !Own->isValueDependent() &&
            Own->EvaluateAsInt(Known, Block.Owner->Declared->getASTContext()) &&
            Known.Val.getInt().tryExtValue() == Number);
  });
}

const Node *loopAround(const Node &Inner) {
  for (const Node *Part = &Inner; Part && !Part->is<LambdaExpr>();
       Part = Part->Parent)
    if (Part->isLoop() && Part->Macro.empty())
      return Part;
  return nullptr;
}

bool isBreakable(const Node &Inner) {
  for (const Node *Part = &Inner; Part && !Part->is<LambdaExpr>();
       Part = Part->Parent)
    if (Part->is<SwitchStmt>())
      return true;
  return loopAround(Inner);
}

} // namespace repair::fix
