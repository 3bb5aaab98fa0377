#include "ast/TypeFit.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

namespace repair::fix {

StringRef nameOf(const NamedDecl &Declared) {
  return Declared.getIdentifier() ? Declared.getName() : "";
}

static bool isAliasFor(QualType Type, StringRef Word) {
  const auto *Alias = Type->getAs<TypedefType>();
  return Alias && nameOf(*Alias->getDecl()).contains_insensitive(Word);
}

Sort sortOf(QualType Type) {
  if (Type.isNull())
    return Sort::Other;
  Type = Type.getNonReferenceType();
  if (Type->isEnumeralType())
    return Sort::Enum;
  if (Type->isIntegerType()) {
    if (Type->isBooleanType() || isAliasFor(Type, "bool"))
      return Sort::Bool;
    return Type->isAnyCharacterType() && !isAliasFor(Type, "int8")
               ? Sort::Char
               : Sort::Integer;
  }
  if (Type->isRealFloatingType())
    return Sort::Real;
  if (Type->isPointerType() || Type->isNullPtrType())
    return Sort::Pointer;
  if (Type->isArrayType())
    return Sort::Array;
  return Type->isRecordType() ? Sort::Class : Sort::Other;
}

bool isNumber(QualType Type) {
  const Sort Kind = sortOf(Type);
  return Kind == Sort::Char || Kind == Sort::Integer || Kind == Sort::Real;
}

bool isUnsigned(QualType Type) {
  return isNumber(Type) && Type.getNonReferenceType()->isUnsignedIntegerType();
}

static const CXXRecordDecl *classOf(QualType Type) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr
                    : Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class ? Class->getDefinition() : nullptr;
}

/// The first method of the class or its bases that passes the test.
static const CXXMethodDecl *
findMethod(QualType Type,
           llvm::function_ref<bool(const CXXMethodDecl &)> Test) {
  const CXXRecordDecl *Class = classOf(Type);
  if (!Class)
    return nullptr;
  for (const CXXMethodDecl *Method : Class->methods())
    if (Method->getAccess() == AS_public && !Method->isDeleted() &&
        Test(*Method))
      return Method;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXMethodDecl *Method = findMethod(Base.getType(), Test))
      return Method;
  return nullptr;
}

static QualType resultOfOperator(QualType Type, OverloadedOperatorKind Op) {
  const CXXMethodDecl *Method =
      findMethod(Type, [&](const CXXMethodDecl &Member) {
        return Member.getOverloadedOperator() == Op &&
               !Member.getReturnType()->isUndeducedType();
      });
  return Method ? Method->getReturnType().getNonReferenceType() : QualType();
}

const CXXMethodDecl *methodOf(QualType Type, StringRef Name) {
  return findMethod(Type, [&](const CXXMethodDecl &Method) {
    return nameOf(Method) == Name && Method.getMinRequiredArguments() == 0;
  });
}

bool isNullable(QualType Type) {
  return sortOf(Type) == Sort::Pointer ||
         findMethod(Type, [](const CXXMethodDecl &Method) {
           return isa<CXXConversionDecl>(Method) &&
                  Method.getReturnType()->isBooleanType();
         });
}

bool isStandardString(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return Class && nameOf(*Class).starts_with("basic_string") &&
         !nameOf(*Class).contains("stream");
}

bool isText(QualType Type) {
  return isStandardString(Type) ||
         (sortOf(Type) != Sort::Class && sortOf(elementOf(Type)) == Sort::Char);
}

QualType pointeeOf(QualType Type) {
  if (sortOf(Type) == Sort::Class)
    Type = resultOfOperator(Type, OO_Arrow);
  return sortOf(Type) == Sort::Pointer
             ? Type.getNonReferenceType()->getPointeeType()
             : QualType();
}

QualType elementOf(QualType Type) {
  switch (sortOf(Type)) {
  case Sort::Array: {
    Type = Type.getNonReferenceType();
    return Type->getAsArrayTypeUnsafe()->getElementType().withCVRQualifiers(
        Type.getCVRQualifiers());
  }
  case Sort::Pointer:
    return pointeeOf(Type);
  default:
    return resultOfOperator(Type, OO_Subscript);
  }
}

