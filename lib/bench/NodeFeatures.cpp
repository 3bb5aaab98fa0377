#include "bench/NodeFeatures.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::bench {
namespace {

using namespace clang;
using enum Category;

/// A feature, and whether the node at hand shows it.
struct FeatureTest {
  bool Shown;
  Category Kind;
  const char *Name;
};

void addSigns(FeatureSet &Found, std::initializer_list<FeatureTest> Signs) {
  for (const FeatureTest &Test : Signs)
    if (Test.Shown)
      Found.insert({Test.Kind, Test.Name});
}

/// Names in `std`, and C's functions. A final '*' stands for any ending.
constexpr struct {
  Category Kind;
  const char *Name, *Members;
} LibraryParts[] = {
    {Library, "containers",
     "vector deque list forward_list array span map multimap set multiset "
     "unordered_* stack queue priority_queue bitset pair tuple"},
    {Library, "algorithms and ranges",
     "ranges sort stable_sort partial_sort nth_element find* count* copy* "
     "fill* remove* replace* reverse* rotate* unique transform for_each* "
     "accumulate reduce iota all_of any_of none_of equal* search* "
     "binary_search lower_bound upper_bound min max min_element max_element "
     "clamp swap qsort bsearch"},
    {Library, "strings and streams",
     "basic_* to_string sto* getline endl cin cout cerr format* regex* str* "
     "printf fprintf sprintf snprintf scanf fscanf sscanf puts fputs gets "
     "fgets getchar putchar fopen fread fwrite"},
    {Library, "smart pointers",
     "unique_ptr shared_ptr weak_ptr make_unique make_shared"},
    {Library, "RTTI", "type_info type_index any any_cast"},
    {Library, "threads",
     "thread jthread this_thread mutex recursive_mutex shared_mutex lock_guard "
     "unique_lock scoped_lock atomic* condition_variable* future promise async "
     "pthread_*"},
    {Library, "coroutines", "coroutine_handle suspend_*"},
    {Functional, "std::function", "function bind"},
    {TypeSystem, "unions and variants", "variant visit"},
    {TypeSystem, "optionals", "optional nullopt make_optional"},
};

/// The name in `std` that a declaration has or is part of, or "".
StringRef libraryNameOf(const NamedDecl &Used) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&Used);
      Function && Function->isExternC() && !Function->isDefined() &&
      Used.getIdentifier())
    return Used.getName();
  for (const auto *Part = &Used; Part;
       Part = dyn_cast<NamedDecl>(Part->getDeclContext()))
    if (Part->isInStdNamespace())
      return Part->getIdentifier() ? Part->getName() : "";
  return "";
}

void addLibraryUse(const NamedDecl *Used, FeatureSet &Found) {
  const StringRef Name = Used ? libraryNameOf(*Used) : "";
  for (const auto &Part : LibraryParts)
    for (StringRef Member : llvm::split(Part.Members, ' '))
      if (Member.consume_back("*") ? Name.starts_with(Member) : Name == Member)
        Found.insert({Part.Kind, Part.Name});
}

void addUseOf(const ValueDecl &Used, FeatureSet &Found) {
  addLibraryUse(&Used, Found);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Used);
  const auto *Variable = dyn_cast<VarDecl>(&Used);
  addSigns(Found,
           {{isa<EnumConstantDecl>(Used), Standard, "enums"},
            {(Method && Method->isStatic()) ||
                 (Variable && Variable->isStaticDataMember()),
             ObjectOriented, "static members"},
            {Method && Method->isVirtual(), ObjectOriented, "overriding"}});
}

bool isOverloaded(const FunctionDecl &Function) {
  const auto Namesakes = Function.getDeclContext()->getRedeclContext()->lookup(
      Function.getDeclName());
  return Function.isOverloadedOperator() ||
         llvm::count_if(Namesakes, [](const NamedDecl *Namesake) {
           return !Namesake->isImplicit();
         }) > 1;
}

void addCall(const CallExpr &Call, FeatureSet &Found) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee) {
    addSigns(Found, {{Call.getCallee()->getType()->isFunctionPointerType(),
                      Functional, "function pointers"}});
    return;
  }
  const auto *Name =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const bool IsInstance = Callee->getPrimaryTemplate() != nullptr;
  addSigns(Found, {{Callee->isVariadic(), Standard, "variadics"},
                   {isOverloaded(*Callee), ObjectOriented, "overloading"},
                   {Method && Method->getOverloadedOperator() == OO_Call &&
                        !Method->getParent()->isLambda(),
                    Functional, "functors"},
                   {IsInstance, Parametric, "template instances"},
                   {IsInstance && Name && !Name->hasExplicitTemplateArgs(),
                    Inference, "deduced template arguments"}});
}

