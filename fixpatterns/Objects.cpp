// C++ objects that are copied, moved or destroyed wrongly.
#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

#include "clang/AST/ASTContext.h"

namespace repair::fix {

static void cloneThis(const Site &At, Proposals &Out) {
  for (const Node *Use : At.Expressions) {
    const std::optional<Call> Called = callOf(*Use);
    const CXXRecordDecl *Self = At.scope(*Use).self();
    if (!Self || !(Use->is<CXXNewExpr>() || Called) ||
        Use->text().contains("this"))
      continue;
    QualType Made = Use->type();
    if (Use->is<CXXNewExpr>() ||
        (Called && Called->name().starts_with("make_")))
      Made = pointeeOf(Made);
    else if (!isa_and_nonnull<CXXConstructorDecl>(Called->Callee) ||
             (Use->Parent && Use->Parent->is<CXXNewExpr>()) || !Use->Parent)
      continue;
    if (!isSameType(Made, At.Index.Context.getRecordType(Self)))
      continue;
    const size_t Open = Use->text().find_first_of("({");
    const StringRef Name = nameOf(*Use->Owner->Declared);
    const bool Clones = Name.contains_insensitive("clone") ||
                        Name.contains_insensitive("copy") ||
                        Name.contains_insensitive("dup");
    Out.add({At.In.replace(Use->Bytes,
                           concat(Use->text().take_front(Open), "(*this)"))},
            "the new object should be a copy of this one", Clones ? 1 : 0.02);
  }
}
REGISTER_FIX_PATTERN(
    cloneThis, .Name = "clone-copy", .TBarId = "FP5", .Share = 25,
    .Summary =
        "Copies `*this` where a method makes a fresh object of its own class.",
    .Before = "return new Circle();", .After = "return new Circle(*this);");

/// Adds or removes the `&` of one declaration of a variable.
static std::optional<Edit> toggleReference(const Site &At,
                                           const DeclaratorDecl &Declared) {
  const Document *In = At.Index.documentOf(Declared.getLocation());
  const std::optional<unsigned> Name =
      In ? In->offset(Declared.getLocation()) : std::nullopt;
  if (!Name)
    return std::nullopt;
  const Span Before = In->tokenBefore(*Name);
  if (!Declared.getType()->isReferenceType()) {
    const bool OnType = !In->text().contains(" &") ||
                        In->text().count("& ") - In->text().count("&& ") >
                            In->text().count(" &") - In->text().count(" &&");
    return In->insert(OnType ? Before.End : *Name, "&");
  }
  if (In->text(Before) != "&")
    return std::nullopt;
  return In->remove(Before);
}

static bool isChangedIn(const Body &Code, const ValueDecl &Variable) {
  return llvm::any_of(Code.Nodes, [&](const Node &Use) {
    const Node *Whole = &Use;
    while (Whole->Use == Role::Object && Whole->Parent &&
           sortOf(Whole->type()) == Sort::Class)
      Whole = Whole->Parent;
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Whole->referent());
    return (Use.referent() == &Variable ||
            (isa_and_nonnull<BindingDecl>(Use.referent()) &&
             cast<BindingDecl>(Use.referent())->getDecomposedDecl() ==
                 &Variable)) &&
           (Whole->Use == Role::Target ||
            (Method && !Method->isConst() && !isQuery(*Method)));
  });
}

static void toggleVariable(const Site &At, const VarDecl &Variable,
                           Proposals &Out) {
  const QualType Type = Variable.getType();
  const bool Changed = isChangedIn(*At.Bodies.front(), Variable);
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Variable);
  const Expr *Source = Variable.getInit()
                           ? Variable.getInit()->IgnoreUnlessSpelledInSource()
                           : nullptr;
  if (!Variable.hasLocalStorage() || Type->isArrayType() ||
      Type->isRValueReferenceType() ||
      (!Type->isReferenceType() && !Parameter &&
       !(Source && Source->isLValue() && isSameType(Source->getType(), Type) &&
         (!Source->getType().isConstQualified() || Type.isConstQualified()))))
    return;
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  if (Type->isReferenceType() && Class && Class->hasDefinition() &&
      (Class->isAbstract() || Class->defaultedCopyConstructorIsDeleted() ||
       llvm::any_of(Class->ctors(), [](const CXXConstructorDecl *Next) {
         return Next->isCopyConstructor() &&
                (Next->isDeleted() || Next->getAccess() != AS_public);
       })))
    return;
  std::vector<const VarDecl *> Declarations = {&Variable};
  if (const auto *Function =
          Parameter ? dyn_cast<FunctionDecl>(Parameter->getDeclContext())
                    : nullptr) {
    if (Function->isVirtualAsWritten() || isa<CXXConstructorDecl>(Function) ||
        (!Changed && !Type->isReferenceType()))
      return;
    for (const FunctionDecl *Other : Function->redecls())
      if (Other != Function)
        Declarations.push_back(
            Other->getParamDecl(Parameter->getFunctionScopeIndex()));
  }
  Edits Changes;
  for (const VarDecl *Next : Declarations) {
    const std::optional<Edit> Change = toggleReference(At, *Next);
    if (!Change)
      return;
    Changes.push_back(*Change);
  }
  const double Weight = Type->isReferenceType() ? (Parameter ? 0.01 : 0.15)
                        : !Changed              ? 0.02
                        : Class || Variable.isCXXForRangeDecl() ? 1
                                                                : 0.2;
  Out.add(std::move(Changes),
          concat(Variable.getIdentifier() ? quote(Variable.getName()) : "this",
                 Type->isReferenceType()
                     ? " should be a copy, not a reference"
                     : " should be a reference, not a copy"),
          Weight * (llvm::is_contained(At.Declarations, &Variable) ? 1 : 0.5));
}

