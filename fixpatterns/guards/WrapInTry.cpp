#include "generate/FixPattern.h"
#include "generate/donors/Statements.h"

namespace repair::fix {
namespace {

class WrapInTry : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "wrap-in-try",
            .TBarId = "FP4.3",
            .Summary =
                "Catches what a statement throws, and leaves or goes on.",
            .Before = "return parse(text);",
            .After =
                "try {\n  return parse(text);\n} catch (...) {\n  return 0;\n}",
            .Limit = 8};
  }

  RewriteRules rules() const override {
    return {onStatement(stmt(unless(anyOf(cxxThrowExpr(), cxxTryStmt())),
                             writtenAs(holdsCall)),
                        catchAll)
                .orMacroUse()};
  }

  static bool holdsCall(const Node &Statement) {
    return llvm::any_of(Statement.subtree(), [](const Node *Part) {
      return Part->is<CallExpr, CXXConstructExpr>();
    });
  }

  static void catchAll(const Match &M, Proposals &Out) {
    const Node &First = M.root(), &Last = lastDependent(First);
    const std::optional<Gap> Place = Gap::before(First);
    if (!M.File.Lang.CXXExceptions || !Place ||
        M.Line.scope(*Place).Frame.Function->isConstexpr())
      return;
    const std::string Header =
        M.Style.header("catch", M.Index.lookup("std::exception").empty()
                                    ? "..."
                                    : "const std::exception &");
    const auto Offer = [&](StringRef Handler, const Facts &Why) {
      Out.add(wrap(First, Last, "try", M.Style, Handler),
              "an exception from here is not handled", Why,
              {.DropsExit = true});
    };
    if (!Last.leaves())
      Offer(concat(Header, M.Style.openBrace(), "\n}"), "wrap-in-try.goes-on");
    for (const Donor &Exit : top(exitsAt(M.Line.scope(*Place), *Place), 5))
      Offer(M.Style.block(Header, Exit.Text, true), Exit.Why);
  }
};

REGISTER_FIX_PATTERN(WrapInTry);

} // namespace
} // namespace repair::fix