bool isSameType(QualType A, QualType B) {
  return !A.isNull() && !B.isNull() &&
         A.getNonReferenceType()->getCanonicalTypeUnqualified() ==
             B.getNonReferenceType()->getCanonicalTypeUnqualified();
}

static bool derivesFrom(QualType Derived, QualType Base) {
  const CXXRecordDecl *From = classOf(Derived), *To = classOf(Base);
  return From && To && From->isDerivedFrom(To);
}

static double pointerFit(QualType From, QualType To) {
  const QualType Given = elementOf(From), Wanted = elementOf(To);
  if (Given.isNull())
    return From->isNullPtrType() ? 0.5 : 0;
  if (Wanted.isNull() ||
      (Given.isConstQualified() && !Wanted.isConstQualified()))
    return 0;
  if (isSameType(Given, Wanted))
    return 0.8;
  if (Wanted->isVoidType() && !Given->isFunctionType())
    return 0.2;
  return derivesFrom(Given, Wanted) ? 0.5 : 0;
}

double fit(QualType From, QualType To) {
  if (From.isNull() || To.isNull())
    return 0;
  From = From.getNonReferenceType();
  To = To.getNonReferenceType();
  const Sort Given = sortOf(From), Wanted = sortOf(To);
  if (Given == Wanted && isSameType(From, To) && Given != Sort::Other) {
    const auto *A = From->getAs<TypedefType>(), *B = To->getAs<TypedefType>();
    return !A || !B || A->getDecl() == B->getDecl() ? 1 : 0.7;
  }
  if (Wanted == Sort::Other)
    return isSameType(From, To) && !To->isVoidType() &&
           !To->isPlaceholderType() && !To->isFunctionType();
  if (Wanted == Sort::Class)
    return derivesFrom(From, To)                                          ? 0.5
           : isStandardString(To) && isText(From) && Given != Sort::Class ? 0.4
                                                                          : 0;
  if (Wanted == Sort::Pointer || Wanted == Sort::Array)
    return Given == Sort::Pointer || Given == Sort::Array ? pointerFit(From, To)
                                                          : 0;
  if (isNumber(From) && isNumber(To))
    return Given == Wanted ? 0.5 : Wanted == Sort::Real ? 0.3 : 0.08;
  if (Given == Sort::Bool)
    return Wanted == Sort::Bool ? 0.8 : Wanted == Sort::Integer ? 0.03 : 0;
  return 0;
}

std::vector<const ValueDecl *> membersOf(QualType Type) {
  std::vector<const ValueDecl *> Members;
  const RecordDecl *Record =
      Type.isNull() ? nullptr : Type.getNonReferenceType()->getAsRecordDecl();
  if (!Record || !Record->getDefinition())
    return Members;
  for (const Decl *Declared : Record->getDefinition()->decls())
    if (isa<FieldDecl, IndirectFieldDecl, VarDecl, CXXMethodDecl>(Declared) &&
        cast<ValueDecl>(Declared)->getIdentifier() &&
        !Declared->isInvalidDecl())
      Members.push_back(cast<ValueDecl>(Declared));
  if (const CXXRecordDecl *Class = classOf(Type))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (Base.getAccessSpecifier() == AS_public)
        llvm::append_range(Members, membersOf(Base.getType()));
  return Members;
}

bool isQuery(const FunctionDecl &Function) {
  static constexpr StringRef Accessors[] = {
      "at",    "back", "begin", "data", "empty", "end",  "find",
      "front", "get",  "peek",  "size", "top",   "value"};
  if (Function.getReturnType()->isVoidType() || Function.isVariadic())
    return false;
  const auto MayChange = [](const ParmVarDecl *Parameter) {
    const QualType Pointee = Parameter->getType()->getPointeeType();
    return !Pointee.isNull() && !Pointee.isConstQualified();
  };
  if (llvm::any_of(Function.parameters(), MayChange))
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Method && Method->isInstance())
    return Method->isConst() ||
           llvm::is_contained(Accessors, nameOf(*Method)) ||
           Method->getOverloadedOperator() == OO_Subscript ||
           Method->getOverloadedOperator() == OO_Arrow ||
           Method->getOverloadedOperator() == OO_Star;
  // With no argument, a function that is worth calling usually reads input.
  return Function.getNumParams() > 0 || Function.isInlined() || Method ||
         Function.hasAttr<ConstAttr>();
}

} // namespace repair::fix