static void toggleCaptures(const Site &At, const Node &Lambda, Proposals &Out) {
  const LambdaExpr &Syntax = *Lambda.as<LambdaExpr>();
  const bool ByCopy = Syntax.getCaptureDefault() == LCD_ByCopy;
  if (const auto Default = Lambda.token(Syntax.getCaptureDefaultLoc());
      Default && Syntax.explicit_captures().empty())
    Out.add({At.In.replace(*Default, ByCopy ? "&" : "=")},
            ByCopy ? "the lambda should capture by reference"
                   : "the lambda should capture by copy",
            0.4);
  for (const LambdaCapture &Capture : Syntax.explicit_captures()) {
    const std::optional<Span> Name = Capture.capturesVariable()
                                         ? Lambda.token(Capture.getLocation())
                                         : std::nullopt;
    if (!Name || Syntax.getCaptureDefault() != LCD_None)
      continue;
    const bool Refers = Capture.getCaptureKind() == LCK_ByRef;
    Out.add({Refers ? At.In.remove(At.In.tokenBefore(Name->Begin))
                    : At.In.insert(Name->Begin, "&")},
            concat(quote(At.In.text(*Name)), " should be captured by ",
                   Refers ? "copy" : "reference"),
            0.4);
  }
}

static void valueOrReference(const Site &At, Proposals &Out) {
  if (!At.Form.IsCxx || At.Bodies.empty())
    return;
  llvm::SetVector<const VarDecl *> Variables;
  for (const DeclaratorDecl *Declared : At.declarationsInPlay())
    if (isa<VarDecl>(Declared))
      Variables.insert(cast<VarDecl>(Declared));
  for (const VarDecl *Variable : Variables)
    toggleVariable(At, *Variable, Out);
  for (const Body *Code : At.Bodies)
    for (const Node &Lambda : Code->Nodes)
      if (Lambda.is<LambdaExpr>() && Lambda.line() <= At.Line &&
          At.Line <= At.In.lineOf(Lambda.Bytes.End))
        toggleCaptures(At, Lambda, Out);
}
REGISTER_FIX_PATTERN(valueOrReference, .Name = "value-or-reference", .Share = 6,
                     .Limit = 8,
                     .Summary = "Makes a variable, loop variable, parameter or "
                                "capture a reference, or a copy.",
                     .Before = "for (auto item : items)",
                     .After = "for (auto &item : items)");

static void dropMove(const Site &At, Proposals &Out) {
  for (const Body *Code : At.Bodies)
    for (const Node &Move : Code->Nodes) {
      const std::optional<Call> Called =
          Move.is<CallExpr>() ? callOf(Move) : std::nullopt;
      if (!Called || Called->name() != "move" || Called->Arguments.size() != 1)
        continue;
      const Node &Moved = *Called->Arguments.front();
      const bool UsedHere = llvm::any_of(At.Expressions, [&](const Node *Use) {
        return Use->Bytes.Begin > Move.Bytes.End && Use->text() == Moved.text();
      });
      if (Move.line() == At.Line || UsedHere)
        Out.add({Move.replace(Moved.code())},
                concat(quote(Moved.text()),
                       " is still needed; it should be copied, not moved"),
                1);
    }
}
REGISTER_FIX_PATTERN(
    dropMove, .Name = "drop-move", .Share = 6,
    .Summary = "Copies an object that is used after it was moved from.",
    .Before = "log.push_back(std::move(name));",
    .After = "log.push_back(name);");

/// The step of a `for` loop, if it advances the iterator.
static const Node *stepOf(const Node &Erasure, const Node &Iterator) {
  const Node *Loop = loopAround(Erasure);
  const Node *Step = Loop && Loop->is<ForStmt>()
                         ? Loop->child(Loop->as<ForStmt>()->getInc())
                         : nullptr;
  return Step && Step->Op == "++" &&
                 Step->left().referent() == Iterator.referent()
             ? Step
             : nullptr;
}

