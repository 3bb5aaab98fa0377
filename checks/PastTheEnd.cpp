// An index reaches the size of what it indexes.
//   before:  for (size_t I = 0; I <= Items.size(); ++I) use(Items[I]);
//   after:   for (size_t I = 0; I < Items.size(); ++I) use(Items[I]);
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

class PastTheEnd : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-past-the-end";
  using FunctionCheck::FunctionCheck;

private:
  /// `Array[Index]` or `Array.at(Index)`.
  struct Access {
    const Body &Code;
    const Editor &Edit;
    const Expr *Use, *Array, *Index;
  };

  void inspect(const Body &Code, const Editor &Edit) override {
    llvm::SmallPtrSet<const Stmt *, 4> Blamed;
    for (const Expr *Use : Code.all<Expr>()) {
      std::optional<Access> Subscript = accessOf(Code, Edit, Use);
      if (!Subscript)
        continue;
      if (isSize(*Subscript, Subscript->Index, Subscript->Index))
        report(*Subscript,
               {Edit.insertAfter(Subscript->Index->getEndLoc(), " - 1")});
      else if (auto [Cause, Fix] = looseBound(*Subscript);
               Cause && Blamed.insert(Cause).second)
        report(*Subscript, Fix);
    }
  }

  void report(const Access &Subscript, const FixIts &Fix) {
    FunctionCheck::report(Subscript.Index->getBeginLoc(),
                          "index '" + Subscript.Edit.text(Subscript.Index) +
                              "' reaches one past the end of '" +
                              Subscript.Edit.text(Subscript.Array) + "'",
                          Fix);
  }

  static std::optional<Access> accessOf(const Body &Code, const Editor &Edit,
                                        const Expr *Use) {
    if (Use != bare(Use))
      return std::nullopt;
    Operation Op = operationOf(Use);
    if (const Expr *Array = receiverOf(Use, {"at"}))
      Op = {OO_Subscript, Array, bare(cast<CallExpr>(Use)->getArg(0))};
    if (Op.Kind != OO_Subscript || !Op.Right || !isPath(Op.Left) ||
        !Edit.written(Use))
      return std::nullopt;
    // An address one past the end is valid, and so is a string's terminator.
    Operation Around = operationOf(Code.user(Use));
    if ((Around.Kind == OO_Amp && !Around.Right) ||
        Use->getType()->isArrayType())
      return std::nullopt;
    const CXXRecordDecl *Class = Op.Left->getType()->getAsCXXRecordDecl();
    bool Terminated =
        nameOf(Class) == "basic_string" && !isa<CXXMemberCallExpr>(Use);
    if (Class &&
        (Terminated || !isStandard(Class) || nameOf(Class).contains("map")))
      return std::nullopt;
    return Access{Code, Edit, Use, Op.Left, Op.Right};
  }

  static std::optional<int64_t> fixedSize(const Access &Subscript) {
    // A short array at the end of a struct is often longer than it says.
    if (const ConstantArrayType *Array =
            Subscript.Code.Context.getAsConstantArrayType(
                Subscript.Array->getType()))
      return Array->getZExtSize() > 1
                 ? std::optional<int64_t>(Array->getZExtSize())
                 : std::nullopt;
    const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Subscript.Array->getType()->getAsCXXRecordDecl());
    if (nameOf(Class) != "array" ||
        Class->getTemplateArgs()[1].getKind() != TemplateArgument::Integral)
      return std::nullopt;
    return Class->getTemplateArgs()[1].getAsIntegral().tryExtValue();
  }

  /// How many elements a local vector or buffer is made with.
  static const Expr *countAtBirth(const Access &Subscript) {
    if (!variableOf(Subscript.Array))
      return nullptr;
    const Expr *Value =
        Subscript.Code.valueOf(Subscript.Array)->IgnoreParenCasts();
    if (const auto *New = dyn_cast<CXXNewExpr>(Value))
      return New->getArraySize().value_or(nullptr);
    if (const auto *Vector = dyn_cast<CXXConstructExpr>(Value))
      return Vector->getNumArgs() > 0 && !Vector->isListInitialization() &&
                     isContainer(Vector->getType())
                 ? Vector->getArg(0)
                 : nullptr;
    const auto *Call = dyn_cast<CallExpr>(Value);
    if (!Call || !Subscript.Array->getType()->isPointerType() ||
        Call->getNumArgs() == 0)
      return nullptr;
    Operation Bytes = operationOf(Call->getArg(0));
    if (nameOf(Call->getDirectCallee()) == "calloc" && Call->getNumArgs() == 2)
      Bytes = {OO_Star, Call->getArg(0), Call->getArg(1)};
    else if (nameOf(Call->getDirectCallee()) != "malloc" ||
             Bytes.Kind != OO_Star)
      return nullptr;
    if (as<UnaryExprOrTypeTraitExpr>(Bytes.Left))
      std::swap(Bytes.Left, Bytes.Right);
    const auto *Element = as<UnaryExprOrTypeTraitExpr>(Bytes.Right);
    return Element &&
                   Subscript.Code.Context.hasSameUnqualifiedType(
                       Element->getTypeOfArgument(), Subscript.Use->getType())
               ? Bytes.Left
               : nullptr;
  }

  /// Whether `E`, evaluated at `Point`, is the array's size at the access.
  static bool isSize(const Access &Subscript, const Expr *E,
                     const Stmt *Point) {
    if (std::optional<int64_t> Size = fixedSize(Subscript);
        Size && Subscript.Code.constant(E) == Size)
      return !Subscript.Code.Function.isTemplateInstantiation();
    const Expr *Value = Subscript.Code.valueOf(E);
    while (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      Value = bare(Cast->getSubExpr());
    if (same(receiverOf(Value, {"size", "length"}), Subscript.Array))
      return Subscript.Code.before(Subscript.Use, Value) ||
             (variableOf(E)
                  ? Subscript.Code.stable(Subscript.Array, Value, Subscript.Use)
                  : Subscript.Code.unaltered(Subscript.Array, Value,
                                             Subscript.Use));
    const Expr *Count = countAtBirth(Subscript);
    return same(Count, E) &&
           (Subscript.Code.constant(E) ||
            (isPath(E) && Subscript.Code.stable(E, Count, Point)));
  }

  /// Whether a counter runs from 0 over `f(int *Array, int Count)`. Text is
  /// left out, since its terminator lies at the count.
  static bool runsOverParameter(const Access &Subscript, const Expr *Count) {
    const auto *Array =
        dyn_cast_or_null<ParmVarDecl>(variableOf(Subscript.Array));
    const auto *Size = dyn_cast_or_null<ParmVarDecl>(variableOf(Count));
    return Array && Size &&
           Size->getFunctionScopeIndex() ==
               Array->getFunctionScopeIndex() + 1 &&
           Array->getType()->isPointerType() &&
           !Subscript.Use->getType()->isAnyCharacterType() &&
           llvm::is_contained({"count", "len", "length", "n", "size"},
                              Size->getName()) &&
           Subscript.Code.constant(variableOf(Subscript.Index)->getInit()) ==
               0 &&
           llvm::none_of(Subscript.Code.mentions(Count),
                         [&](const Expr *Mention) {
                           return Subscript.Code.mayAlter(Mention);
                         });
  }

  /// `Known` as a comparison that holds, with `Counter` on its left.
  static Operation boundOf(const Fact &Known, const Expr *Counter) {
    static constexpr OverloadedOperatorKind Ring[] = {
        OO_Less, OO_LessEqual, OO_GreaterEqual, OO_Greater};
    Operation Op = operationOf(Known.Test);
    size_t Index = llvm::find(Ring, Op.Kind) - Ring;
    if (Index == std::size(Ring))
      return {};
    if (!Known.Holds)
      Index ^= 2;
    if (same(Op.Right, Counter)) {
      std::swap(Op.Left, Op.Right);
      Index = 3 - Index;
    }
    Op.Kind = Ring[Index];
    return same(Op.Left, Counter) ? Op : Operation();
  }

  /// The one test that limits the counter from above, if there is just one.
  static std::optional<Fact> onlyLimit(const Access &Subscript,
                                       const Expr *Counter) {
    std::optional<Fact> Limit;
    for (const Fact &Known : Subscript.Code.factsAt(Subscript.Use)) {
      if (Subscript.Code.mentions(Counter, Known.Test).empty())
        continue;
      Operation Bound = boundOf(Known, Counter);
      if (!isLoop(Known.Branch) &&
          (Bound.Kind == OO_Greater || Bound.Kind == OO_GreaterEqual))
        continue;
      if (Limit)
        return std::nullopt;
      Limit = Known;
    }
    if (!Limit ||
        !Subscript.Code.unaltered(Counter, Limit->Test, Subscript.Use))
      return std::nullopt;
    for (const Expr *Mention : Subscript.Code.mentions(Counter))
      if (Operation Other = operationOf(Subscript.Code.user(Mention));
          Other.compares() && Subscript.Code.before(Limit->Test, Mention) &&
          Subscript.Code.before(Mention, Subscript.Use) &&
          Subscript.Code.constant(Other.Right) != 0)
        return std::nullopt;
    return Limit;
  }

  /// A search that stops at a sentinel need not run to its bound.
  static bool mayStopEarly(const Access &Subscript, const Fact &Limit) {
    const auto *For = dyn_cast<ForStmt>(Limit.Branch);
    return !For || bare(For->getCond()) != Limit.Test ||
           !Subscript.Code.all<BreakStmt>(For).empty();
  }

  /// The code that lets the index reach the size, and how to mend it.
  static std::pair<const Stmt *, FixIts> looseBound(const Access &Subscript) {
    Operation Sum = operationOf(Subscript.Index);
    bool Next = Sum.Kind == OO_Plus && Subscript.Code.constant(Sum.Right) == 1;
    const Expr *Counter = Next ? Sum.Left : Subscript.Index;
    std::optional<Fact> Limit =
        variableOf(Counter) ? onlyLimit(Subscript, Counter) : std::nullopt;
    if (!Limit || !Subscript.Edit.written(Limit->Test))
      return {};
    Operation Bound = boundOf(*Limit, Counter);
    const auto *For = dyn_cast<ForStmt>(Limit->Branch);
    Operation Step = operationOf(For ? For->getInc() : nullptr);
    if (Step.Kind == OO_PlusEqual && Subscript.Code.constant(Step.Right) == 1)
      Step.Kind = OO_PlusPlus;
    if (For && !(Step.steps() && same(Step.Left, Counter)) &&
        (Next || Step.Kind != OO_None))
      return {};
    if (Step.Kind == OO_MinusMinus)
      return Next ? std::pair<const Stmt *, FixIts>()
                  : startsAtSize(Subscript, For, Bound);
    if (Bound.Kind != (Next ? OO_Less : OO_LessEqual) ||
        !(isSize(Subscript, Bound.Right, Limit->Test) ||
          (For && !Next && runsOverParameter(Subscript, Bound.Right))))
      return {};
    if (!Next)
      return {Limit->Test, tighten(Subscript, *Limit)};
    if (mayStopEarly(Subscript, *Limit) ||
        Subscript.Code.factsAt(Subscript.Use).front().Test != Limit->Test)
      return {};
    return {Limit->Test,
            {Subscript.Edit.insertAfter(Bound.Left->getEndLoc(), " + 1")}};
  }

  static FixIts tighten(const Access &Subscript, const Fact &Limit) {
    Operation Op = operationOf(Limit.Test);
    // A loop from 1 to the size counts well, and indexes badly.
    const VarDecl *Counter = variableOf(Subscript.Index);
    if (isa<ForStmt>(Limit.Branch) &&
        Subscript.Code.constant(Counter->getInit()) == 1 &&
        llvm::none_of(Subscript.Code.mentions(Subscript.Index, Limit.Branch),
                      [&](const Expr *Mention) {
                        return operationOf(Subscript.Code.user(Mention)).Kind ==
                               OO_Minus;
                      }))
      return lowerIndices(Subscript, Limit.Branch);
    StringRef Spelling = getOperatorSpelling(Op.Kind);
    return {Subscript.Edit.replace(Op.Where, Spelling.size() == 2
                                                 ? Spelling.drop_back().str()
                                                 : Spelling.str() + "=")};
  }

  static FixIts lowerIndices(const Access &Subscript, const Stmt *Loop) {
    FixIts Fix;
    for (const Expr *Use : Subscript.Code.all<Expr>(Loop))
      if (std::optional<Access> Other =
              accessOf(Subscript.Code, Subscript.Edit, Use);
          Other && same(Other->Array, Subscript.Array) &&
          same(Other->Index, Subscript.Index))
        Fix.push_back(
            Subscript.Edit.insertAfter(Other->Index->getEndLoc(), " - 1"));
    return Fix;
  }

  /// `for (I = Items.size(); I > 0; --I) use(Items[I]);`.
  static std::pair<const Stmt *, FixIts> startsAtSize(const Access &Subscript,
                                                      const ForStmt *For,
                                                      const Operation &Bound) {
    const VarDecl *Counter = variableOf(Subscript.Index);
    const Expr *Start = bare(Counter->getInit());
    if (!For->getInit() ||
        Subscript.Code.declarationOf(Counter) != For->getInit() || !Start ||
        !isSize(Subscript, Start, Start) ||
        Subscript.Code.constant(Bound.Right) != 0)
      return {};
    if (Bound.Kind == OO_Greater)
      return {For, lowerIndices(Subscript, For)};
    return {For, {Subscript.Edit.insertAfter(Start->getEndLoc(), " - 1")}};
  }
};

RegisterCheck<PastTheEnd> RegisterPastTheEnd;

} // namespace
} // namespace repair::checks
