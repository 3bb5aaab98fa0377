#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class SwapArguments : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "swap-arguments",
            .Summary = "Swaps two arguments.",
            .Before = "copy(from, to);",
            .After = "copy(to, from);"};
  }

  RewriteRules rules() const override {
    return {onExpression(isCall(), swapPairs).orMacroUse()};
  }

  static Facts inPlaceOf(const Node &From, const Node &To) {
    if (To.Use == Role::Target && From.Use != Role::Target)
      return fitting(0);
    return fitting(
        (fit(From.type(), To.wanted()) + fit(From.type(), To.type())) / 2);
  }

  static void swapPairs(const Match &M, Proposals &Out) {
    const Call Called = *callOf(M.root());
    const ArrayRef<const Node *> All = ArrayRef(Called.Arguments).take_front(8);
    for (const auto &[Index, First] : llvm::enumerate(All))
      for (const Node *Second : All.drop_front(Index + 1))
        if (!isFormat(*First) && First->isValue() && Second->isValue())
          Out.add(
              {First->replace(Second->code()), Second->replace(First->code())},
              concat(quote(First->text()), " and ", quote(Second->text()),
                     " are the wrong way round"),
              {inPlaceOf(*First, *Second), inPlaceOf(*Second, *First)});
  }
};

REGISTER_FIX_PATTERN(SwapArguments);

} // namespace
} // namespace repair::fix
