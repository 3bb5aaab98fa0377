#include "generate/Matchers.h"

#include "generate/Matching.h"

namespace repair::fix {
namespace {

using WrittenTest = std::function<bool(const Node &)>;

class WrittenMatcher
    : public ast_matchers::internal::SingleNodeMatcherInterface<Stmt> {
public:
  explicit WrittenMatcher(WrittenTest Test) : Test(std::move(Test)) {}

  bool matchesNode(const Stmt &Syntax) const override {
    const Node *Written = writtenNodeOf(Syntax);
    return Written && Test(*Written);
  }

private:
  const WrittenTest Test;
};

AST_MATCHER_P(Stmt, hasParentAsWritten, StatementMatcher, Inner) {
  const fix::Node *Written = writtenNodeOf(Node);
  return Written && Written->Parent && !Written->Parent->Opaque &&
         Inner.matches(*Written->Parent->Syntax, Finder, Builder);
}

} // namespace

StatementMatcher writtenAs(WrittenTest Test) {
  return StatementMatcher(new WrittenMatcher(std::move(Test)));
}

StatementMatcher hasText(StringRef Text) {
  return writtenAs(
      [Text = Text.str()](const Node &Code) { return Code.text() == Text; });
}

StatementMatcher hasRole(Role Use) {
  return writtenAs([=](const Node &Code) { return Code.Use == Use; });
}

StatementMatcher hasSort(Sort Kind) {
  return writtenAs(
      [=](const Node &Code) { return sortOf(Code.type()) == Kind; });
}

StatementMatcher isNumeric() {
  return writtenAs([](const Node &Code) { return isNumber(Code.type()); });
}

StatementMatcher isValue() { return writtenAs(&Node::isValue); }
StatementMatcher isLiteral() { return writtenAs(&Node::isLiteral); }
StatementMatcher isConstant() { return writtenAs(&Node::isConstant); }
StatementMatcher isVariable() { return writtenAs(&Node::isVariable); }
StatementMatcher isParenthesized() { return writtenAs(&Node::isParenthesized); }
StatementMatcher isFixed() { return writtenAs(&Node::Fixed); }
StatementMatcher leaves() { return writtenAs(&Node::leaves); }
StatementMatcher isAssignment() { return writtenAs(&Node::isAssignment); }

StatementMatcher isMacroUse() {
  return writtenAs([](const Node &Code) { return !Code.Macro.empty(); });
}

StatementMatcher isCall() {
  return writtenAs([](const Node &Code) { return callOf(Code).has_value(); });
}

StatementMatcher isCallOf(StringRef Name) {
  return writtenAs([Name = Name.str()](const Node &Code) {
    const std::optional<Call> Called = callOf(Code);
    return Called && Called->name() == Name;
  });
}

StatementMatcher hasWrittenParent(const StatementMatcher &Parent) {
  return hasParentAsWritten(Parent);
}

StatementMatcher isTopmost() {
  return writtenAs([](const Node &Code) { return !Code.Parent; });
}

} // namespace repair::fix
