#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReplaceVariable : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-variable",
            .TBarId = "FP13.1",
            .Summary = "Reads or writes another variable.",
            .Before = "area = width * width;",
            .After = "area = width * height;",
            .Limit = 160};
  }

  RewriteRules rules() const override {
    return {onExpression(expr(isVariable(), isValue()), replace)};
  }

  /// The uses of the same variable in the root's statement, on its line.
  static std::vector<const Node *> twinsOf(const Match &M) {
    std::vector<const Node *> Twins;
    for (const Node *Other : M.Line.Expressions)
      if (Other->isVariable() && Other->referent() == M.root().referent() &&
          &Other->statement() == &M.root().statement())
        Twins.push_back(Other);
    return Twins;
  }

  static void replace(const Match &M, Proposals &Out) {
    const Node &Old = M.root();
    Donors Others = substitutes(M.scope(), Old, {Origin::Variable}, 20);
    Out.replaceEach(Old, Others, "replace-variable.one-use");
    const std::vector<const Node *> Twins = twinsOf(M);
    if (Twins.size() < 2 || Twins.front() != &Old)
      return;
    for (const Node *Twin : llvm::drop_begin(Twins)) {
      const Donors Fitting =
          substitutes(M.scope(), *Twin, {Origin::Variable}, 100);
      llvm::erase_if(Others, [&](const Donor &New) {
        return std::ranges::find(Fitting, New.Text, &Donor::Text) ==
               Fitting.end();
      });
    }
    for (const Donor &New : top(Others, 6)) {
      Edits All;
      for (const Node *Twin : Twins)
        if (New.Assignable || Twin->Use != Role::Target)
          All.push_back(Twin->replace(New));
      Out.add(
          std::move(All),
          concat("each ", quote(Old.text()), " should be ", quote(New.Text)),
          {New.Why, "replace-variable.each-use"});
    }
  }
};

REGISTER_FIX_PATTERN(ReplaceVariable);

} // namespace
} // namespace repair::fix
