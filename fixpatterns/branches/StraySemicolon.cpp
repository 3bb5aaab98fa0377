#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class StraySemicolon : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "stray-semicolon",
            .Summary =
                "Removes a `;` that is the whole body of an `if` or a loop.",
            .Before = "if (n < 0);\n  n = 0;",
            .After = "if (n < 0)\n  n = 0;"};
  }

  RewriteRules rules() const override {
    const auto Empty = nullStmt().bind("semicolon");
    return {onStatement(
        stmt(
            anyOf(ifStmt(anyOf(hasElse(Empty),
                               allOf(hasThen(Empty), unless(hasElse(stmt()))))),
                  forStmt(hasBody(Empty)), whileStmt(hasBody(Empty)),
                  cxxForRangeStmt(hasBody(Empty)))),
        remove)};
  }

  static void remove(const Match &M, Proposals &Out) {
    const Node &Semicolon = M.node("semicolon"), *Next = M.root().next();
    if (Next && !isa<DeclStmt>(Next->Syntax) && Semicolon.Macro.empty())
      Out.add({M.File.remove(Semicolon.Bytes)},
              "the ';' ends the statement too early");
  }
};

REGISTER_FIX_PATTERN(StraySemicolon);

} // namespace
} // namespace repair::fix
