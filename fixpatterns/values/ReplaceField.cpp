#include "generate/FixPattern.h"
#include "generate/donors/Values.h"

namespace repair::fix {
namespace {

class ReplaceField : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "replace-field",
            .TBarId = "FP13.1",
            .Summary = "Reads or writes another field of the same object.",
            .Before = "node = node->prev;",
            .After = "node = node->next;"};
  }

  RewriteRules rules() const override {
    return {onExpression(memberExpr(member(fieldDecl()), isValue()), replace)};
  }

  static void replace(const Match &M, Proposals &Out) {
    Out.replaceEach(M.root(), otherMembers(M.scope(), M.root(), 16),
                    "replace-field.replaces");
  }
};

REGISTER_FIX_PATTERN(ReplaceField);

} // namespace
} // namespace repair::fix
