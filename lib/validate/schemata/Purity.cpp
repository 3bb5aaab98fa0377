#include "validate/schemata/Purity.h"

#include "validate/schemata/Effects.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Preprocessor.h"

namespace repair::schemata {
namespace {

using namespace clang;

/// These look like calls.
constexpr StringRef PureKeywords =
    "sizeof alignof not and or bool char short int long unsigned signed float "
    "double size_t int64_t uint64_t static_cast dynamic_cast const_cast "
    "reinterpret_cast";

/// What the project declares, with the instances of its templates.
struct Declared : RecursiveASTVisitor<Declared> {
  bool shouldVisitTemplateInstantiations() const { return true; }

  bool TraverseDecl(Decl *Node) {
    return !Node ||
           Node->getASTContext().getSourceManager().isInSystemHeader(
               Node->getLocation()) ||
           RecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitFunctionDecl(FunctionDecl *Function) {
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern()) {
      if (!Function->hasBody())
        return true;
      Instantiated.insert(Pattern->getCanonicalDecl());
    }
    Functions.push_back(Function);
    return true;
  }

  bool VisitTypedefNameDecl(TypedefNameDecl *Alias) {
    if (Alias->getUnderlyingType()->isScalarType())
      ScalarTypes.push_back(Alias->getName());
    return true;
  }

  bool VisitValueDecl(ValueDecl *Value) {
    if (Value->getIdentifier() && !Value->getType().isNull())
      Values.push_back(Value);
    return true;
  }

  std::vector<const FunctionDecl *> Functions;
  /// Templates for which their instances speak.
  llvm::DenseSet<const Decl *> Instantiated;
  std::vector<StringRef> ScalarTypes;
  std::vector<const ValueDecl *> Values;
};

/// What a pointer, a smart pointer or an array leads to; else null.
QualType targetOf(QualType Type) {
  if (Type->isPointerType() || Type->isArrayType())
    return Type->isArrayType() ? Type->getAsArrayTypeUnsafe()->getElementType()
                               : Type->getPointeeType();
  const auto *Smart = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  if (Smart && isStandard(*Smart) && Smart->getName().ends_with("_ptr"))
    return Smart->getTemplateArgs()[0].getAsType();
  return {};
}

class PurityFinder {
public:
  PurityFinder(ASTUnit &AST, const Declared &Project,
               ArrayRef<const FunctionDecl *> Operators)
      : AST(AST), Project(Project), Proof(Operators) {
    Names.IsCxx = AST.getLangOpts().CPlusPlus;
    Names.Callable = Names.StandardReaders = standardReaders();
    for (StringRef Name : llvm::split(PureKeywords, ' '))
      Names.Callable.insert(Name);
    if (Names.IsCxx)
      for (StringRef Name : {"new", "delete", "throw", "co_await", "co_yield"})
        Names.Effectful.insert(Name);
  }

  PureNames find() && {
    Names.Callable.insert(Project.ScalarTypes.begin(),
                          Project.ScalarTypes.end());
    for (const FunctionDecl *Function : Project.Functions)
      if (!Project.Instantiated.contains(Function->getCanonicalDecl()))
        classifyFunction(*Function);
    for (const ValueDecl *Value : Project.Values)
      classifyValue(*Value);
    for (StringRef Name : Impure.keys())
      Names.Callable.erase(Name);
    for (StringRef Name : OtherObjects.keys())
      Names.StandardObjects.erase(Name);
    for (const auto &Macro : AST.getPreprocessor().macros())
      classifyMacro(Macro.first);
    return std::move(Names);
  }

private:
  void classifyFunction(const FunctionDecl &Function) {
    if (Function.getIdentifier())
      (Proof.isPure(Function) ? Names.Callable : Impure)
          .insert(Function.getName());
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
        Method && Method->isInstance() &&
        Proof.hidesEffects(Method->getFunctionObjectParameterType()))
      Names.LeadToEffects.insert("this");
  }

  /// An installed library's `size` is not the standard one.
  void classifyInstalled(const CXXRecordDecl *Class) {
    if (!Class || !Class->hasDefinition() || isStandard(*Class) ||
        !SeenClasses.insert(Class).second)
      return;
    if (AST.getSourceManager().isInSystemHeader(Class->getLocation()))
      for (const CXXMethodDecl *Method : Class->methods())
        if (Method->getIdentifier() && !Proof.isPure(*Method))
          Impure.insert(Method->getName());
    for (const CXXBaseSpecifier &Base : Class->bases())
      classifyInstalled(Base.getType()->getAsCXXRecordDecl());
  }

  /// A function stands for its result.
  void classifyValue(const ValueDecl &Value) {
    const StringRef Name = Value.getName();
    const auto *Function = dyn_cast<FunctionDecl>(&Value);
    const QualType Type =
        (Function ? Function->getReturnType() : Value.getType())
            .getNonReferenceType();
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    classifyInstalled(Class);
    if (Proof.hidesEffects(Type))
      Names.Effectful.insert(Name);
    for (QualType Target = targetOf(Type); !Target.isNull();
         Target = targetOf(Target)) {
      classifyInstalled(Target->getAsCXXRecordDecl());
      if (Proof.hidesEffects(Target))
        (Function ? Impure : Names.LeadToEffects).insert(Name);
    }
    if (Function)
      return;
    if (Type->isFunctionPointerType() || Type->isFunctionType() ||
        (Class && Class->hasDefinition() && isCallable(*Class)))
      Impure.insert(Name);
    if (Class && isStandard(*Class))
      Names.StandardObjects.insert(Name);
    else if (Class || Type->isDependentType())
      OtherObjects.insert(Name);
  }

  bool isCallable(const CXXRecordDecl &Class) const {
    return !Class.getDefinition()
                ->lookup(
                    AST.getASTContext().DeclarationNames.getCXXOperatorName(
                        OO_Call))
                .empty();
  }

  void classifyMacro(const IdentifierInfo *Name) {
    Preprocessor &Macros = AST.getPreprocessor();
    const MacroDirective *History = Macros.getLocalMacroDirectiveHistory(Name);
    if (!History || !History->getMacroInfo() ||
        (standardReaders().contains(Name->getName()) &&
         AST.getSourceManager().isInSystemHeader(History->getLocation())) ||
        !SeenMacros.insert(Name).second)
      return;
    std::string Body;
    for (const Token &Tok : History->getMacroInfo()->tokens()) {
      if (const IdentifierInfo *Inner = Tok.getIdentifierInfo())
        classifyMacro(Inner);
      Body += (Tok.hasLeadingSpace() ? " " : "") + Macros.getSpelling(Tok);
    }
    if (!Snippet(Body).isPure(Names))
      Names.Effectful.insert(Name->getName());
    else if (History->getMacroInfo()->isFunctionLike())
      Names.Callable.insert(Name->getName());
  }

  ASTUnit &AST;
  const Declared &Project;
  Effects Proof;
  PureNames Names;
  llvm::StringSet<> Impure, OtherObjects;
  llvm::DenseSet<const CXXRecordDecl *> SeenClasses;
  llvm::DenseSet<const IdentifierInfo *> SeenMacros;
};

} // namespace

PureNames findPureNames(clang::ASTUnit &AST) {
  Declared Project;
  Project.TraverseAST(AST.getASTContext());
  std::vector<const FunctionDecl *> Operators;
  llvm::copy_if(Project.Functions, std::back_inserter(Operators),
                [](const FunctionDecl *Function) {
                  return Function->isOverloadedOperator() &&
                         !isa<CXXMethodDecl>(Function);
                });
  return PurityFinder(AST, Project, Operators).find();
}

} // namespace repair::schemata
