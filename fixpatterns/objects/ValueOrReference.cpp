#include "generate/FixPattern.h"
#include "objects/Copying.h"

namespace repair::fix {
namespace {

class ValueOrReference : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "value-or-reference",
            .Summary = "Makes a variable, loop variable, parameter or "
                       "capture a reference, or a copy.",
            .Before = "for (auto item : items)",
            .After = "for (auto &item : items)",
            .Limit = 8};
  }

  RewriteRules rules() const override {
    const auto Local = varDecl(hasLocalStorage(),
                               unless(hasType(hasCanonicalType(
                                   anyOf(arrayType(), rValueReferenceType())))))
                           .bind("variable");
    const auto Refers = varDecl(hasType(hasCanonicalType(referenceType())));
    return {onDeclaration(varDecl(Local, Refers), makeCopy),
            onDeclaration(varDecl(Local, unless(Refers)), makeReference),
            onSurroundings(lambdaExpr(), toggleCaptures)};
  }

  /// Adds or removes the `&` of one declaration of a variable.
  static std::optional<Edit> toggled(const Match &M, const VarDecl &Declared) {
    const Document *File = M.Index.documentOf(Declared.getLocation());
    const std::optional<unsigned> Name =
        File ? File->offset(Declared.getLocation()) : std::nullopt;
    if (!Name)
      return std::nullopt;
    const Span Before = File->tokenBefore(*Name);
    if (Declared.getType()->isReferenceType())
      return File->text(Before) == "&" ? std::optional(File->remove(Before))
                                       : std::nullopt;
    const StringRef Text = File->text();
    const bool OnType =
        !Text.contains(" &") || Text.count("& ") - Text.count("&& ") >
                                    Text.count(" &") - Text.count(" &&");
    return File->insert(OnType ? Before.End : *Name, "&");
  }

  /// In each declaration of the variable.
  static void toggle(const Match &M, StringRef Problem, const Facts &Why,
                     Proposals &Out) {
    const auto &Variable = *M.get<VarDecl>("variable");
    std::vector<const VarDecl *> Declarations = {&Variable};
    const auto *Parameter = dyn_cast<ParmVarDecl>(&Variable);
    if (const auto *Function =
            dyn_cast<FunctionDecl>(Variable.getDeclContext());
        Function && Parameter) {
      if (Function->isVirtualAsWritten() || isa<CXXConstructorDecl>(Function))
        return;
      for (const FunctionDecl *Other : Function->redecls())
        if (Other != Function)
          Declarations.push_back(
              Other->getParamDecl(Parameter->getFunctionScopeIndex()));
    }
    Edits Changes;
    for (const VarDecl *Declared : Declarations) {
      const std::optional<Edit> Change = toggled(M, *Declared);
      if (!Change)
        return;
      Changes.push_back(*Change);
    }
    Out.add(
        std::move(Changes),
        concat(Variable.getIdentifier() ? quote(Variable.getName()) : "this",
               Problem),
        {Why, when(!M.Line.declares(Variable),
                   "value-or-reference.only-used-here")});
  }

  static bool isCopyable(const CXXRecordDecl &Class) {
    return !Class.isAbstract() && hasCopyConstructor(Class) &&
           llvm::none_of(Class.ctors(),
                         [](const CXXConstructorDecl *Constructor) {
                           return Constructor->isCopyConstructor() &&
                                  Constructor->getAccess() != AS_public;
                         });
  }

  static void makeCopy(const Match &M, Proposals &Out) {
    const auto &Variable = *M.get<VarDecl>("variable");
    const CXXRecordDecl *Class =
        Variable.getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (!Class || !Class->hasDefinition() || isCopyable(*Class))
      toggle(M, " should be a copy, not a reference",
             isa<ParmVarDecl>(Variable)
                 ? "value-or-reference.copies-a-parameter"
                 : "value-or-reference.copies-a-local",
             Out);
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

  static bool couldBind(const VarDecl &Variable) {
    const Expr *Source = Variable.getInit()
                             ? Variable.getInit()->IgnoreUnlessSpelledInSource()
                             : nullptr;
    return Source && Source->isLValue() && !Source->refersToBitField() &&
           isSameType(Source->getType(), Variable.getType()) &&
           (!Source->getType().isConstQualified() ||
            Variable.getType().isConstQualified());
  }

  static void makeReference(const Match &M, Proposals &Out) {
    const auto &Variable = *M.get<VarDecl>("variable");
    if (!M.Style.IsCxx)
      return;
    const bool Changed = isChangedIn(*M.Line.Bodies.front(), Variable);
    const bool IsObject = Variable.getType()->getAsCXXRecordDecl() ||
                          Variable.isCXXForRangeDecl();
    if (isa<ParmVarDecl>(Variable) ? Changed : couldBind(Variable))
      toggle(M, " should be a reference, not a copy",
             Changed ? when(!IsObject, "value-or-reference.binds-a-scalar")
                     : "value-or-reference.binds-what-is-not-changed",
             Out);
  }

  static void toggleCaptures(const Match &M, Proposals &Out) {
    const Node &Lambda = M.root();
    const LambdaExpr &Syntax = *Lambda.as<LambdaExpr>();
    if (!M.Line.overlaps(Lambda))
      return;
    const bool ByCopy = Syntax.getCaptureDefault() == LCD_ByCopy;
    if (const auto Default = Lambda.token(Syntax.getCaptureDefaultLoc());
        Default && Syntax.explicit_captures().empty())
      Out.add({M.File.replace(*Default, ByCopy ? "&" : "=")},
              concat("the lambda should capture by ",
                     ByCopy ? "reference" : "copy"),
              "value-or-reference.capture");
    for (const LambdaCapture &Capture : Syntax.explicit_captures()) {
      const std::optional<Span> Name = Capture.capturesVariable()
                                           ? Lambda.token(Capture.getLocation())
                                           : std::nullopt;
      if (!Name || Syntax.getCaptureDefault() != LCD_None)
        continue;
      const bool Refers = Capture.getCaptureKind() == LCK_ByRef;
      if (!Refers && Syntax.isInitCapture(&Capture) &&
          !couldBind(*cast<VarDecl>(Capture.getCapturedVar())))
        continue;
      Out.add({Refers ? M.File.remove(M.File.tokenBefore(Name->Begin))
                      : M.File.insert(Name->Begin, "&")},
              concat(quote(M.File.text(*Name)), " should be captured by ",
                     Refers ? "copy" : "reference"),
              "value-or-reference.capture");
    }
  }
};

REGISTER_FIX_PATTERN(ValueOrReference);

} // namespace
} // namespace repair::fix
