#include "calls/Overloads.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class AddArgument : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-argument",
            .TBarId = "FP10.4",
            .Summary = "Passes one more argument, where an overload or a "
                       "default allows it.",
            .Before = "at = s.find(',');",
            .After = "at = s.find(',', start);",
            .Limit = 50};
  }

  RewriteRules rules() const override {
    return {onExpression(isCall(), addAnywhere)};
  }

  static void addAnywhere(const Match &M, Proposals &Out) {
    const Call Called = *callOf(M.root());
    for (const FunctionDecl *Other : overloadsOf(M.scope(), Called))
      for (size_t Index = 0; Index <= Called.Arguments.size(); ++Index) {
        std::vector<const Node *> More = Called.Arguments;
        More.insert(More.begin() + Index, nullptr);
        if (takesArguments(*Other, More))
          addAt(M, Called, Index, *Other->getParamDecl(Index), Out);
      }
  }

  static Edit insertion(const Match &M, const Call &Called, size_t Index,
                        const std::string &Text) {
    const auto &Others = Called.Arguments;
    if (Index < Others.size())
      return M.File.insert(Others[Index]->Outer.Begin,
                           concat(Text, M.Style.comma()));
    return Others.empty() ? M.File.insert(Called.close(), Text)
                          : M.File.insert(Others.back()->Outer.End,
                                          concat(M.Style.comma(), Text));
  }

  static void addAt(const Match &M, const Call &Called, size_t Index,
                    const ParmVarDecl &Parameter, Proposals &Out) {
    const QualType Type = Parameter.getType();
    const bool Changes =
        Type->isReferenceType() && !Type->getPointeeType().isConstQualified();
    for (const Donor &New : valuesOf(M.scope(), Type, nameOf(Parameter), 10))
      if (!Changes || (New.Assignable && !Type->isRValueReferenceType() &&
                       isSameType(New.Type, Type)))
        Out.add({insertion(M, Called, Index, New.Text)},
                concat("the argument ", quote(New.Text), " is missing"),
                {New.Why, when(Index < Called.Arguments.size(),
                               "add-argument.not-last")});
  }
};

REGISTER_FIX_PATTERN(AddArgument);

} // namespace
} // namespace repair::fix