void addCast(const CastExpr &Cast, FeatureSet &Found) {
  const CastKind Kind = Cast.getCastKind();
  const auto *Implicit = dyn_cast<ImplicitCastExpr>(&Cast);
  const bool Converts = llvm::is_contained(
      {CK_IntegralCast, CK_IntegralToFloating, CK_FloatingToIntegral,
       CK_FloatingCast, CK_IntegralToBoolean, CK_PointerToBoolean,
       CK_UserDefinedConversion, CK_ConstructorConversion},
      Kind);
  addSigns(Found, {{!Implicit, Standard, "casts"},
                   {Implicit && !Implicit->isPartOfExplicitCast() && Converts,
                    Other, "implicit conversions"},
                   {Kind == CK_DerivedToBase || Kind == CK_BaseToDerived ||
                        Kind == CK_Dynamic,
                    TypeSystem, "subtyping"}});
}

void addRecord(const CXXRecordDecl &Record, FeatureSet &Found) {
  const unsigned Bases =
      Record.isThisDeclarationADefinition() ? Record.getNumBases() : 0;
  addSigns(Found,
           {{Bases > 0, ObjectOriented, "inheritance"},
            {Bases > 1, ObjectOriented, "multiple inheritance"},
            {!Record.getDeclContext()->getRedeclContext()->isFileContext(),
             ObjectOriented, "nested and local classes"}});
}

void addFunction(const FunctionDecl &Function, FeatureSet &Found) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function);
  addUseOf(Function, Found);
  addSigns(
      Found,
      {{Function.isVariadic(), Standard, "variadics"},
       {isOverloaded(Function), ObjectOriented, "overloading"},
       {Constructor && Constructor->isDelegatingConstructor(), ObjectOriented,
        "delegating constructors"},
       {Function.getDescribedFunctionTemplate() != nullptr, Parametric,
        "function templates"},
       {Method && Method->getParent()->getDescribedClassTemplate(), Parametric,
        "class templates"},
       {Function.getDeclaredReturnType()->getContainedAutoType() != nullptr,
        Inference, "auto returns"},
       {Function.getDescribedFunctionTemplate() &&
            Function.getDescribedFunctionTemplate()->isAbbreviated(),
        Inference, "auto parameters"},
       {Function.isInExternCContext(), Other, "extern \"C\""},
       {Function.isConstexprSpecified(), Other, "constexpr"},
       {Function.isInlineSpecified(), Other, "inline"}});
}

void addVariable(const VarDecl &Variable, FeatureSet &Found) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Variable);
  const QualType Plain = Variable.getType().getNonReferenceType();

  addSigns(
      Found,
      {{Variable.isStaticDataMember(), ObjectOriented, "static members"},
       {Plain->getContainedAutoType() != nullptr, Inference, "auto variables"},

       {Parameter && Parameter->hasDefaultArg(), Other, "default arguments"},
       {Variable.isConstexpr(), Other, "constexpr"},
       {Variable.isInlineSpecified(), Other, "inline"}});
}

} // namespace

