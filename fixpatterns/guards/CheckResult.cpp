#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class CheckResult : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "check-result",
            .Summary = "Leaves when a call fails whose result was ignored.",
            .Before = "reserve(buffer, n);",
            .After = "if (!reserve(buffer, n))\n  return -1;",
            .Limit = 24};
  }

  RewriteRules rules() const override {
    return {onStatement(callExpr(unless(cxxOperatorCallExpr()),
                                 hasWrittenParent(compoundStmt())),
                        leaveOnFailure)};
  }

  static Donors testsOf(const Match &M) {
    const Node &Called = M.root();
    const Code Result = Called.code();
    if (sortOf(Called.type()) == Sort::Bool)
      return {{negated(Result), "check-result.usual-test"}};
    if (sortOf(Called.type()) == Sort::Pointer)
      return {{M.Style.nullTest(Result, Called.type(), true),
               "check-result.other-test"}};
    if (sortOf(Called.type()) != Sort::Integer || isUnsigned(Called.type()))
      return {};
    return {{M.Style.binary(Result, "<", {"0"}), "check-result.usual-test"},
            {M.Style.binary(Result, "!=", {"0"}), "check-result.other-test"},
            {negated(Result), "check-result.other-test"}};
  }

  static void leaveOnFailure(const Match &M, Proposals &Out) {
    const Node &Called = M.root();
    const std::optional<Gap> Place = Gap::after(Called);
    const FunctionDecl *Callee = Called.as<CallExpr>()->getDirectCallee();
    // Nobody checks `printf` or `memcpy`.
    if (!Place || (Callee && (Callee->isVariadic() || Callee->getBuiltinID())))
      return;
    for (const Donor &Test : testsOf(M))
      for (const Donor &Exit : top(exitsAt(M.Line.scope(*Place), *Place), 8))
        Out.add({replaceStatements(M.File, Called.Outer,
                                   M.Style.ifThen(Test, Exit.Text))},
                concat("the result of ", quote(Called.text()),
                       " is ignored; a failure needs ", quote(Exit.Text)),
                {Test.Why, Exit.Why});
  }
};

REGISTER_FIX_PATTERN(CheckResult);

} // namespace
} // namespace repair::fix
