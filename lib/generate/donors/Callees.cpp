#include "generate/donors/Values.h"

#include "compat/Types.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

/// Standard functions and methods that are taken for one another.
static constexpr StringRef Confusable[] = {
    "min max",
    "fmin fmax",
    "min_element max_element",
    "floor ceil round trunc",
    "abs fabs labs llabs",
    "sin cos tan",
    "log log2 log10",
    "lower_bound upper_bound",
    "all_of any_of none_of",
    "find_if find_if_not",
    "sort stable_sort",
    "partition stable_partition",
    "memcpy memmove",
    "strcpy strcat",
    "strncpy strncat",
    "strchr strrchr",
    "strcmp strcasecmp",
    "strspn strcspn",
    "atoi atol atoll atof",
    "stoi stol stoll stoul stoull stod",
    "strtol strtoul strtoll strtoull",
    "toupper tolower",
    "isalpha isdigit isalnum isspace isblank isupper islower isxdigit ispunct "
    "isprint",
    "front back",
    "begin end",
    "cbegin cend",
    "rbegin rend",
    "push_back push_front",
    "pop_back pop_front",
    "emplace_back emplace_front",
    "size capacity",
    "resize reserve",
    "find rfind find_first_of find_last_of find_first_not_of find_last_not_of",
    "starts_with ends_with",
    "append assign",
    "emplace try_emplace insert_or_assign",
    "get release",
    "get peek",
    "eof fail good bad",
    "next prev"};

double fitsParameter(const Node &Argument, QualType Parameter) {
  const auto *Value = dyn_cast<Expr>(Argument.Syntax);
  if (!Value)
    return 0;
  const QualType Type = Argument.type();
  if (Parameter->isLValueReferenceType() &&
      !Parameter.getNonReferenceType().isConstQualified())
    return Value->isLValue() && !Type.isConstQualified() &&
           (isSameType(Type, Parameter) ||
            (sortOf(Type) == Sort::Class &&
             fit(Type, Parameter) >= KindredFit));
  if (Parameter->isRValueReferenceType() && Value->isLValue())
    return 0;
  if (sortOf(Parameter) == Sort::Pointer && Argument.isConstant() &&
      !isText(Type))
    return sortOf(Argument.wanted()) == Sort::Pointer;
  if (Argument.is<StringLiteral>() && sortOf(Parameter) == Sort::Pointer &&
      !pointeeOf(Parameter).isConstQualified())
    return 0;
  return std::max(fit(Type, Parameter), fit(Argument.wanted(), Parameter));
}

/// How well the function takes the call's arguments and gives its result.
static Facts calleeFit(const FunctionDecl &New, const Call &Old) {
  if (Old.Arguments.size() < New.getMinRequiredArguments() ||
      (Old.Arguments.size() > New.getNumParams() && !New.isVariadic()) ||
      (Old.Callee && New.isVariadic() != Old.Callee->isVariadic()))
    return fitting(0);
  double Fit = 1;
  for (auto [Argument, Parameter] : llvm::zip(Old.Arguments, New.parameters()))
    Fit *= fitsParameter(*Argument, Parameter->getType());
  const Node &Whole = *Old.Whole;
  const QualType Result = New.getReturnType(), Was = Whole.type();
  if (!Whole.isValue()) {
    const bool Same = isSameType(Result, Was);
    if (isQuery(New) || (!Same && New.hasAttr<WarnUnusedResultAttr>()))
      return fitting(0);
    return {fitting(Fit), when(!Same, "callee.other-unused-result")};
  }
  if (Whole.Use == Role::Target || Whole.Use == Role::Object)
    return fitting(Fit * (Old.Callee &&
                          Result.getCanonicalType() ==
                              Old.Callee->getReturnType().getCanonicalType()));
  const double Direct = std::max(fit(Result, Was), fit(Result, Whole.wanted()));
  // `String(a.c_str())` takes a string as well.
  const Node *Parent = Whole.Parent;
  if (Direct < 1 && Parent && Parent->is<CXXFunctionalCastExpr>() &&
      isSameType(Result, Parent->type()))
    return {fitting(Fit), "callee.gives-the-cast-type"};
  return fitting(Fit * Direct);
}

