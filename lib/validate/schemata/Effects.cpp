#include "validate/schemata/Effects.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace repair::schemata {

using namespace clang;

const llvm::StringSet<> &standardReaders() {
  constexpr StringRef Listed =
      "__builtin_expect abs labs llabs fabs sqrt pow floor ceil round min max "
      "isnan isinf isalnum isalpha isblank iscntrl isdigit islower isprint "
      "ispunct isspace isupper isxdigit tolower toupper strlen strcmp strncmp "
      "strchr strrchr strstr memcmp size length empty capacity begin end "
      "cbegin "
      "cend rbegin rend front back top data c_str find count contains compare "
      "substr starts_with ends_with has_value holds_alternative distance good "
      "eof fail";
  static const llvm::StringSet<> Names = [&] {
    llvm::StringSet<> All;
    for (StringRef Name : llvm::split(Listed, ' '))
      All.insert(Name);
    return All;
  }();
  return Names;
}

bool isStandard(const Decl &Declared) {
  for (const DeclContext *Around = Declared.getDeclContext(); Around;
       Around = Around->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Around))
      if (Space->isStdNamespace() || Space->getName() == "__gnu_cxx")
        return true;
  return false;
}

static bool isOfSystem(const Decl &Declared) {
  return Declared.getASTContext().getSourceManager().isInSystemHeader(
      Declared.getLocation());
}

static const CXXRecordDecl *classOf(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class ? Class->getDefinition() : nullptr;
}

static std::vector<QualType> typeArgumentsOf(const CXXRecordDecl &Class) {
  std::vector<QualType> Types;
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(&Class))
    for (const TemplateArgument &Given : Instance->getTemplateArgs().asArray())
      for (const TemplateArgument &Argument :
           Given.getKind() == TemplateArgument::Pack ? Given.pack_elements()
                                                     : ArrayRef(Given))
        if (Argument.getKind() == TemplateArgument::Type)
          Types.push_back(Argument.getAsType());
  return Types;
}

/// A class of the standard library that holds values and nothing else.
static bool isStandardValue(const CXXRecordDecl &Class) {
  const StringRef Name = Class.getName();
  if (!isStandard(Class) || Name.contains("stream") || Name.contains("insert"))
    return false;
  return Name.contains_insensitive("iterator") || Name.contains("shared_ptr") ||
         llvm::is_contained<StringRef>(
             {"basic_string", "basic_string_view", "vector", "array", "deque",
              "span", "pair", "optional", "unique_ptr", "allocator"},
             Name);
}

/// One that a reader of tokens takes for a built-in that writes nothing.
static bool looksHarmless(OverloadedOperatorKind Operator) {
  return Operator != OO_None &&
         !CXXOperatorCallExpr::isAssignmentOp(Operator) &&
         !llvm::is_contained({OO_PlusPlus, OO_MinusMinus, OO_Call, OO_New,
                              OO_Delete, OO_Array_New, OO_Array_Delete},
                             Operator);
}

static bool isShift(OverloadedOperatorKind Operator) {
  return Operator == OO_LessLess || Operator == OO_GreaterGreater;
}

/// Their bodies are not parsed, so they are known by name.
static bool isPureInSystem(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (!isStandard(Function) && !Function.isExternC())
    return false;
  if (Function.getIdentifier() &&
      standardReaders().contains(Function.getName()))
    return true;
  if (Method && !isStandardValue(*Method->getParent()))
    return false;
  if (Function.getIdentifier())
    return Method && (Method->isConst() || Function.getName() == "at");
  const OverloadedOperatorKind Operator = Function.getOverloadedOperator();
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    return !Constructor->isMoveConstructor();
  return isa<CXXConversionDecl>(Function) ||
         (looksHarmless(Operator) && !isShift(Operator));
}

static bool isLocalValue(const Expr *Target) {
  const auto *Name = dyn_cast<DeclRefExpr>(Target->IgnoreParenImpCasts());
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
         !Variable->getType()->isReferenceType();
}

Effects::Effects(ArrayRef<const FunctionDecl *> Operators) {
  for (const FunctionDecl *Function : Operators) {
    const OverloadedOperatorKind Operator = Function->getOverloadedOperator();
    // What is printed does not make `<<` an effect: the stream does.
    for (const ParmVarDecl *Operand :
         Function->parameters().take_front(isShift(Operator) ? 1 : 2))
      if (const TagDecl *Type =
              Operand->getType().getNonReferenceType()->getAsTagDecl();
          Type && looksHarmless(Operator))
        OperatorsOf[Type->getCanonicalDecl()].push_back(Function);
  }
}

/// Copying and destroying it runs none of the project's code.
bool Effects::copiesQuietly(QualType Type) {
  const CXXRecordDecl *Class =
      Type->isReferenceType() ? nullptr : classOf(Type);
  if (!Class || Class->isTriviallyCopyable())
    return true;
  return isStandardValue(*Class) && Class->getName() != "unique_ptr" &&
         llvm::all_of(typeArgumentsOf(*Class),
                      [&](QualType Held) { return copiesQuietly(Held); });
}

/// The same for a parameter, to whose type an argument may be converted.
bool Effects::passesQuietly(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return copiesQuietly(Type) &&
         (!Class || isStandard(*Class) ||
          llvm::all_of(Class->ctors(), [&](const CXXConstructorDecl *Convert) {
            return !Convert->isConvertingConstructor(false) ||
                   Convert->getNumParams() == 0 ||
                   Convert->getMinRequiredArguments() > 1 ||
                   Convert->isCopyOrMoveConstructor() || isPure(*Convert);
          }));
}

