#include "generate/FixPattern.h"
#include "objects/Copying.h"

namespace repair::fix {
namespace {

class DropMove : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "drop-move",
            .Summary = "Copies an object that is used after it was moved from.",
            .Before = "log.push_back(std::move(name));",
            .After = "log.push_back(name);"};
  }

  RewriteRules rules() const override {
    return {onSurroundings(callExpr(argumentCountIs(1), isCallOf("move"),
                                    hasArgument(0, expr().bind("moved"))),
                           copy)};
  }

  static void copy(const Match &M, Proposals &Out) {
    const Node &Move = M.root(), &Moved = M.node("moved");
    if (const CXXRecordDecl *Class = Moved.type()->getAsCXXRecordDecl();
        Class && Class->hasDefinition() && !hasCopyConstructor(*Class))
      return;
    const bool UsedOnLine =
        llvm::any_of(M.Line.Expressions, [&](const Node *Use) {
          return Use->Bytes.Begin > Move.Bytes.End &&
                 Use->text() == Moved.text();
        });
    if (Move.line() == M.Line.Number || UsedOnLine)
      Out.add({Move.replace(Moved.code())},
              concat(quote(Moved.text()),
                     " is still needed; it should be copied, not moved"));
  }
};

REGISTER_FIX_PATTERN(DropMove);

} // namespace
} // namespace repair::fix
