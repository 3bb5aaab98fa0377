#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class ZeroMemory : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "zero-memory",
            .Summary = "Zeroes new memory, with `calloc` or `memset`.",
            .Before = "counts = malloc(n * sizeof(int));",
            .After = "counts = calloc(n, sizeof(int));",
            .Limit = 8};
  }

  RewriteRules rules() const override {
    return {onExpression(callExpr(isCallOf("malloc"), argumentCountIs(1),
                                  hasArgument(0, expr().bind("size"))),
                         allocateZeroed),
            onGap(stmt(), clearLocal)};
  }

  static void allocateZeroed(const Match &M, Proposals &Out) {
    const Node &Size = M.node("size");
    const Edit Rename = M.File.replace(callOf(M.root())->Name, "calloc");
    const Edit Split =
        Size.isBinary() && Size.Op == "*" && !Size.isParenthesized()
            ? M.File.replace({Size.left().Outer.End, Size.right().Outer.Begin},
                             M.Style.comma().str())
            : M.File.insert(Size.Outer.Begin, concat("1", M.Style.comma()));
    if (!M.Index.lookup("calloc").empty())
      Out.add({Rename, Split}, "the new memory should be zeroed",
              "zero-memory.allocates");
  }

  static void clearLocal(const Match &M, Proposals &Out) {
    if (M.Index.lookup("memset").empty())
      return;
    Donors Found;
    for (const Locals::Variable &Local : M.scope().Frame.Visible) {
      const auto *Variable = dyn_cast<VarDecl>(Local.Declared);
      const QualType Type = Local.Declared->getType();
      if (!Variable || isa<ParmVarDecl>(Variable) || Local.Frozen ||
          !(Type->isConstantArrayType() || Type->isRecordType()) ||
          Type.isConstQualified() || !Type.isTrivialType(M.Index.Context))
        continue;
      const std::string Name = Variable->getName().str();
      const Code Cleared =
          M.Style.call("memset", {{Type->isArrayType() ? Name : "&" + Name},
                                  {"0"},
                                  M.Style.call("sizeof", {{Name}})});
      Found.push_back({{Cleared.Text + ";"},
                       measure("term.local", M.scope().relevance(Name))});
    }
    for (const Donor &Statement : ranked(std::move(Found), 3))
      Out.insert(M.gap(), Statement, "zero-memory.clears");
  }
};

REGISTER_FIX_PATTERN(ZeroMemory);

} // namespace
} // namespace repair::fix