bool Effects::isPureCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee)
    return false;
  if (!isStandard(*Callee))
    return isPure(*Callee);
  // The library compares with the project's operators.
  if ((!isa<CXXMethodDecl>(Callee) || isa<CXXMemberCallExpr>(Call)) &&
      llvm::any_of(Call.arguments(), [&](const Expr *Argument) {
        return hidesEffects(Argument->getType());
      }))
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const bool Steps = Callee->getOverloadedOperator() == OO_PlusPlus ||
                     Callee->getOverloadedOperator() == OO_MinusMinus;
  if (Steps && Method && isa<CXXOperatorCallExpr>(Call))
    return isStandardValue(*Method->getParent()) &&
           isLocalValue(Call.getArg(0));
  return isPure(*Callee);
}

bool Effects::isPureItself(const Stmt &Node) {
  if (const auto *Value = dyn_cast<Expr>(&Node))
    if (Value->isTypeDependent() ||
        (!Value->getType().isNull() && Value->getType().isVolatileQualified()))
      return false;
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return !Binary->isAssignmentOp() || isLocalValue(Binary->getLHS());
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return !Unary->isIncrementDecrementOp() ||
           isLocalValue(Unary->getSubExpr());
  if (const auto *Call = dyn_cast<CallExpr>(&Node))
    return isPureCall(*Call);
  if (const auto *Built = dyn_cast<CXXConstructExpr>(&Node))
    return copiesQuietly(Built->getType()) && isPure(*Built->getConstructor());
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&Node))
    return isPure(Default->getExpr());
  if (const auto *List = dyn_cast<InitListExpr>(&Node))
    return copiesQuietly(List->getType());
  if (const auto *Declares = dyn_cast<DeclStmt>(&Node))
    return llvm::none_of(Declares->decls(), [](const Decl *Local) {
      // A static one would keep the value of a call that the test never makes.
      const auto *Variable = dyn_cast<VarDecl>(Local);
      return Local->hasAttr<CleanupAttr>() ||
             (Variable && Variable->isStaticLocal() && Variable->getInit() &&
              Variable->getLangOpts().CPlusPlus &&
              !Variable->hasConstantInitialization());
    });
  return !isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AsmStmt, AtomicExpr,
              VAArgExpr, RecoveryExpr, CoroutineBodyStmt>(Node);
}

bool Effects::isPure(const Stmt *Code) {
  for (llvm::SmallVector<const Stmt *> Pending = {Code}; !Pending.empty();)
    if (const Stmt *Node = Pending.pop_back_val()) {
      if (!isPureItself(*Node))
        return false;
      llvm::append_range(Pending, Node->children());
    }
  return true;
}

bool Effects::examine(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Function.isWeak() ||
      (Method && Method->isVirtual() && !Method->hasAttr<FinalAttr>() &&
       !Method->getParent()->isEffectivelyFinal()))
    return false;
  // With these the compiler itself may add or drop calls.
  if (Function.hasAttr<PureAttr>() || Function.hasAttr<ConstAttr>() ||
      Function.isDeleted() ||
      (Method && isa<CXXConstructorDecl>(Method) && Function.isTrivial()))
    return true;
  if (isOfSystem(Function))
    return isPureInSystem(Function);
  const FunctionDecl *Defined = nullptr;
  const Stmt *Body = Function.getBody(Defined);
  if (!Body || !copiesQuietly(Function.getReturnType()))
    return false;
  for (const ParmVarDecl *Parameter : Function.parameters())
    if (!passesQuietly(Parameter->getType()) ||
        Parameter->hasUninstantiatedDefaultArg() ||
        !isPure(Parameter->getInit()))
      return false;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Defined))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      if (!isPure(Member->getInit()))
        return false;
  return isPure(Body);
}

bool Effects::isPure(const FunctionDecl &Function) {
  constexpr unsigned MaxCallDepth = 100;
  // While it is being examined, it counts as impure to its callees.
  if (const auto [Known, IsNew] = Pure.try_emplace(&Function, false);
      !IsNew || CallDepth == MaxCallDepth)
    return Known->second;
  const llvm::SaveAndRestore Deeper(CallDepth, CallDepth + 1);
  const bool Proven = examine(Function);
  return Pure[&Function] = Proven;
}

bool Effects::examine(const CXXRecordDecl &Class) {
  const auto HidesEffects = [&](QualType Type) { return hidesEffects(Type); };
  if (isStandard(Class))
    return Class.getName().ends_with("map") ||
           Class.getName().contains("stream") ||
           (!Class.getName().ends_with("_ptr") &&
            llvm::any_of(typeArgumentsOf(Class), HidesEffects));
  const auto HasEffect = [&](const FunctionDecl *Function) {
    // One that was not instantiated is not used so far, but a patch may use it.
    return (isa<CXXConversionDecl>(Function) ||
            looksHarmless(Function->getOverloadedOperator())) &&
           !isPure(*Function);
  };
  for (const Decl *Member : Class.decls())
    if (const FunctionDecl *Function = Member->getAsFunction();
        Function && HasEffect(Function))
      return true;
  return llvm::any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
    return hidesEffects(Base.getType());
  });
}

bool Effects::hidesEffects(QualType Type) {
  Type = Type.getNonReferenceType();
  if (Type.isVolatileQualified())
    return true;
  const TagDecl *Tag = Type->getAsTagDecl();
  if (!Tag)
    return false;
  Tag = Tag->getCanonicalDecl();
  // While it is being examined, the same holds as for a function.
  if (const auto [Known, IsNew] = Hides.try_emplace(Tag, true); !IsNew)
    return Known->second;
  const CXXRecordDecl *Class = classOf(Type);
  const bool Found =
      (Class && examine(*Class)) ||
      llvm::any_of(OperatorsOf.lookup(Tag), [&](const FunctionDecl *Operator) {
        return !isPure(*Operator);
      });
  return Hides[Tag] = Found;
}

} // namespace repair::schemata
