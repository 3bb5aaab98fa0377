#include "operators/Swap.h"

#include "generate/donors/Values.h"

namespace repair::fix {

/// Whether the node's operands and parent still bind as before with `Op`.
static bool keepsGrouping(const Node &Old, StringRef Op) {
  const auto Holds = [&](const Node &Side, bool Right) {
    return Side.isParenthesized() ||
           !Side.code().needsParens(operandOf(Op, Right));
  };
  return precedenceOf(Op) == Old.Binds ||
         (Holds(Old.left(), false) && Holds(Old.right(), true) &&
          !Code{"", precedenceOf(Op)}.needsParens(Old.slot()));
}

void swapOperator(const Match &M, Proposals &Out) {
  const Node &Old = M.root();
  for (const Donor &Op : otherOperators(Old)) {
    if (keepsGrouping(Old, Op.Text)) {
      Out.replace(M.File, Old.OpBytes, Op);
      continue;
    }
    // A slip of the finger regroups too, but compilers warn of `a && b || c`.
    const bool Regroups = Old.Binds >= Prec::Additive;
    if (Regroups)
      Out.replace(M.File, Old.OpBytes, Op, "operator.regroups");
    Out.add(
        {Old.replace(
            M.Style.binary(Old.left().code(), Op.Text, Old.right().code()))},
        concat(quote(M.File.text(Old.OpBytes)), " should be ", quote(Op.Text)),
        {Op.Why, when(Regroups, "operator.needs-parentheses")});
  }
}

} // namespace repair::fix
