#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class BoundedWrite : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "bounded-write",
            .Summary = "Tells `sprintf` or `vsprintf` the size of its array.",
            .Before = "sprintf(name, \"%s.tmp\", base);",
            .After = "snprintf(name, sizeof(name), \"%s.tmp\", base);"};
  }

  RewriteRules rules() const override {
    return {onExpression(
        callExpr(anyOf(isCallOf("sprintf"), isCallOf("vsprintf")),
                 hasArgument(0, expr(hasSort(Sort::Array)).bind("array"))),
        bound)};
  }

  static void bound(const Match &M, Proposals &Out) {
    const Node &Array = M.node("array");
    const Call Old = *callOf(M.root());
    const char *Name = Old.name() == "sprintf" ? "snprintf" : "vsnprintf";
    if (Array.type()->isConstantArrayType() && !M.Index.lookup(Name).empty())
      Out.add(
          {M.File.replace(Old.Name, Name),
           M.File.insert(Array.Outer.End,
                         concat(M.Style.comma(),
                                M.Style.call("sizeof", {Array.code()}).Text))},
          concat("the text may not fit in ", quote(Array.text())));
  }
};

REGISTER_FIX_PATTERN(BoundedWrite);

} // namespace
} // namespace repair::fix
