#include "calls/Overloads.h"

namespace repair::fix {
namespace {

class DropArgument : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "drop-argument",
            .TBarId = "FP10.3",
            .Summary =
                "Drops an argument, where an overload or a default allows it.",
            .Before = "rest = s.substr(at, 1);",
            .After = "rest = s.substr(at);"};
  }

  RewriteRules rules() const override {
    return {onExpression(isCall(), dropEach)};
  }

  static void dropEach(const Match &M, Proposals &Out) {
    const Call Called = *callOf(M.root());
    for (size_t Index = 0; Index < Called.Arguments.size(); ++Index) {
      std::vector<const Node *> Rest = Called.Arguments;
      const Node &Old = *Rest[Index];
      Rest.erase(Rest.begin() + Index);
      // `T x();` would declare a function.
      if (llvm::none_of(overloadsOf(M.Line.scope(Old), Called),
                        [&](const FunctionDecl *Other) {
                          return takesArguments(*Other, Rest);
                        }) ||
          (Rest.empty() && !M.root().isValue() &&
           isa<CXXConstructorDecl>(Called.Callee)))
        continue;
      Span Bytes = Old.Outer;
      if (Index > 0)
        Bytes.Begin = Rest[Index - 1]->Outer.End;
      else if (!Rest.empty())
        Bytes.End = Rest.front()->Outer.Begin;
      Out.add({M.File.remove(Bytes)},
              concat("the argument ", quote(Old.text()), " should be removed"),
              "drop-argument.drops", {.Deletes = true});
    }
  }
};

REGISTER_FIX_PATTERN(DropArgument);

} // namespace
} // namespace repair::fix
