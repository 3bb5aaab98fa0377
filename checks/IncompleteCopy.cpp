// A copy constructor, a copy assignment or a `clone` leaves a field out.
//   before:  Order(const Order &O) : Items(O.Items) {}
//   after:   Order(const Order &O) : Items(O.Items), Discount(O.Discount) {}
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

using Fields = std::vector<const FieldDecl *>;

bool isCopyable(const CXXRecordDecl *Class) {
  if (Class->needsImplicitCopyConstructor())
    return Class->hasSimpleCopyConstructor() &&
           !Class->hasUserDeclaredMoveOperation();
  return llvm::any_of(
      Class->ctors(), [](const CXXConstructorDecl *Constructor) {
        return Constructor->isCopyConstructor() && !Constructor->isDeleted();
      });
}

/// Whether a copy may hold an equal value: no pointer, lock or handle is in it.
bool isPlainValue(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class)
    return Type->isArithmeticType() || Type->isEnumeralType();
  if (!Class->hasDefinition() || !isCopyable(Class))
    return false;
  if (!isStandard(Class))
    return llvm::all_of(Class->fields(), [](const FieldDecl *Field) {
      return isPlainValue(Field->getType());
    });
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if (!Instance || !(isContainer(Type) || nameOf(Class) == "optional" ||
                     nameOf(Class) == "pair"))
    return false;
  // Allocators and comparators are empty; a type that holds itself is no value
  // that we can judge.
  return llvm::all_of(
      Instance->getTemplateArgs().asArray(),
      [](const TemplateArgument &Argument) {
        if (Argument.getKind() != TemplateArgument::Type)
          return true;
        const CXXRecordDecl *Held = Argument.getAsType()->getAsCXXRecordDecl();
        if (!Held || isStandard(Held))
          return (Held && (!Held->hasDefinition() || Held->isEmpty())) ||
                 isPlainValue(Argument.getAsType());
        return Held->hasDefinition() && isCopyable(Held);
      });
}

/// Whether the field looks like part of the object's value.
bool isState(const FieldDecl *Field) {
  static constexpr StringRef Transient[] = {
      "buf", "cache",    "dirty",   "lock", "own", "pad",
      "ref", "reserved", "scratch", "temp", "tmp", "unused"};
  std::string Name = Field->getName().lower();
  return !Name.empty() && !Field->isMutable() &&
         !Field->getType().isConstQualified() &&
         isPlainValue(Field->getType()) &&
         llvm::none_of(Transient, [&](StringRef Word) {
           return StringRef(Name).contains(Word);
         });
}

bool names(const Body &Code, const FieldDecl *Field) {
  return llvm::any_of(Code.all<MemberExpr>(), [&](const MemberExpr *Member) {
    return Member->getMemberDecl() == Field;
  });
}

/// Whether the object is used only field by field, so that we see all that is
/// copied. Comparing its address and returning it copy nothing.
bool usedByField(const Body &Code, const Expr *Object) {
  const Stmt *User = Code.user(Object);
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(User))
    return isa<FieldDecl>(Member->getMemberDecl());
  if (Operation Op = operationOf(User); Op.Left == Object && !Op.Right)
    return usedByField(Code, cast<Expr>(User));
  return operationOf(User).compares() ||
         (isa_and_nonnull<ReturnStmt>(User) &&
          Code.Function.getReturnType()->isReferenceType());
}

class IncompleteCopy : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-incomplete-copy";
  using FunctionCheck::FunctionCheck;

