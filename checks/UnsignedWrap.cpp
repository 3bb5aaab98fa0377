// A loop's unsigned bound or counter goes below zero, and so becomes huge.
//   before:  for (size_t I = 0; I < Items.size() - 1; ++I)
//   after:   for (size_t I = 0; I + 1 < Items.size(); ++I)
#include "FunctionCheck.h"

namespace repair::checks {
namespace {

class UnsignedWrap : public FunctionCheck {
public:
  static constexpr StringRef Name = "repair-unsigned-wrap";
  using FunctionCheck::FunctionCheck;

private:
  void inspect(const Body &Code, const Editor &Edit) override {
    for (const BinaryOperator *Test : Code.all<BinaryOperator>()) {
      const Stmt *Loop = Code.user(Test);
      if (!isa_and_nonnull<ForStmt, WhileStmt>(Loop) || Code.discarded(Test) ||
          !Test->isRelationalOp() ||
          !Test->getLHS()->getType()->isUnsignedIntegerType() ||
          !Edit.written(Test))
        continue;
      if (Test->getOpcode() == BO_GE)
        checkCountdown(Code, Edit, Test, Loop);
      else if (Test->getOpcode() != BO_GT)
        checkBound(Code, Edit, Test, Loop);
    }
  }

  /// `I >= 0` never ends a loop.
  void checkCountdown(const Body &Code, const Editor &Edit,
                      const BinaryOperator *Test, const Stmt *Loop) {
    const Operation Step = operationOf(Test->getLHS());
    const Expr *Counter =
        Step.Kind == OO_MinusMinus ? Step.Left : bare(Test->getLHS());
    if (!variableOf(Counter) || !Counter->getType()->isUnsignedIntegerType() ||
        !as<IntegerLiteral>(Test->getRHS()) ||
        Code.constant(Test->getRHS()) != 0)
      return;
    std::vector<const Stmt *> Writes;
    for (const Expr *Mention : Code.mentions(Counter, Loop))
      if (!Code.before(Mention, Test) && Code.mayAlter(Mention))
        Writes.push_back(Code.user(Mention));
    if (Writes.size() != 1 || operationOf(Writes[0]).Kind != OO_MinusMinus)
      return;
    report(Test->getOperatorLoc(),
           "'" + Edit.text(Test) +
               "' is always true: the unsigned counter wraps below 0",
           endAtZero(Code, Edit, Test, dyn_cast<ForStmt>(Loop), Writes[0]));
  }

  static FixIts endAtZero(const Body &Code, const Editor &Edit,
                          const BinaryOperator *Test, const ForStmt *For,
                          const Stmt *Step) {
    const VarDecl *Counter = variableOf(Test->getLHS());
    if (!Counter)
      return {Edit.replace(Test, Edit.text(operationOf(Step).Left) + "-- > 0")};
    std::string Name = Counter->getName().str();
    Operation Start = operationOf(Counter->getInit());
    if (For && bare(For->getInc()) == Step && For->getInit() &&
        Code.declarationOf(Counter) == For->getInit() &&
        Start.Kind == OO_Minus && Code.constant(Start.Right) == 1 &&
        Edit.written(Start.Left))
      return {Edit.replace(bare(Counter->getInit()), Edit.text(Start.Left)),
              Edit.replace({Test->getBeginLoc(), For->getRParenLoc()},
                           Name + "-- > 0;)")};
    // The sum wraps back to 0 just when the counter has wrapped.
    return {Edit.replace(Test, Name + " + 1 > 0")};
  }

  /// `I < Count - 1`, where nothing says that `Count` is above 0.
  void checkBound(const Body &Code, const Editor &Edit,
                  const BinaryOperator *Test, const Stmt *Loop) {
    const auto *Bound = as<BinaryOperator>(Test->getRHS());
    if (!Bound || Bound->getOpcode() != BO_Sub ||
        !Bound->getType()->isUnsignedIntegerType() ||
        !variableOf(Test->getLHS()) ||
        Code.constant(Bound->getRHS()).value_or(0) <= 0 ||
        !mayBeZero(Code, bare(Bound->getLHS()), Loop))
      return;
    std::string Counter = Edit.text(Test->getLHS()),
                Count = Edit.text(Bound->getLHS());
    bool One = Code.constant(Bound->getRHS()) == 1;
    std::string Fixed = One && Test->getOpcode() == BO_LE
                            ? Counter + " < " + Count
                            : Counter + " + " + Edit.text(Bound->getRHS()) +
                                  " " + Test->getOpcodeStr().str() + " " +
                                  Count;
    report(Bound->getOperatorLoc(),
           "'" + Edit.text(Bound) + "' wraps to a huge bound when '" + Count +
               "' is " + (One ? "0" : "too small"),
           {Edit.replace(Test, Fixed)});
  }

  /// Whether `Count` is the length of something that comes from the caller, and
  /// the function has not looked at either before the loop.
  static bool mayBeZero(const Body &Code, const Expr *Count, const Stmt *Loop) {
    const Expr *Value = Code.valueOf(Count);
    if (Code.constant(Value) || Code.mentionedBefore(Count, Loop))
      return false;
    const Expr *Measured = receiverOf(Value, {"size", "length"});
    if (const auto *Call = dyn_cast<CallExpr>(Value);
        Call && nameOf(Call->getDirectCallee()) == "strlen" &&
        Call->getNumArgs() == 1)
      Measured = bare(Call->getArg(0));
    if (!Measured) {
      // A private function's callers may all be known to pass more than 0.
      return isa_and_nonnull<ParmVarDecl>(variableOf(Count)) &&
             Code.Function.isExternallyVisible() &&
             llvm::is_contained({AS_public, AS_none},
                                Code.Function.getAccess());
    }
    if (!isa_and_nonnull<ParmVarDecl>(variableOf(Measured)) &&
        !(isa<MemberExpr>(Measured) && isPath(Measured)))
      return false;
    return nameOf(Measured->getType()->getAsCXXRecordDecl()) != "array" &&
           llvm::none_of(Code.mentions(Measured), [&](const Expr *Mention) {
             return Mention != Measured && Code.before(Mention, Loop);
           });
  }
};

RegisterCheck<UnsignedWrap> RegisterUnsignedWrap;

} // namespace
} // namespace repair::checks