static void eraseResult(const Site &At, Proposals &Out) {
  for (const Node *Statement : At.Statements) {
    const std::optional<Call> Erase = callOf(*Statement);
    if (!Erase || Erase->name() != "erase" || Erase->Arguments.size() != 1)
      continue;
    const Node &Iterator = *Erase->Arguments.front();
    if (!Iterator.isVariable() || isNumber(Iterator.type()) ||
        !isSameType(Iterator.type(), Statement->type()))
      continue;
    const std::string Message =
        "'erase' invalidates the iterator; keep the one it returns";
    Edits Changes = {At.In.insert(
        Statement->Bytes.Begin, concat(Iterator.text(), At.Form.spaced("=")))};
    const Node *Step = stepOf(*Statement, Iterator);
    const Node *Branch = Statement->Parent && Statement->Parent->isBlock()
                             ? Statement->Parent
                             : Statement;
    const Node *If = Branch->Parent;
    Out.add(Changes, Message, Step ? 0.2 : 1);
    if (!Step || !If || If->thenBranch() != Branch || If->elseBranch() ||
        If->next())
      continue;
    // The loop must then step only where nothing was erased.
    Changes.push_back(At.In.remove(
        {At.In.tokenBefore(Step->Outer.Begin).End, Step->Outer.End}));
    llvm::append_range(
        Changes, addBranch(*If,
                           At.Form.block("else", concat(Step->text(), ";"),
                                         Branch->isBlock()),
                           At.Form));
    Out.add(std::move(Changes), Message, 1);
  }
}
REGISTER_FIX_PATTERN(eraseResult, .Name = "erase-result", .Share = 25,
                     .Summary = "Keeps an iterator valid across `erase`.",
                     .Before = "items.erase(it);",
                     .After = "it = items.erase(it);");

static void makeDestructorVirtual(const Site &At, const CXXRecordDecl *Class,
                                  double Weight, Proposals &Out) {
  const CXXDestructorDecl *Destructor =
      Class && Class->hasDefinition() ? Class->getDestructor() : nullptr;
  const Document *In =
      Class && Class->hasDefinition()
          ? At.Index.documentOf(Class->getDefinition()->getLocation())
          : nullptr;
  const bool IsBase =
      In && llvm::any_of(At.Index.Classes, [&](const CXXRecordDecl *Other) {
        return !Other->isDependentType() && Other->isDerivedFrom(Class);
      });
  if (!In || (Destructor && Destructor->isVirtual()) ||
      !(IsBase || Class->isPolymorphic()))
    return;
  const std::string Message =
      concat("the destructor of ", quote(nameOf(*Class)), " should be virtual");
  if (Destructor && !Destructor->isImplicit()) {
    if (const auto Begin =
            In->offset(Destructor->getCanonicalDecl()->getBeginLoc()))
      Out.add({In->insert(*Begin, "virtual ")}, Message, Weight);
    return;
  }
  const std::string Text =
      concat("virtual ~", nameOf(*Class),
             In->Lang.CPlusPlus11 ? "() = default;" : "() {}");
  for (const Decl *Member : Class->getDefinition()->decls())
    if (const auto Begin = In->offset(Member->getBeginLoc());
        Begin && Member->getAccess() == AS_public && !Member->isImplicit() &&
        !isa<AccessSpecDecl>(Member))
      return Out.add({In->insert(*Begin, In->startsLine(*Begin)
                                             ? concat(Text, In->LineEnd,
                                                      In->indentAt(*Begin))
                                             : Text + " ")},
                     Message, Weight);
}

static void virtualDestructor(const Site &At, Proposals &Out) {
  llvm::SetVector<const CXXRecordDecl *> Owned;
  for (const Node *Use : At.Expressions) {
    if (const auto *Delete = Use->as<CXXDeleteExpr>();
        Delete && !Delete->getDestroyedType().isNull())
      makeDestructorVirtual(
          At, Delete->getDestroyedType()->getAsCXXRecordDecl(), 1, Out);
    if (Use->isValue() && methodOf(Use->wanted(), "release") &&
        !pointeeOf(Use->wanted()).isNull())
      Owned.insert(pointeeOf(Use->wanted())->getAsCXXRecordDecl());
  }
  for (const CXXRecordDecl *Class : Owned)
    makeDestructorVirtual(At, Class, 0.2, Out);
  for (const Body *Code : At.Entered)
    if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Code->Declared))
      makeDestructorVirtual(At, Destructor->getParent(), 1, Out);
}
REGISTER_FIX_PATTERN(virtualDestructor, .Name = "virtual-destructor",
                     .Share = 10, .Limit = 2,
                     .Summary = "Makes the destructor of a base class virtual.",
                     .Before = "~Shape() {}", .After = "virtual ~Shape() {}");

} // namespace repair::fix