private:
  void inspect(const Body &Code, const Editor &Edit) override {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Code.Function);
    if (!Method || Method->getParent()->isUnion() ||
        !llvm::all_of(Code.all<CXXThisExpr>(), [&](const Expr *This) {
          return usedByField(Code, This);
        }))
      return;
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    if (Method->isCopyAssignmentOperator() ||
        (Constructor && Constructor->isCopyConstructor()))
      checkCopy(Code, Edit, *Method);
    else if (Method->isConst() && Method->param_empty() &&
             llvm::is_contained({"clone", "copy"}, nameOf(Method).lower()))
      checkClone(Code, Edit, *Method);
  }

  void report(const CXXMethodDecl &Method, const Fields &Dropped,
              const FixIts &Fix) {
    std::string List;
    for (const FieldDecl *Field : Dropped)
      List += (List.empty() ? "'" : ", '") + Field->getName().str() + "'";
    FunctionCheck::report(Method.getLocation(), "the copy leaves out " + List,
                          Fix);
  }

  void checkCopy(const Body &Code, const Editor &Edit,
                 const CXXMethodDecl &Method) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Method);
    const ParmVarDecl *Original = Method.getParamDecl(0);
    llvm::SmallPtrSet<const Decl *, 8> Copied;
    for (const DeclRefExpr *Name : Code.all<DeclRefExpr>()) {
      if (Name->getDecl() != Original || goesToBase(Code, Name))
        continue;
      if (!usedByField(Code, Name))
        return;
      if (const auto *Member = dyn_cast<MemberExpr>(Code.user(Name)))
        Copied.insert(Member->getMemberDecl());
    }
    Fields Dropped;
    for (const FieldDecl *Field : Method.getParent()->fields())
      if (isState(Field) && !names(Code, Field) &&
          !(Constructor && writtenInit(*Constructor, Field)))
        Dropped.push_back(Field);
    if (Dropped.empty() || Dropped.size() > Copied.size() ||
        (Constructor && Constructor->isDelegatingConstructor()))
      return;
    std::string From = Original->getName().str() + ".";
    report(Method, Dropped,
           Constructor ? initialise(Code, Edit, *Constructor, Dropped, From)
                       : assign(Code, Edit, Dropped, "", From));
  }

  static bool goesToBase(const Body &Code, const Expr *Original) {
    const auto *Cast =
        dyn_cast_or_null<ImplicitCastExpr>(Code.parent(Original));
    return Cast && Cast->getCastKind() == CK_DerivedToBase;
  }

  static const CXXCtorInitializer *
  writtenInit(const CXXConstructorDecl &Constructor, const FieldDecl *Field) {
    for (const CXXCtorInitializer *Init : Constructor.inits())
      if (Init->isWritten() && Init->getMember() == Field)
        return Init;
    return nullptr;
  }

  /// Adds each initialiser at its place in the order of the fields.
  static FixIts initialise(const Body &Code, const Editor &Edit,
                           const CXXConstructorDecl &Constructor,
                           const Fields &Dropped, const std::string &From) {
    FixIts Fix;
    const CXXCtorInitializer *Last = nullptr;
    std::vector<std::string> Waiting;
    for (const FieldDecl *Field : Constructor.getParent()->fields()) {
      if (llvm::is_contained(Dropped, Field))
        Waiting.push_back(
            (Field->getName() + "(" + From + Field->getName() + ")").str());
      if (const CXXCtorInitializer *Init = writtenInit(Constructor, Field)) {
        if (!Waiting.empty())
          Fix.push_back(Edit.insertBefore(Init->getSourceLocation(),
                                          llvm::join(Waiting, ", ") + ", "));
        Waiting.clear();
        Last = Init;
      }
    }
    if (!Last)
      return assign(Code, Edit, Dropped, "", From);
    if (!Waiting.empty())
      Fix.push_back(Edit.insertAfter(Last->getRParenLoc(),
                                     ", " + llvm::join(Waiting, ", ")));
    return Fix;
  }

  /// Adds assignments after the last statement that copies a field, or failing
  /// that, ahead of the function's last statement.
  static FixIts assign(const Body &Code, const Editor &Edit,
                       const Fields &Dropped, const std::string &To,
                       const std::string &From) {
    const Stmt *Anchor = nullptr;
    for (const MemberExpr *Member : Code.all<MemberExpr>())
      if (const Stmt *Statement = Code.statementOf(Member);
          Statement && isa<Expr>(Statement) && !Code.loopAround(Statement) &&
          operationOf(Statement).Kind == OO_Equal)
        Anchor = Statement;
    const Stmt *Last = lastOf(Code.Function.getBody());
    if (!Anchor && !isa<ReturnStmt>(Last))
      return {};
    std::string Line = Edit.newLine((Anchor ? Anchor : Last)->getBeginLoc());
    std::vector<std::string> Assignments;
    for (const FieldDecl *Field : Dropped)
      Assignments.push_back(
          (To + Field->getName() + " = " + From + Field->getName() + ";")
              .str());
    std::string Text = llvm::join(Assignments, Line);
    return {Anchor ? Edit.append(Anchor, Line + Text)
                   : Edit.prepend(Last, Text)};
  }

  void checkClone(const Body &Code, const Editor &Edit,
                  const CXXMethodDecl &Method) {
    const CXXRecordDecl *Class = Method.getParent();
    const Expr *Creation = creationOf(Code, Class);
    if (!Creation)
      return;
    Fields All(Class->field_begin(), Class->field_end()), Dropped;
    Class->forallBases([&](const CXXRecordDecl *Base) {
      llvm::append_range(All, Base->fields());
      return true;
    });
    for (const FieldDecl *Field : All)
      if (isState(Field) && !names(Code, Field) && variesFreely(Field))
        Dropped.push_back(Field);
    if (Dropped.empty())
      return;
    const auto *Return = dyn_cast<ReturnStmt>(lastOf(Method.getBody()));
    const VarDecl *Result =
        Return ? variableOf(Return->getRetValue()) : nullptr;
    FixIts Fix;
    if (Result && llvm::all_of(Dropped, [&](const FieldDecl *Field) {
          return Field->getParent() == Class ||
                 Field->getAccess() != AS_private;
        }))
      Fix = assign(
          Code, Edit, Dropped,
          Result->getName().str() +
              (Result->getType()->getAsCXXRecordDecl() == Class ? "." : "->"),
          "");
    else if (!Result && isCopyable(Class) &&
             llvm::all_of(All, [](const FieldDecl *Field) {
               return isPlainValue(Field->getType());
             }))
      Fix = {passThis(Edit, Creation)};
    report(Method, Dropped, Fix);
  }

  /// The constructor call or `make_unique` that makes the clone.
  static const Expr *creationOf(const Body &Code, const CXXRecordDecl *Class) {
    for (const Expr *E : Code.all<Expr>()) {
      if (const auto *Created = dyn_cast<CXXConstructExpr>(E);
          Created && Created->getConstructor()->getParent() == Class &&
          !Created->getConstructor()->isCopyOrMoveConstructor())
        return E;
      const auto *Call = dyn_cast<CallExpr>(E);
      const FunctionDecl *Maker = Call ? Call->getDirectCallee() : nullptr;
      if (isStandard(Maker) &&
          llvm::is_contained({"make_unique", "make_shared"}, nameOf(Maker)) &&
          Maker->getTemplateSpecializationArgs()
                  ->get(0)
                  .getAsType()
                  ->getAsCXXRecordDecl() == Class)
        return E;
    }
    return nullptr;
  }

  /// Whether the initialiser passes on a parameter that has no other use.
  static bool isOwnParameter(const Body &Code, const Expr *Init) {
    const Expr *Value = bare(Init);
    if (const auto *Created = dyn_cast<CXXConstructExpr>(Value);
        Created && Created->getNumArgs() == 1)
      Value = bare(Created->getArg(0));
    if (const auto *Call = dyn_cast<CallExpr>(Value);
        Call && Call->isCallToStdMove())
      Value = Call->getArg(0);
    return isa_and_nonnull<ParmVarDecl>(variableOf(Value)) &&
           Code.mentions(Value).size() == 1;
  }

  /// Whether the class's users can set the field, and no constructor derives
  /// it.
  static bool variesFreely(const FieldDecl *Field) {
    bool Settable = Field->getAccess() == AS_public;
    for (const CXXMethodDecl *Method :
         cast<CXXRecordDecl>(Field->getParent())->methods()) {
      const FunctionDecl *Definition = Method->getDefinition();
      if (!Definition || !Definition->getBody() || Definition->isDefaulted())
        continue;
      Body Code(*Definition);
      const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition);
      if (!Constructor) {
        Settable |=
            Method->getAccess() == AS_public &&
            llvm::any_of(Code.all<MemberExpr>(), [&](const MemberExpr *Member) {
              return Member->getMemberDecl() == Field && Code.mayAlter(Member);
            });
        continue;
      }
      const CXXCtorInitializer *Init = writtenInit(*Constructor, Field);
      bool Given = Init && isOwnParameter(Code, Init->getInit());
      if (names(Code, Field) ||
          (Init && !Given && !Code.all<DeclRefExpr>(Init->getInit()).empty() &&
           !Init->getInit()->isEvaluatable(Code.Context)))
        return false;
      Settable |= Given;
    }
    return Settable;
  }

  static FixItHint passThis(const Editor &Edit, const Expr *Creation) {
    if (const auto *Created = dyn_cast<CXXConstructExpr>(Creation))
      return Created->getParenOrBraceRange().isValid()
                 ? Edit.replace(Created->getParenOrBraceRange(), "(*this)")
                 : Edit.insertAfter(Created->getEndLoc(), "(*this)");
    const auto *Call = cast<CallExpr>(Creation);
    return Edit.replace({Call->getNumArgs() ? Call->getArg(0)->getBeginLoc()
                                            : Call->getRParenLoc(),
                         Call->getRParenLoc()},
                        "*this)");
  }
};

RegisterCheck<IncompleteCopy> RegisterIncompleteCopy;

} // namespace
} // namespace repair::checks