static QualType classCalledOn(const Scope &Here, const Call &Old) {
  const auto *Access = Old.Whole->left().as<MemberExpr>();
  if (Access && Old.Object)
    return Access->isArrow() ? pointeeOf(Old.Object->type())
                             : Old.Object->type();
  const QualType Own = compat::declaredType(
      Access && Here.self() ? *Here.self()
                            : *cast<CXXMethodDecl>(Old.Callee)->getParent());
  return Access && Here.isConstSelf() ? Own.withConst() : Own;
}

static std::vector<const FunctionDecl *> rivalsOf(const Scope &Here,
                                                  const Call &Old) {
  std::vector<const FunctionDecl *> Rivals;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Old.Callee)) {
    const QualType Class = classCalledOn(Here, Old);
    for (const ValueDecl *Member : membersOf(Class))
      if (const auto *Other = dyn_cast<CXXMethodDecl>(Member))
        if (Other->isStatic() ||
            (Method->isInstance() &&
             (Other->isConst() || !Class.isConstQualified())))
          Rivals.push_back(Other);
    return Rivals;
  }
  const DeclContext *Home = Old.Callee->getDeclContext()->getRedeclContext();
  const bool Qualified = Old.Whole->Bytes.Begin != Old.Name.Begin;
  for (const FunctionDecl *Other : llvm::concat<const FunctionDecl *const>(
           Here.Index.Functions, Here.Index.Library))
    if (Qualified ? Other->getDeclContext()->getRedeclContext()->Equals(Home)
                  : Here.spell(*Other) == nameOf(*Other))
      Rivals.push_back(Other);
  // A library's other functions share a prefix, whether or not they are called.
  if (const auto [Prefix, Rest] = Old.name().split('_');
      !Prefix.empty() && !Rest.empty() && Home->isTranslationUnit() &&
      llvm::is_contained(Here.Index.Library, Old.Callee))
    for (const Decl *Declared : Old.Callee->getLexicalDeclContext()->decls())
      if (const auto *Other = dyn_cast<FunctionDecl>(Declared);
          Other && nameOf(*Other).split('_').first == Prefix &&
          !Other->isReferenced())
        Rivals.push_back(Other);
  return Rivals;
}

static bool isAvailable(const Scope &Here, const Call &Old, StringRef Name) {
  if (isa_and_nonnull<CXXMethodDecl>(Old.Callee)) {
    const CXXRecordDecl *Class = classCalledOn(Here, Old)->getAsCXXRecordDecl();
    const IdentifierInfo *Id = &Here.Index.Context.Idents.get(Name);
    return Class &&
           (!Class->lookup(Id).empty() ||
            !cast<CXXMethodDecl>(Old.Callee)->getParent()->lookup(Id).empty());
  }
  // On a dependent type, nothing is known.
  if (!Old.Callee && Old.Whole->Macro.empty())
    return true;
  const bool InStd = Old.Callee && Old.Callee->isInStdNamespace();
  return Here.sees(Here.Index.Context.Idents.get(Name)) ||
         !Here.Index.lookup(concat(InStd ? "std::" : "", Name)).empty();
}

/// A macro's argument may be a label, a type or unused, and is then no node.
static size_t argumentsWrittenIn(const Call &Use) {
  const Document &File = *Use.Whole->File;
  const ArrayRef<Span> Tokens = File.tokensIn({Use.Name.End, Use.close()});
  size_t Count = Tokens.size() > 1;
  int Depth = 0;
  for (const Span Token : Tokens) {
    const StringRef Text = File.text(Token);
    Depth += (Text == "(") - (Text == ")");
    Count += Depth == 1 && Text == ",";
  }
  return Count;
}

