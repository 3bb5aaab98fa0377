#include "generate/FixPattern.h"
#include "generate/donors/Clauses.h"

namespace repair::fix {
namespace {

class WrapInIf : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "wrap-in-if",
            .TBarId = "FP4.4",
            .Summary = "Runs one or a few statements only under a condition.",
            .Before = "sum += a[i];",
            .After = "if (a[i] > 0)\n  sum += a[i];",
            .Limit = 360};
  }

  RewriteRules rules() const override {
    // One more clause serves an `if` better.
    return {onStatement(stmt(unless(writtenAs(&Node::isAssertion)),
                             anyOf(isMacroUse(),
                                   unless(ifStmt(unless(hasElse(stmt())))))),
                        wrapStatements)
                .orMacroUse()};
  }

  static void wrapStatements(const Match &M, Proposals &Out) {
    const Node &First = M.root(), &Last = lastDependent(First);
    const std::optional<Gap> Place = Gap::before(First);
    const bool Final =
        Last.leaves() && !Last.next() && Last.Parent && !Last.Parent->Parent;
    if (!Place || Final || isa<DeclStmt>(Last.Syntax))
      return;
    const Node *Owner = Place->owner();
    const bool Alone = !First.previous() && !Last.next() && Owner &&
                       Owner->is<IfStmt>() && !Owner->elseBranch();
    const Facts Why = {when(Alone, "wrap-in-if.whole-branch"),
                       when(&Last != &First, "wrap-in-if.with-dependants")};
    const Donors Conditions =
        conditionsAbout(M.Line.scope(*Place), {&First}, Sense::Proceed, 300);
    for (const Donor &Condition : Conditions)
      Out.wrap(First, Last, Condition, {Why, "wrap-in-if.one"});
    const Node *Further = &Last;
    for (const char *Extent :
         {"wrap-in-if.two", "wrap-in-if.three", "wrap-in-if.four"}) {
      if (!Further->next() || Further->next()->isLabel())
        break;
      Further = &lastDependent(*Further->next());
      if (!Further->leaves() || Further->Parent->Parent)
        for (const Donor &Condition : top(Conditions, 30))
          Out.wrap(First, *Further, Condition, {Why, Extent});
    }
  }
};

REGISTER_FIX_PATTERN(WrapInIf);

} // namespace
} // namespace repair::fix
