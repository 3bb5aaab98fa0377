// A pattern for a project whose names end in their units.
#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class ConvertUnit : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "convert-unit",
            .Summary = "Converts hours that are stored as seconds.",
            .Before = "int timeout_seconds = limit_hours;",
            .After = "int timeout_seconds = limit_hours * 3600;"};
  }

  RewriteRules rules() const override {
    const auto Hours =
        declRefExpr(to(varDecl(matchesName("_hours$")))).bind("hours");
    const auto Seconds = varDecl(matchesName("_seconds$"),
                                 hasInitializer(ignoringImpCasts(Hours)));
    return {onStatement(declStmt(hasSingleDecl(Seconds)), convert)};
  }

  static void convert(const Match &M, Proposals &Out) {
    const Node &Hours = M.node("hours");
    Out.replace(Hours, {M.Style.binary(Hours.code(), "*", {"3600"})});
  }
};

REGISTER_FIX_PATTERN(ConvertUnit);

} // namespace
} // namespace repair::fix