/// A macro declares no types, so its uses have to show them.
static bool areUsedAlike(const Call &A, const Call &B) {
  const auto ResultOf = [](const Call &Use) {
    return Use.Whole->Use == Role::Condition ? Sort::Bool
           : Use.Whole->isValue()            ? sortOf(Use.Whole->type())
                                             : Sort::Other;
  };
  const auto Agree = [](const Node *X, const Node *Y) {
    const QualType Given = X->type(), Taken = Y->type();
    const auto IsRecord = [](QualType Type) {
      return sortOf(Type) == Sort::Class ||
             sortOf(pointeeOf(Type)) == Sort::Class;
    };
    return sortOf(Given) == sortOf(Taken) &&
           (!IsRecord(Taken) || fit(Given, Taken) > 0);
  };
  return ResultOf(A) == ResultOf(B) &&
         argumentsWrittenIn(A) == argumentsWrittenIn(B) &&
         std::ranges::equal(A.Arguments, B.Arguments, Agree);
}

/// Of a macro that has no use, only the names of the parameters tell.
static bool takesTheSame(const Scope &Here, const MacroInfo &New,
                         const Call &Old) {
  const MacroInfo *Own =
      Here.Index.Macros
          .getMacroDefinitionAtLoc(&Here.Index.Context.Idents.get(Old.name()),
                                   Old.Whole->File->locationOf(Old.Name.Begin))
          .getMacroInfo();
  return Own && Own->params() == New.params();
}

static Donors otherMacros(const Scope &Here, const Call &Old) {
  llvm::StringMap<bool> UsedAlike;
  const size_t Written = argumentsWrittenIn(Old);
  for (const auto *Pieces :
       {&Here.Index.Clauses, &Here.Index.Values, &Here.Index.Statements})
    for (const Fragment &Piece : *Pieces)
      if (!Piece.source().Macro.empty())
        if (const std::optional<Call> Use = callOf(Piece.source()))
          UsedAlike[Use->name()] |= areUsedAlike(Old, *Use);
  Donors Found;
  for (const MacroDefined &Macro : Here.Index.Defines) {
    const StringRef Name = Macro.Name->getName();
    const double Alike = similarity(Name, Old.name());
    const auto Used = UsedAlike.find(Name);
    if (Macro.Info->isFunctionLike() && Macro.Info->getNumParams() == Written &&
        (Used == UsedAlike.end()
             ? Alike >= ConfusableNames && takesTheSame(Here, *Macro.Info, Old)
             : Used->second) &&
        Here.sees(*Macro.Name))
      Found.push_back(
          {{Name.str()},
           {measure("callee.macro-similarity", Alike),
            measure("callee.macro-relevance", Here.relevance(Name))}});
  }
  return Found;
}

Donors otherCallees(const Scope &Here, const Call &Old, size_t Limit) {
  if (Old.name().empty() ||
      !(Old.Whole->is<CallExpr>() || !Old.Whole->Macro.empty()) ||
      (Old.Callee && nameOf(*Old.Callee) != Old.name()))
    return {};
  Donors Found;
  if (!Old.Whole->Macro.empty())
    Found = otherMacros(Here, Old);
  for (StringRef Family : Confusable)
    if (llvm::is_contained(llvm::split(Family, ' '), Old.name()))
      for (StringRef Name : llvm::split(Family, ' '))
        if (isAvailable(Here, Old, Name))
          Found.push_back(
              {{Name.str()},
               measure("callee.confusable-with", Family.count(' '))});
  if (Old.Callee)
    for (const FunctionDecl *Other : rivalsOf(Here, Old)) {
      const StringRef Name = nameOf(*Other);
      if (Name.empty() || Other == Here.Frame.Function)
        continue;
      const Facts Fit = calleeFit(*Other, Old);
      // By their types, `scanf` would do for `printf`.
      const bool Untyped =
          Other->isVariadic() && llvm::is_contained(Here.Index.Library, Other);
      if (Fit.score() > 0 && !Untyped && Here.sees(*Other) &&
          !Name.starts_with("_M_"))
        Found.push_back(
            {{Name.str()},
             {Fit, measure("callee.similarity", similarity(Name, Old.name())),
              measure("callee.relevance", Here.relevance(Name))}});
    }
  llvm::erase_if(Found,
                 [&](const Donor &Offer) { return Offer.Text == Old.name(); });
  return ranked(std::move(Found), Limit);
}

} // namespace repair::fix
