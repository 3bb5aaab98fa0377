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
      std::optional<Access> At = accessOf(Code, Edit, Use);
      if (!At)
        continue;
      if (isSize(*At, At->Index, At->Index))
        report(*At, {Edit.insertAfter(At->Index->getEndLoc(), " - 1")});
      else if (auto [Cause, Fix] = looseBound(*At);
               Cause && Blamed.insert(Cause).second)
        report(*At, Fix);
    }
  }

  void report(const Access &At, const FixIts &Fix) {
    FunctionCheck::report(At.Index->getBeginLoc(),
                          "index '" + At.Edit.text(At.Index) +
                              "' reaches one past the end of '" +
                              At.Edit.text(At.Array) + "'",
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

  static std::optional<int64_t> fixedSize(const Access &At) {
    // A short array at the end of a struct is often longer than it says.
    if (const ConstantArrayType *Array =
            At.Code.Context.getAsConstantArrayType(At.Array->getType()))
      return Array->getZExtSize() > 1
                 ? std::optional<int64_t>(Array->getZExtSize())
                 : std::nullopt;
    const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        At.Array->getType()->getAsCXXRecordDecl());
    if (nameOf(Class) != "array" ||
        Class->getTemplateArgs()[1].getKind() != TemplateArgument::Integral)
      return std::nullopt;
    return Class->getTemplateArgs()[1].getAsIntegral().tryExtValue();
  }

  /// How many elements a local vector or buffer is made with.
  static const Expr *countAtBirth(const Access &At) {
    if (!variableOf(At.Array))
      return nullptr;
    const Expr *Value = At.Code.valueOf(At.Array)->IgnoreParenCasts();
    if (const auto *New = dyn_cast<CXXNewExpr>(Value))
      return New->getArraySize().value_or(nullptr);
    if (const auto *Vector = dyn_cast<CXXConstructExpr>(Value))
      return Vector->getNumArgs() > 0 && !Vector->isListInitialization() &&
                     isContainer(Vector->getType())
                 ? Vector->getArg(0)
                 : nullptr;
    const auto *Call = dyn_cast<CallExpr>(Value);
    if (!Call || !At.Array->getType()->isPointerType() ||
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
    const auto *Each = as<UnaryExprOrTypeTraitExpr>(Bytes.Right);
    return Each && At.Code.Context.hasSameUnqualifiedType(
                       Each->getTypeOfArgument(), At.Use->getType())
               ? Bytes.Left
               : nullptr;
  }

  /// Whether `E`, evaluated at `Point`, is the array's size at the access.
  static bool isSize(const Access &At, const Expr *E, const Stmt *Point) {
    if (std::optional<int64_t> Size = fixedSize(At);
        Size && At.Code.constant(E) == Size)
      return !At.Code.Function.isTemplateInstantiation();
    const Expr *Value = At.Code.valueOf(E);
    while (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      Value = bare(Cast->getSubExpr());
    if (same(receiverOf(Value, {"size", "length"}), At.Array))
      return At.Code.before(At.Use, Value) ||
             (variableOf(E) ? At.Code.stable(At.Array, Value, At.Use)
                            : At.Code.unaltered(At.Array, Value, At.Use));
    const Expr *Count = countAtBirth(At);
    return same(Count, E) && (At.Code.constant(E) ||
                              (isPath(E) && At.Code.stable(E, Count, Point)));
  }

  /// Whether a counter runs from 0 over `f(int *Array, int Count)`. Text is
  /// left out, since its terminator lies at the count.
  static bool runsOverParameter(const Access &At, const Expr *Count) {
    const auto *Array = dyn_cast_or_null<ParmVarDecl>(variableOf(At.Array));
    const auto *Size = dyn_cast_or_null<ParmVarDecl>(variableOf(Count));
    return Array && Size &&
           Size->getFunctionScopeIndex() ==
               Array->getFunctionScopeIndex() + 1 &&
           Array->getType()->isPointerType() &&
           !At.Use->getType()->isAnyCharacterType() &&
           llvm::is_contained({"count", "len", "length", "n", "size"},
                              Size->getName()) &&
           At.Code.constant(variableOf(At.Index)->getInit()) == 0 &&
           llvm::none_of(At.Code.mentions(Count), [&](const Expr *Mention) {
             return At.Code.mayAlter(Mention);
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
  static std::optional<Fact> onlyLimit(const Access &At, const Expr *Counter) {
    std::optional<Fact> Limit;
    for (const Fact &Known : At.Code.factsAt(At.Use)) {
      if (At.Code.mentions(Counter, Known.Test).empty())
        continue;
      Operation Bound = boundOf(Known, Counter);
      if (!isLoop(Known.Branch) &&
          (Bound.Kind == OO_Greater || Bound.Kind == OO_GreaterEqual))
        continue;
      if (Limit)
        return std::nullopt;
      Limit = Known;
    }
    if (!Limit || !At.Code.unaltered(Counter, Limit->Test, At.Use))
      return std::nullopt;
    for (const Expr *Mention : At.Code.mentions(Counter))
      if (Operation Other = operationOf(At.Code.user(Mention));
          Other.compares() && At.Code.before(Limit->Test, Mention) &&
          At.Code.before(Mention, At.Use) && At.Code.constant(Other.Right) != 0)
        return std::nullopt;
    return Limit;
  }

  /// A search that stops at a sentinel need not run to its bound.
  static bool mayStopEarly(const Access &At, const Fact &Limit) {
    const auto *For = dyn_cast<ForStmt>(Limit.Branch);
    return !For || bare(For->getCond()) != Limit.Test ||
           !At.Code.all<BreakStmt>(For).empty();
  }

  /// The code that lets the index reach the size, and how to mend it.
  static std::pair<const Stmt *, FixIts> looseBound(const Access &At) {
    Operation Sum = operationOf(At.Index);
    bool Next = Sum.Kind == OO_Plus && At.Code.constant(Sum.Right) == 1;
    const Expr *Counter = Next ? Sum.Left : At.Index;
    std::optional<Fact> Limit =
        variableOf(Counter) ? onlyLimit(At, Counter) : std::nullopt;
    if (!Limit || !At.Edit.written(Limit->Test))
      return {};
    Operation Bound = boundOf(*Limit, Counter);
    const auto *For = dyn_cast<ForStmt>(Limit->Branch);
    Operation Step = operationOf(For ? For->getInc() : nullptr);
    if (Step.Kind == OO_PlusEqual && At.Code.constant(Step.Right) == 1)
      Step.Kind = OO_PlusPlus;
    if (For && !(Step.steps() && same(Step.Left, Counter)) &&
        (Next || Step.Kind != OO_None))
      return {};
    if (Step.Kind == OO_MinusMinus)
      return Next ? std::pair<const Stmt *, FixIts>()
                  : startsAtSize(At, For, Bound);
    if (Bound.Kind != (Next ? OO_Less : OO_LessEqual) ||
        !(isSize(At, Bound.Right, Limit->Test) ||
          (For && !Next && runsOverParameter(At, Bound.Right))))
      return {};
    if (!Next)
      return {Limit->Test, tighten(At, *Limit)};
    if (mayStopEarly(At, *Limit) ||
        At.Code.factsAt(At.Use).front().Test != Limit->Test)
      return {};
    return {Limit->Test,
            {At.Edit.insertAfter(Bound.Left->getEndLoc(), " + 1")}};
  }

  static FixIts tighten(const Access &At, const Fact &Limit) {
    Operation Op = operationOf(Limit.Test);
    // A loop from 1 to the size counts well, and indexes badly.
    const VarDecl *Counter = variableOf(At.Index);
    if (isa<ForStmt>(Limit.Branch) &&
        At.Code.constant(Counter->getInit()) == 1 &&
        llvm::none_of(
            At.Code.mentions(At.Index, Limit.Branch), [&](const Expr *Mention) {
              return operationOf(At.Code.user(Mention)).Kind == OO_Minus;
            }))
      return lowerIndices(At, Limit.Branch);
    StringRef Spelling = getOperatorSpelling(Op.Kind);
    return {At.Edit.replace(Op.Where, Spelling.size() == 2
                                          ? Spelling.drop_back().str()
                                          : Spelling.str() + "=")};
  }

  static FixIts lowerIndices(const Access &At, const Stmt *Loop) {
    FixIts Fix;
    for (const Expr *Use : At.Code.all<Expr>(Loop))
      if (std::optional<Access> Other = accessOf(At.Code, At.Edit, Use);
          Other && same(Other->Array, At.Array) && same(Other->Index, At.Index))
        Fix.push_back(At.Edit.insertAfter(Other->Index->getEndLoc(), " - 1"));
    return Fix;
  }

  /// `for (I = Items.size(); I > 0; --I) use(Items[I]);`.
  static std::pair<const Stmt *, FixIts>
  startsAtSize(const Access &At, const ForStmt *For, const Operation &Bound) {
    const VarDecl *Counter = variableOf(At.Index);
    const Expr *Start = bare(Counter->getInit());
    if (!For->getInit() || At.Code.declarationOf(Counter) != For->getInit() ||
        !Start || !isSize(At, Start, Start) ||
        At.Code.constant(Bound.Right) != 0)
      return {};
    if (Bound.Kind == OO_Greater)
      return {For, lowerIndices(At, For)};
    return {For, {At.Edit.insertAfter(Start->getEndLoc(), " - 1")}};
  }
};

RegisterCheck<PastTheEnd> RegisterPastTheEnd;

} // namespace
} // namespace repair::checks
