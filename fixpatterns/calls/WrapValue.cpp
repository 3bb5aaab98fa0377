#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class WrapValue : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "wrap-value",
        .Summary =
            "Passes a value through a function, a table or a conversion first.",
        .Before = "if (c == 'y')",
        .After = "if (tolower(c) == 'y')",
        .Limit = 60};
  }

  RewriteRules rules() const override {
    return {onExpression(
                expr(isValue(), hasRole(Role::Value),
                     unless(anyOf(isConstant(), isFixed(), isAssignment()))),
                wrapValue)
                .orMacroUse()};
  }

  static void wrapValue(const Match &M, Proposals &Out) {
    Donors Found;
    addFunctions(M, Found);
    addLookups(M, Found);
    addConversions(M, Found);
    Out.replaceEach(M.root(), ranked(std::move(Found), 10), "wrap-value.wraps");
  }

  /// `f(x)`, for the functions from a type to the same.
  static void addFunctions(const Match &M, Donors &To) {
    const Node &Value = M.root();
    const Scope &Here = M.scope();
    for (const FunctionDecl *Function : llvm::concat<const FunctionDecl *const>(
             M.Index.Functions, M.Index.Library))
      if (Function->getMinRequiredArguments() == 1 && isQuery(*Function) &&
          fit(Function->getReturnType(), Value.type()) >= NumberFit &&
          sortOf(Function->getReturnType()) != Sort::Bool &&
          !declaresSameEntity(Function, Here.Frame.Function))
        if (const std::string Name = Here.spell(*Function); !Name.empty())
          To.push_back({M.Style.call(Name, {Value.code()}),
                        {measure("wrap-value.function-relevance",
                                 Here.relevance(Function->getName())),
                         fitting(fit(Function->getReturnType(), Value.type())),
                         fitting(fitsParameter(
                             Value, Function->getParamDecl(0)->getType()))}});
    for (StringRef Name : {"tolower", "toupper"})
      if (sortOf(Value.type()) == Sort::Char && !M.Index.lookup(Name).empty())
        To.push_back(
            {M.Style.call(Name, {Value.code()}), "wrap-value.changes-case"});
  }

  /// `a[x]`
  static void addLookups(const Match &M, Donors &To) {
    const Node &Value = M.root();
    if (sortOf(Value.type()) == Sort::Integer)
      for (const Donor &Table : top(M.scope().terms(), 30))
        if (Table.From == Origin::Variable && !Table.Unset &&
            !methodOf(Table.Type, "key_comp"))
          To.push_back(Table.derive(
              {concat(Table.Text, "[", Value.text(), "]")},
              {"wrap-value.looks-up",
               fitting(fit(elementOf(Table.Type), Value.type()))}));
  }

  static void addConversions(const Match &M, Donors &To) {
    const Node &Value = M.root(), *Parent = Value.Parent;
    const QualType Type = Value.type();
    // A pointer to characters that need not end in a null.
    const bool BecomesString = sortOf(Type) == Sort::Pointer && isText(Type) &&
                               Parent &&
                               (Parent->is<CXXOperatorCallExpr>() ||
                                (Parent->is<ReturnStmt, DeclStmt>() &&
                                 sortOf(Value.wanted()) == Sort::Class));
    if (BecomesString && !M.Index.lookup("std::string").empty())
      for (const Donor &Length : top(M.scope().terms(), 30))
        if (sortOf(Length.Type) == Sort::Integer && !Length.Unset)
          To.push_back(Length.derive(
              M.Style.call("std::string", {Value.code(), Length}),
              when(!isUnsigned(Length.Type), "wrap-value.signed-length")));
    if (Type->isCharType() && Type->isSignedIntegerType() &&
        sortOf(Type) != Sort::Integer &&
        (sortOf(Value.wanted()) == Sort::Integer ||
         (Parent && Parent->is<ArraySubscriptExpr>())))
      To.push_back({M.Style.cast("unsigned char", Value.code()),
                    "wrap-value.unsigned-character"});
  }
};

REGISTER_FIX_PATTERN(WrapValue);

} // namespace
} // namespace repair::fix
