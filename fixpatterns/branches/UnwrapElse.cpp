#include "branches/IfChains.h"

namespace repair::fix {
namespace {

class UnwrapElse : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "unwrap-else",
            .Summary = "Runs an `else` branch in either case.",
            .Before = "if (end)\n  *end = at;\nelse\n  last = at;",
            .After = "if (end)\n  *end = at;\nlast = at;"};
  }

  RewriteRules rules() const override {
    return {onIf(ifStmt(hasElse(stmt().bind("else"))), unwrap),
            onIf(ifStmt(writtenAs([](const Node &If) {
                   return &firstOfChain(If) != &If;
                 })).bind("else"),
                 unwrap)};
  }

  /// Whether the branch names a variable that an `if` of its chain declares.
  static bool needsItsChain(const Node &Else) {
    const Span Before = {firstOfChain(*Else.Parent).Bytes.Begin,
                         Else.Outer.Begin};
    return llvm::any_of(Else.subtree(), [&](const Node *Use) {
      const std::optional<unsigned> Declared =
          Use->referent() ? Else.File->offset(Use->referent()->getLocation())
                          : std::nullopt;
      return Declared && Before.Begin <= *Declared && *Declared < Before.End;
    });
  }

  static void unwrap(const Match &M, Proposals &Out) {
    const Node &Else = M.node("else"), &If = *Else.Parent;
    const Node *Block = firstOfChain(If).Parent;
    if (!If.thenBranch() || If.thenBranch()->leaves() ||
        !M.File.isMovable(Else.Outer) || !Block || !Block->isBlock() ||
        needsItsChain(Else))
      return;
    const Span Keyword = M.File.tokenBefore(Else.Outer.Begin);
    const StringRef Indent = M.File.indentAt(If.Bytes.Begin);
    const std::string Break =
        M.File.startsLine(Keyword.Begin) ? "" : concat(M.File.LineEnd, Indent);
    const unsigned Begin =
        Break.empty() ? Keyword.Begin : M.File.tokenBefore(Keyword.Begin).End;
    Out.add({Else.is<IfStmt>()
                 ? M.File.replace({Begin, Else.Outer.Begin}, Break)
                 : M.File.replace({Begin, Else.Outer.End},
                                  Break + indented(contentsOf(Else), Indent,
                                                   M.File.LineEnd))},
            "the 'else' branch should run in either case");
  }
};

REGISTER_FIX_PATTERN(UnwrapElse);

} // namespace
} // namespace repair::fix
