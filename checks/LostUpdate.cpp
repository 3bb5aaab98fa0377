// A loop changes its copy of each element, and never looks at the result.
//   before:  for (auto Item : Items) Item.Price *= 2;
//   after:   for (auto &Item : Items) Item.Price *= 2;
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

class LostUpdate : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-lost-update";
  using FunctionCheck::FunctionCheck;

private:
  void inspect(const Body &Code, const Editor &Edit) override {
    for (const CXXForRangeStmt *Loop : Code.all<CXXForRangeStmt>()) {
      const Expr *Element = elementCopied(Code, Loop);
      if (const DeclRefExpr *Updated =
              Element ? lostUpdate(Code, Loop) : nullptr)
        report(Loop->getLoopVariable()->getLocation(),
               "'" + Updated->getDecl()->getName() +
                   "' is a copy, so the change to it is lost",
               {bindByReference(Code, Edit, Loop->getLoopVariable(), Element)});
    }
  }

  /// The element, if the loop copies it from a range that it could change.
  static const Expr *elementCopied(const Body &Code,
                                   const CXXForRangeStmt *Loop) {
    if (Loop->getLoopVariable()->getType()->isReferenceType() ||
        !Loop->getRangeInit()->isLValue())
      return nullptr;
    for (const Expr *E : Code.all<Expr>(Loop->getLoopVarStmt()))
      if (isa<UnaryOperator, CXXOperatorCallExpr>(E))
        return E->isLValue() && !E->getType().isConstQualified() ? E : nullptr;
    return nullptr;
  }

  /// The first update of the copy, if no read of it can follow one.
  static const DeclRefExpr *lostUpdate(const Body &Code,
                                       const CXXForRangeStmt *Loop) {
    const DeclRefExpr *First = nullptr;
    const Stmt *Latest = nullptr;
    std::vector<const Expr *> Reads;
    for (const DeclRefExpr *Name : Code.all<DeclRefExpr>(Loop->getBody())) {
      const auto *Binding = dyn_cast<BindingDecl>(Name->getDecl());
      if ((Binding ? Binding->getDecomposedDecl() : Name->getDecl()) !=
              Loop->getLoopVariable() ||
          Code.contains(Latest, Name))
        continue;
      if (Binding && !ownsAllParts(Loop->getLoopVariable()->getType()))
        return nullptr;
      if (const Stmt *Update = updateOf(Code, Name)) {
        First = First ? First : Name;
        Latest = Update;
      } else if (!First || Name->getDecl() == First->getDecl()) {
        Reads.push_back(Name);
      }
    }
    if (!First)
      return nullptr;
    const Stmt *Repeated = First;
    for (const Stmt *Inner = Code.loopAround(First); Inner != Loop;
         Inner = Code.loopAround(Inner))
      Repeated = Inner;
    bool Seen = llvm::any_of(Reads, [&](const Expr *Read) {
      return !Code.before(Read, Repeated) || Code.mayAlter(Read);
    });
    return Seen ? nullptr : First;
  }

  static bool ownsAllParts(QualType Type) {
    const RecordDecl *Record = Type->getAsRecordDecl();
    return Record && !Record->field_empty() &&
           llvm::none_of(Record->fields(), [](const FieldDecl *Field) {
             return Field->getType()->isReferenceType();
           });
  }

  /// The statement around `Part`, if all that it does is change `Part`.
  static const Stmt *updateOf(const Body &Code, const Expr *Part) {
    const auto *User = dyn_cast_or_null<Expr>(Code.user(Part));
    if (const auto *Member = dyn_cast_or_null<MemberExpr>(User);
        Member && !Member->isArrow()) {
      if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
        return Field->getType()->isReferenceType() ? nullptr
                                                   : updateOf(Code, Member);
      const auto *Call =
          dyn_cast_or_null<CXXMemberCallExpr>(Code.parent(Member));
      return Call && Code.discarded(Call) && onlyChangesObject(Call) ? Call
                                                                     : nullptr;
    }
    Operation Op = operationOf(User);
    if (Op.Left != Part)
      return nullptr;
    bool Owner = isContainer(Part->getType()) || Part->getType()->isArrayType();
    if (Op.Kind == OO_Subscript)
      return Owner ? updateOf(Code, User) : nullptr;
    // A class's own assignment may write through to shared state.
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(User);
    bool Plain =
        !Call || Owner ||
        (Call->getDirectCallee() && Call->getDirectCallee()->isDefaulted());
    return Op.writes() && Plain && Code.discarded(User) ? User : nullptr;
  }

  static bool onlyChangesObject(const CXXMemberCallExpr *Call) {
    if (const Expr *Object =
            receiverOf(Call, {"append", "assign", "clear", "emplace",
                              "emplace_back", "erase", "insert", "pop_back",
                              "push_back", "replace", "resize"}))
      return isContainer(Object->getType());
    const CXXMethodDecl *Method = Call->getMethodDecl();
    const FunctionDecl *Definition = Method ? Method->getDefinition() : nullptr;
    if (!Definition || !Definition->getBody() || Method->isConst() ||
        isStandard(Method))
      return false;
    Body Setter(*Definition);
    std::vector<const Stmt *> Updates;
    for (const CXXThisExpr *This : Setter.all<CXXThisExpr>())
      if (const auto *Member = dyn_cast_or_null<MemberExpr>(Setter.user(This));
          Member && isa<FieldDecl>(Member->getMemberDecl()) &&
          !Member->getMemberDecl()->getType()->isReferenceType())
        if (const Stmt *Update = updateOf(Setter, Member))
          Updates.push_back(Update);
    return !Updates.empty() &&
           llvm::all_of(Setter.all<Expr>(), [&](const Expr *E) {
             return E != bare(E) ||
                    !(isa<CallExpr>(E) || operationOf(E).writes()) ||
                    llvm::is_contained(Updates, E);
           });
  }

  static FixItHint bindByReference(const Body &Code, const Editor &Edit,
                                   const VarDecl *Copy, const Expr *Element) {
    if (Code.Context.hasSameUnqualifiedType(Copy->getType(),
                                            Element->getType()))
      return Edit.insertBefore(Copy->getLocation(), "&");
    return Edit.replace({Copy->getBeginLoc(), Copy->getLocation()},
                        "auto &" + Copy->getName().str());
  }
};

RegisterCheck<LostUpdate> RegisterLostUpdate;

} // namespace
} // namespace repair::checks
