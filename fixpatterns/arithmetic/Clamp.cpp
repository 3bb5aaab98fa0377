#include "arithmetic/Quantity.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class Clamp : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "clamp",
            .Summary = "Bounds a number with `min`, `max` or `abs`.",
            .Before = "left = stock - sold;",
            .After = "left = std::max(stock - sold, 0);"};
  }

  RewriteRules rules() const override {
    const auto Number = expr(quantity(), isNumeric(),
                             unless(anyOf(isConstant(), hasSort(Sort::Char),
                                          writtenAs(isRealOperand))));
    return {onExpression(Number, takeMagnitude).orMacroUse(),
            onExpression(expr(Number, unless(hasWrittenParent(binaryOperation(
                                          isComparisonOperator())))),
                         bound)
                .orMacroUse()};
  }

  static bool isRealOperand(const Node &Value) {
    const Node *Parent = Value.Parent;
    return sortOf(Value.type()) == Sort::Real && Parent && Parent->isBinary() &&
           !Parent->isAssignment() &&
           !(Parent->isComparison() && &Parent->right() == &Value);
  }

  static void takeMagnitude(const Match &M, Proposals &Out) {
    const Node &Value = M.root();
    StringRef Name = "std::abs";
    if (M.Index.lookup(Name).empty())
      Name = sortOf(Value.type()) == Sort::Real ? "fabs" : "abs";
    if (!isUnsigned(Value.type()) && !M.Index.lookup(Name).empty())
      Out.replace(Value, {M.Style.call(Name, {Value.code()})},
                  when(Value.Op != "-", "clamp.magnitude-of-no-difference"));
  }

  /// How the file can call `min` or `max`; empty if it cannot.
  static std::string spellingOf(const Scope &Here, StringRef Name) {
    for (const std::string &Macro : {Name.upper(), Name.str()})
      if (Here.sees(Here.Index.Context.Idents.get(Macro)))
        return Macro;
    for (const std::string &Full : {Name.str(), concat("std::", Name)})
      for (const NamedDecl *Function : Here.Index.lookup(Full))
        if (Function->getAsFunction() && !Here.spell(*Function).empty())
          return Here.spell(*Function);
    return "";
  }

  static void bound(const Match &M, Proposals &Out) {
    boundWith(M, "min", Out);
    boundWith(M, "max", Out);
  }

  static void boundWith(const Match &M, StringRef Name, Proposals &Out) {
    const Node &Value = M.root();
    const std::string Function = spellingOf(M.scope(), Name);
    for (const Donor &Bound : valuesOf(M.scope(), Value.type(), "", 10)) {
      if (Bound.Text == Value.text() ||
          (Bound.Text == "0" && (Name == "min" || isUnsigned(Value.type()))))
        continue;
      // `std::max` takes no two types.
      const bool Deduces =
          M.Style.IsCxx && Function != Name.upper() &&
          !isSameType(Bound.Type.isNull() ? M.Index.Context.IntTy : Bound.Type,
                      Value.type());
      Code Clamped = M.Style.call(Function, {Value.code(), Bound});
      if (Function.empty() || Deduces) {
        if (!M.Index.fragmentOf(Value).onlyReads())
          continue;
        Clamped = M.Style.choice(
            M.Style.binary(Value.code(), Name == "min" ? "<" : ">", Bound),
            Value.code(), Bound);
      }
      Out.replace(Value, Bound.derive(Clamped, "clamp.bounds"),
                  quantityFacts(Value));
    }
  }
};

REGISTER_FIX_PATTERN(Clamp);

} // namespace
} // namespace repair::fix