void addFeaturesOf(const clang::Stmt &Node, FeatureSet &Found) {
  const auto *Binary = dyn_cast<BinaryOperator>(&Node);
  const auto *Unary = dyn_cast<UnaryOperator>(&Node);
  const auto *This = dyn_cast<CXXThisExpr>(&Node);
  addSigns(
      Found,
      {{(Binary && (Binary->isAdditiveOp() || Binary->isMultiplicativeOp() ||
                    Binary->isShiftOp() || Binary->isBitwiseOp())) ||
            (Unary && Unary->isIncrementDecrementOp()),
        Standard, "arithmetic"},
       {isa<CompoundAssignOperator>(Node), Standard, "compound assignment"},
       {isa<ArraySubscriptExpr>(Node), Standard, "arrays"},
       {isa<IfStmt, SwitchStmt, AbstractConditionalOperator>(Node), Standard,
        "conditionals"},
       {isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node), Standard,
        "loops"},
       {isa<CXXTryStmt, CXXThrowExpr>(Node), Standard, "try/catch"},
       {This && !This->isImplicit(), ObjectOriented, "this"},
       {Binary && Binary->isPtrMemOp(), ObjectOriented, "member pointers"},
       {isa<LambdaExpr>(Node), Functional, "lambdas"},
       {isa<ConceptSpecializationExpr, RequiresExpr>(Node), Parametric,
        "concepts"},
       {isa<PackExpansionExpr, CXXFoldExpr, SizeOfPackExpr>(Node), Parametric,
        "packs"},
       {isa<CXXTypeidExpr, CXXDynamicCastExpr>(Node), Library, "RTTI"},
       {isa<CoroutineSuspendExpr, CoreturnStmt>(Node), Library, "coroutines"},
       {isa<AttributedStmt>(Node), Other, "attributes"},
       {isa<DesignatedInitExpr>(Node), Other, "designated initialisers"},
       {llvm::any_of(Node.children(),
                     [](const Stmt *Child) {
                       return isa_and_nonnull<CXXDefaultArgExpr>(Child);
                     }),
        Other, "default arguments"}});
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
    addUseOf(*Name->getDecl(), Found);
  else if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    addUseOf(*Member->getMemberDecl(), Found);
  else if (const auto *Call = dyn_cast<CallExpr>(&Node))
    addCall(*Call, Found);
  else if (const auto *Cast = dyn_cast<CastExpr>(&Node))
    addCast(*Cast, Found);
}

void addFeaturesOf(const clang::Decl &Node, FeatureSet &Found) {
  const auto *Record = dyn_cast<RecordDecl>(&Node);
  const auto *Parameter = dyn_cast<TemplateTypeParmDecl>(&Node);
  addSigns(
      Found,
      {{isa<EnumDecl>(Node), Standard, "enums"},
       {isa<AccessSpecDecl, FriendDecl>(Node), ObjectOriented, "access"},
       {Node.hasAttr<FinalAttr>(), ObjectOriented, "final"},
       {isa<ClassTemplateDecl, ClassTemplateSpecializationDecl>(Node),
        Parametric, "class templates"},
       {isa<ConceptDecl>(Node) || (Parameter && Parameter->hasTypeConstraint()),
        Parametric, "concepts"},
       {isa<TemplateTemplateParmDecl>(Node), Parametric,
        "template template parameters"},
       {Node.isParameterPack(), Parametric, "packs"},
       {isa<DecompositionDecl>(Node), Inference, "structured bindings"},
       {isa<TypedefNameDecl>(Node), TypeSystem, "aliases"},
       {Record && Record->isUnion(), TypeSystem, "unions and variants"},
       {llvm::any_of(Node.attrs(),
                     [](const Attr *Attribute) {
                       return !Attribute->isImplicit() &&
                              !isa<FinalAttr, OverrideAttr>(Attribute);
                     }),
        Other, "attributes"}});
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Node))
    addRecord(*Class, Found);
  else if (const auto *Function = dyn_cast<FunctionDecl>(&Node))
    addFunction(*Function, Found);
  else if (const auto *Variable = dyn_cast<VarDecl>(&Node))
    addVariable(*Variable, Found);
}

void addFeaturesOf(clang::QualType Node, FeatureSet &Found) {
  const Type &Written = *Node;
  addSigns(
      Found,
      {{isa<EnumType>(Written), Standard, "enums"},
       {isa<ArrayType>(Written), Standard, "arrays"},
       {isa<MemberPointerType>(Written), ObjectOriented, "member pointers"},
       {Written.isFunctionPointerType() || Written.isFunctionReferenceType(),
        Functional, "function pointers"},
       {isa<TemplateSpecializationType>(Written), Parametric,
        "template instances"},
       {isa<DecltypeType>(Written), Inference, "decltype"},
       {isa<DeducedTemplateSpecializationType>(Written), Inference,
        "deduced template arguments"},
       {isa<BuiltinType>(Written) && Written.isArithmeticType(), TypeSystem,
        "primitives"},
       {isa<TypedefType>(Written), TypeSystem, "aliases"},
       {isa<DependentNameType, DependentTemplateSpecializationType>(Written),
        TypeSystem, "dependent types"},
       {Written.isUnionType(), TypeSystem, "unions and variants"},
       {isa<ReferenceType>(Written), TypeSystem, "references"}});
  if (const auto *Instance = dyn_cast<TemplateSpecializationType>(&Written))
    addLibraryUse(Instance->getTemplateName().getAsTemplateDecl(), Found);
  addLibraryUse(Written.getAsTagDecl(), Found);
}

} // namespace repair::bench
