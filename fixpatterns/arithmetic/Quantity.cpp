#include "arithmetic/Quantity.h"

namespace repair::fix {

static bool isCountable(const Node &Value) {
  const bool Walks =
      sortOf(Value.type()) == Sort::Pointer && !Value.isConstant() &&
      (isNumber(pointeeOf(Value.type())) || Value.Op == "+" || Value.Op == "-");
  const CXXRecordDecl *Class = Value.type()->getAsCXXRecordDecl();
  const bool Iterates = Class && nameOf(*Class).contains("iterator") &&
                        !elementOf(Value.type()).isNull();
  return Walks || (sortOf(Value.wanted()) != Sort::Pointer &&
                   (isNumber(Value.type()) || Iterates ||
                    (Value.type()->isDependentType() &&
                     sortOf(Value.type()) == Sort::Other)));
}

static bool isPartOfConstant(const Node &Value) {
  return Value.Parent && Value.Parent->isConstant();
}

StatementMatcher quantity() {
  return expr(
      isValue(), hasRole(Role::Value), writtenAs(isCountable),
      unless(anyOf(isFixed(), isAssignment(), writtenAs(isPartOfConstant),
                   hasWrittenParent(
                       stmt(anyOf(unaryExprOrTypeTraitExpr(), initListExpr(),
                                  binaryOperation(hasAnyOperatorName("+", "-"),
                                                  hasRHS(expr()))))))));
}

Facts quantityFacts(const Node &Value) {
  const Sort Kind = sortOf(Value.type());
  const Node *Parent = Value.Parent;
  const bool IsOperand =
      Parent && Parent->isBinary() && !Parent->isAssignment();
  const bool IsBound =
      IsOperand && Parent->isComparison() && &Parent->right() == &Value;
  return {when(Kind != Sort::Integer, Kind == Sort::Char
                                          ? "quantity.character"
                                          : "quantity.no-integer"),
          when(IsOperand && !IsBound, "quantity.operand")};
}

} // namespace repair::fix
