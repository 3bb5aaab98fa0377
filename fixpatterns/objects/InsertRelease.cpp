#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class InsertRelease : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "insert-release",
            .Summary = "Frees memory before the last pointer to it is lost.",
            .Before = "if (!valid(copy))\n  return -1;",
            .After = "if (!valid(copy)) {\n  free(copy);\n  return -1;\n}",
            .Limit = 24};
  }

  RewriteRules rules() const override { return {onGap(stmt(), releaseEach)}; }

  static bool releases(StringRef Name) {
    return llvm::any_of<std::initializer_list<StringRef>>(
        {"free", "delete", "destroy", "release", "close", "unref", "decref",
         "dispose"},
        [&](StringRef Word) { return Name.contains_insensitive(Word); });
  }

  /// What a statement releases, if it does.
  static const Node *releasedBy(const Node *Statement) {
    if (Statement && Statement->is<CXXDeleteExpr>() &&
        !Statement->Children.empty())
      return &Statement->left();
    const auto Called = Statement ? callOf(*Statement) : std::nullopt;
    return Called && releases(Called->name()) && !Called->Arguments.empty()
               ? Called->Arguments.back()
               : nullptr;
  }

  /// The `new` or the call whose result something of that name is given.
  static const Expr *acquisitionIn(const Body &Code, StringRef Name) {
    const auto Acquires = [](const Expr *Value) {
      Value = Value ? Value->IgnoreParenCasts() : nullptr;
      return isa_and_nonnull<CXXNewExpr, CallExpr>(Value) ? Value : nullptr;
    };
    for (const Node &Part : Code.Nodes) {
      if (Part.Op == "=" && Part.isBinary() && Part.left().subject() == Name)
        if (const Expr *Value = Acquires(dyn_cast<Expr>(Part.right().Syntax)))
          return Value;
      if (const auto *Declaration = Part.as<DeclStmt>())
        for (const Decl *Declared : Declaration->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(Declared);
              Variable && nameOf(*Variable) == Name &&
              Acquires(Variable->getInit()))
            return Acquires(Variable->getInit());
    }
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Code.Declared))
      for (const CXXCtorInitializer *Member : Constructor->inits())
        if (Member->getMember() && nameOf(*Member->getMember()) == Name)
          return Acquires(Member->getInit());
    return nullptr;
  }

  static const Expr *acquisitionOf(const Match &M, const Donor &Pointer) {
    if (M.scope().hasLocal(Pointer.Text))
      return acquisitionIn(M.scope().Owner, Pointer.Subject);
    for (const Body *Code : M.Index.bodies())
      if (const Expr *Value = acquisitionIn(*Code, Pointer.Subject))
        return Value;
    return nullptr;
  }

  static Donors waysToRelease(const Match &M, const Donor &Pointer,
                              const Expr &Acquired) {
    if (const auto *New = dyn_cast<CXXNewExpr>(&Acquired))
      return {
          {{concat(New->isArray() ? "delete[] " : "delete ", Pointer.Text)}}};
    const FunctionDecl *Maker = cast<CallExpr>(Acquired).getDirectCallee();
    const bool IsLibrary = Maker && !M.Index.documentOf(Maker->getLocation());
    const StringRef Made = Maker ? nameOf(*Maker) : "";
    if (IsLibrary && !Made.contains("alloc") && !Made.contains("dup") &&
        !Made.contains("open"))
      return {};
    Donors Ways;
    const auto Offer = [&](const FunctionDecl &Function, const Facts &Why) {
      if (Function.getNumParams() != 1 || !releases(nameOf(Function)) ||
          !M.scope().sees(Function) || &Function == M.scope().Frame.Function)
        return;
      const QualType Takes = Function.getParamDecl(0)->getType();
      if (isSameType(Takes, Pointer.Type) ||
          (Takes->isVoidPointerType() && fit(Pointer.Type, Takes) > 0))
        Ways.push_back({M.Style.call(nameOf(Function), {Pointer}),
                        {Why, when(Takes->isVoidPointerType() &&
                                       !Made.contains_insensitive("alloc") &&
                                       !Made.contains_insensitive("dup"),
                                   "insert-release.of-any-type")}});
    };
    for (const FunctionDecl *Function : M.Index.Functions)
      Offer(*Function, when(IsLibrary, "insert-release.other-origin"));
    for (const StringRef Name : {"free", "fclose", "closedir"})
      for (const NamedDecl *Declared : M.Index.lookup(Name))
        if (const auto *Function = dyn_cast<FunctionDecl>(Declared))
          Offer(*Function, when(!IsLibrary, "insert-release.other-origin"));
    if (M.Style.IsCxx && !IsLibrary && !Pointer.Type->isVoidPointerType())
      Ways.push_back(
          {{concat("delete ", Pointer.Text)}, "insert-release.of-any-type"});
    return ranked(std::move(Ways), 3);
  }

  /// The pointers that the code after the gap can no longer reach.
  static Donors lostAt(const Match &M) {
    const Gap &Place = M.gap();
    const Node *Next = Place.Next;
    const Node *Owner = releasedBy(Next);
    const bool Ends = !Next || Next->leaves();
    const bool Destroys =
        isa_and_nonnull<CXXDestructorDecl>(M.scope().Frame.Function);
    Donors Lost;
    for (const Donor &Term : M.scope().terms()) {
      if (Term.Unset || Term.Type.isNull())
        continue;
      if (Owner && Owner->text() == Term.Text)
        llvm::append_range(Lost, M.scope().membersOf(Term));
      const bool IsOverwritten =
          Next && Next->Op == "=" && Next->left().text() == Term.Text;
      const bool IsHandedOn =
          Next && llvm::any_of(Next->subtree(), [&](const Node *Part) {
            return Part->text() == Term.Text;
          });
      if (IsOverwritten ||
          (Ends && !IsHandedOn && (M.scope().hasLocal(Term.Text) || Destroys)))
        Lost.push_back(Term);
    }
    std::erase_if(Lost, [](const Donor &Term) {
      return sortOf(Term.Type) != Sort::Pointer || Term.Subject.empty() ||
             Term.Text.ends_with(")");
    });
    return Lost;
  }

  static void releaseEach(const Match &M, Proposals &Out) {
    const bool Leaks = llvm::any_of(M.Line.Failure.Words, [](StringRef Word) {
      return Word.contains_insensitive("leak");
    });
    for (const Donor &Pointer : lostAt(M))
      if (const Expr *Acquired = acquisitionOf(M, Pointer))
        for (const Donor &Way : waysToRelease(M, Pointer, *Acquired))
          Out.insert(M.gap(), Way.derive({concat(Way.Text, ";")}),
                     when(!Leaks, "insert-release.no-leak-reported"));
  }
};

REGISTER_FIX_PATTERN(InsertRelease);

} // namespace
} // namespace repair::fix
