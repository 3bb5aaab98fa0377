#include "validate/schemata/SwitchPoints.h"

#include "validate/schemata/Purity.h"
#include "validate/schemata/SettableGlobals.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

namespace repair::schemata {
namespace {

using namespace clang;

class SwitchPointFinder : public RecursiveASTVisitor<SwitchPointFinder> {
public:
  SwitchPointFinder(const ParsedFile &File, SwitchPoints &Points)
      : Context(File.ast().getASTContext()), SM(Context.getSourceManager()),
        Text(File.source().Text), Points(Points) {}

  bool TraverseDecl(Decl *Node) {
    if (!Node || SM.isInSystemHeader(Node->getLocation()))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    if (!Function)
      return RecursiveASTVisitor::TraverseDecl(Node);
    if (!offsetOf(Function->getEndLoc()) || Function->isConsteval())
      return true;
    if (const auto Name = offsetOf(Function->getLocation());
        Name && !Current && Function->isTemplated())
      Points.Templates[*offsetOf(Function->getEndLoc())] = *Name;
    llvm::SaveAndRestore Enter(Current, Function);
    return RecursiveASTVisitor::TraverseDecl(Node);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) {
    llvm::SaveAndRestore<const FunctionDecl *> Enter(Current,
                                                     Lambda->getCallOperator());
    return RecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  /// Its last statement is its value, which a switch would lose.
  bool TraverseStmtExpr(StmtExpr *) { return true; }

  bool VisitCompoundStmt(CompoundStmt *Braces) {
    const SourceLocation Opening = Braces->getLBracLoc(),
                         Close = Braces->getRBracLoc();
    if (!Opening.isFileID() || !Close.isFileID() || !offsetOf(Opening) ||
        !offsetOf(Close))
      return true;
    Block Body{{*offsetOf(Opening) + 1, *offsetOf(Close)}, true, inConstexpr()};
    if (llvm::all_of(Braces->body(),
                     [&](const Stmt *Child) { return addItems(Body, Child); }))
      Points.Blocks.push_back(std::move(Body));
    return true;
  }

  bool VisitIfStmt(IfStmt *If) {
    if (!If->getConditionVariable() && !If->isConstexpr())
      addCondition(If->getCond());
    return addBody(If->getThen()) && addBody(If->getElse());
  }
  bool VisitWhileStmt(WhileStmt *Loop) {
    if (!Loop->getConditionVariable())
      addCondition(Loop->getCond());
    return addBody(Loop->getBody());
  }
  bool VisitForStmt(ForStmt *Loop) {
    if (!Loop->getConditionVariable())
      addCondition(Loop->getCond());
    return addBody(Loop->getBody());
  }
  bool VisitDoStmt(DoStmt *Loop) {
    addCondition(Loop->getCond());
    return addBody(Loop->getBody());
  }
  bool VisitSwitchStmt(SwitchStmt *Choice) {
    if (!Choice->getConditionVariable() && Choice->getCond())
      addNumber(Choice->getCond(), Choice->getCond()->getType());
    return true;
  }
  bool VisitCXXForRangeStmt(CXXForRangeStmt *Loop) {
    return addBody(Loop->getBody());
  }

  bool VisitReturnStmt(ReturnStmt *Return) {
    if (Current && !Current->getDeclaredReturnType()->getContainedAutoType())
      addNumber(Return->getRetValue(), Current->getReturnType());
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *Binary) {
    if (Binary->getOpcode() == BO_Assign)
      addNumber(Binary->getRHS(), Binary->getLHS()->getType());
    return true;
  }

  bool VisitVarDecl(VarDecl *Variable) {
    const QualType Type = Variable->getType();
    const Expr *Init = Variable->getInit();
    if (Init && !Variable->isLocalVarDecl() &&
        isInitializedAtRunTime(*Variable))
      addDetached(Init);
    else if (Init && Variable->isFileVarDecl())
      addGlobal(*Variable);
    if (!Init || !Variable->isLocalVarDecl() || Variable->isStaticLocal() ||
        !Variable->getIdentifier() || Variable->isConstexpr() ||
        Variable->getInitStyle() != VarDecl::CInit || Type->isReferenceType() ||
        Type->isArrayType() || mayBeConstant(*Variable))
      return true;
    if (addNumber(Init, Type))
      return true;
    const std::optional<ByteSpan> Span = exactSpan(Init);
    const StringRef Like = !Type->getContainedAutoType() ? Variable->getName()
                           : Span                        ? Span->in(Text)
                                                         : "";
    const std::string Spelling = format("__typeof__({0})", Like);
    if (Context.getLangOpts().CPlusPlus11)
      addSlot(Init, {{}, ExprSlot::Initializer, Spelling});
    else if (Type->isPointerType() && !Type.isConstQualified())
      addSlot(Init, {{}, ExprSlot::Scalar, Spelling});
    return true;
  }

  bool VisitFieldDecl(FieldDecl *Field) {
    addMember(Field, Field->getInClassInitializer());
    return true;
  }

  bool VisitCXXConstructorDecl(CXXConstructorDecl *Constructor) {
    for (const CXXCtorInitializer *Init : Constructor->inits())
      if (Init->isWritten())
        addMember(Init->getMember(), Init->getInit());
    return true;
  }

private:
  bool inConstexpr() const { return Current && Current->isConstexpr(); }

  /// Later code may need its value at compile time.
  bool mayBeConstant(const VarDecl &Variable) const {
    return Variable.getType().isConstQualified() &&
           (Variable.getInit()->isValueDependent() ||
            Variable.getInit()->isIntegerConstantExpr(Context));
  }

  /// Holds for a default argument too.
  bool isInitializedAtRunTime(const VarDecl &Variable) const {
    return Context.getLangOpts().CPlusPlus11 &&
           (isa<ParmVarDecl>(Variable) ||
            !(Variable.isTemplated() || Variable.hasConstantInitialization()));
  }

  /// Nothing outside the file that is being outlined.
  std::optional<unsigned> offsetOf(SourceLocation Where) {
    if (Where.isInvalid())
      return std::nullopt;
    const auto [File, Offset] = SM.getDecomposedExpansionLoc(Where);
    auto [Known, IsNew] = IsOurs.try_emplace(File);
    if (IsNew)
      Known->second = SM.getBufferDataOrNone(File) == Text;
    return Known->second ? std::optional(Offset) : std::nullopt;
  }

  /// With any macro that it starts or ends in.
  std::optional<ByteSpan> outerSpan(SourceRange Range) {
    const SourceLocation Last = SM.getExpansionRange(Range.getEnd()).getEnd();
    const auto Begin = offsetOf(Range.getBegin()), End = offsetOf(Last);
    if (!Begin || !End || *End < *Begin)
      return std::nullopt;
    return ByteSpan{*Begin, *End + Lexer::MeasureTokenLength(
                                       Last, SM, Context.getLangOpts())};
  }

  bool startsInText(SourceLocation Where) const {
    return Where.isFileID() ||
           Lexer::isAtStartOfMacroExpansion(Where, SM, Context.getLangOpts());
  }

  /// Nothing if it is only part of what a macro expands to.
  std::optional<ByteSpan> exactSpan(const Expr *Node) {
    const SourceRange Range = Node->IgnoreUnlessSpelledInSource() == Node
                                  ? Node->getSourceRange()
                                  : Node->IgnoreImplicit()->getSourceRange();
    if (Range.isInvalid() || !startsInText(Range.getBegin()) ||
        !(Range.getEnd().isFileID() ||
          Lexer::isAtEndOfMacroExpansion(Range.getEnd(), SM,
                                         Context.getLangOpts())))
      return std::nullopt;
    return outerSpan(Range);
  }

  /// With its `;`.
  std::optional<ByteSpan> statementSpan(const Stmt *Node) {
    std::optional<ByteSpan> Span = outerSpan(Node->getSourceRange());
    if (!Span || Text[Span->End - 1] == ';')
      return Span;
    const auto Next =
        Lexer::findNextToken(SM.getExpansionRange(Node->getEndLoc()).getEnd(),
                             SM, Context.getLangOpts());
    if (Next && Next->is(tok::semi))
      Span->End = *offsetOf(Next->getLocation()) + 1;
    return Span;
  }

  static void addItem(Block &To, Block::Item Next) {
    // One macro can expand to several statements.
    if (To.Items.empty() || To.Items.back().Span.End <= Next.Span.Begin) {
      To.Items.push_back(Next);
      return;
    }
    Block::Item &Last = To.Items.back();
    Last.Span.End = std::max(Last.Span.End, Next.Span.End);
    Last.Kind = std::max(Last.Kind, Next.Kind);
  }

  bool addItems(Block &To, const Stmt *Node) {
    if (const auto *Case = dyn_cast<SwitchCase>(Node)) {
      const auto Span = outerSpan({Case->getBeginLoc(), Case->getColonLoc()});
      if (Span)
        addItem(To, {*Span, Block::Item::CaseLabel});
      return Span && addItems(To, Case->getSubStmt());
    }
    if (const auto *Label = dyn_cast<LabelStmt>(Node)) {
      const auto Span = outerSpan(Label->getIdentLoc());
      if (Span && Label->getIdentLoc().isFileID())
        addItem(To, {{Span->Begin,
                      static_cast<unsigned>(Text.find(':', Span->End)) + 1},
                     Block::Item::GotoLabel});
      return Span && addItems(To, Label->getSubStmt());
    }
    const std::optional<ByteSpan> Span = statementSpan(Node);
    if (Span)
      addItem(To, {*Span, isa<DeclStmt>(Node) ? Block::Item::Declaration
                                              : Block::Item::Statement});
    return Span.has_value();
  }

  bool addBody(const Stmt *Body) {
    if (!Body || isa<CompoundStmt, SwitchCase, LabelStmt>(Body) ||
        !startsInText(Body->getBeginLoc()))
      return true;
    if (const std::optional<ByteSpan> Span = statementSpan(Body))
      Points.Blocks.push_back({*Span, false, inConstexpr(), {{*Span}}});
    return true;
  }

  bool addSlot(const Expr *Node, ExprSlot Slot) {
    const std::optional<ByteSpan> Span = Node ? exactSpan(Node) : std::nullopt;
    if (!Span || !Snippet(Span->in(Text)).isExpression())
      return false;
    Slot.Span = *Span;
    Slot.InConstexpr = Current ? inConstexpr() : Slot.Kind != ExprSlot::Global;
    Points.Slots.push_back(std::move(Slot));
    return true;
  }

  void addCondition(const Expr *Node) {
    addSlot(Node, {{}, ExprSlot::Condition, "int", true});
  }

  /// Empty unless it is a built-in number of at most eight bytes.
  std::string spellNumber(QualType Type) const {
    const auto *Builtin = Type->getAs<BuiltinType>();
    if (!Builtin || !(Builtin->isInteger() || Builtin->isFloatingPoint()) ||
        Context.getTypeSize(Builtin) > 64)
      return "";
    if (Builtin->isBooleanType())
      return Context.getLangOpts().CPlusPlus ? "bool" : "_Bool";
    return Builtin->getName(Context.getPrintingPolicy()).str();
  }

  bool addNumber(const Expr *Node, QualType Type) {
    const std::string Spelling = spellNumber(Type);
    return Current && !Spelling.empty() &&
           addSlot(Node, {{}, ExprSlot::Scalar, Spelling, true});
  }

  /// The outermost numbers and strings of an initialiser outside any body.
  void addDetached(const Stmt *Node) {
    if (!Node || isa<LambdaExpr, ConstantExpr, CXXDefaultArgExpr>(Node))
      return;
    if (const auto *Value = dyn_cast<Expr>(Node);
        Value && Value->isPRValue() && !Value->getType().isNull()) {
      const auto *String = dyn_cast<StringLiteral>(Value->IgnoreImpCasts());
      const std::string Number = spellNumber(Value->getType());
      const bool IsText =
          String && String->isOrdinary() && Value->getType()->isPointerType();
      if ((IsText || !Number.empty()) &&
          addSlot(Value, {.Kind = ExprSlot::Initializer,
                          .Type = Number.empty() ? "const char *" : Number,
                          .Comparable = !Number.empty(),
                          .IsDetached = true}))
        return;
    }
    for (const Stmt *Child : Node->children())
      addDetached(Child);
  }

  /// The schema writes its declaration anew, so that has to be a plain one.
  void addGlobal(const VarDecl &Variable) {
    const std::string Type = spellNumber(Variable.getType());
    const auto Whole = outerSpan(Variable.getSourceRange());
    if (!Type.empty() && Whole && Variable.getLocation().isFileID() &&
        Variable.getInitStyle() == VarDecl::CInit &&
        Snippet(Whole->in(Text)).isExpression() &&
        Text.substr(Whole->End).ltrim().starts_with(";") &&
        Globals.holds(Variable))
      addSlot(Variable.getInit(), {.Kind = ExprSlot::Global,
                                   .Type = Type,
                                   .Comparable = true,
                                   .Declaration = Whole->Begin,
                                   .Name = Variable.getName().str()});
  }

  void addMember(const FieldDecl *Field, const Expr *Init) {
    if (!Field || !Init || !Field->getType()->isScalarType() ||
        !Context.getLangOpts().CPlusPlus11)
      return;
    // `N{1}`, and `N(1)` in a template.
    if (isa<InitListExpr, ParenListExpr>(Init) &&
        llvm::hasSingleElement(Init->children()))
      Init = cast<Expr>(*Init->child_begin());
    const std::string Number = spellNumber(Field->getType());
    addSlot(Init,
            {{},
             ExprSlot::Initializer,
             Number.empty() ? format("__typeof__(this->{0})", Field->getName())
                            : Number,
             !Number.empty()});
  }

  ASTContext &Context;
  const SourceManager &SM;
  StringRef Text;
  SwitchPoints &Points;
  const FunctionDecl *Current = nullptr;
  llvm::DenseMap<FileID, bool> IsOurs;
  SettableGlobals Globals;
};

} // namespace

SwitchPoints findSwitchPoints(const ParsedFile &File) {
  const auto Guard = File.lock();
  SwitchPoints Points;
  SwitchPointFinder(File, Points).TraverseAST(File.ast().getASTContext());
  Points.Names = findPureNames(File.ast());
  for (ExprSlot &Slot : Points.Slots)
    Slot.IsPure =
        Snippet(Slot.Span.in(File.source().Text)).isPure(Points.Names);
  for (Block &Body : Points.Blocks)
    for (Block::Item &Item : Body.Items)
      Item.CutsConditional =
          Snippet(Item.Span.in(File.source().Text)).cutsConditional();
  return Points;
}

} // namespace repair::schemata
