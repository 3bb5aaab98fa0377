#include "branches/IfChains.h"

namespace repair::fix {
namespace {

class AddBraces : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "add-braces",
            .Summary =
                "Takes the next statement into a body that has no braces.",
            .Before = "if (n < 0)\n  n = -n;\n  sign = -1;",
            .After = "if (n < 0) {\n  n = -n;\n  sign = -1;\n}"};
  }

  RewriteRules rules() const override {
    return {onSurroundings(
        stmt(anyOf(ifStmt(), forStmt(), whileStmt(), cxxForRangeStmt())),
        takeNext)};
  }

  static void takeNext(const Match &M, Proposals &Out) {
    const Node &Head = M.root(), *Next = Head.next();
    const auto Touches = [&](const Node *Statement) {
      return Statement == &Head || Statement == Next ||
             Statement->Parent == &Head;
    };
    if (!Next || Head.Children.empty() ||
        llvm::none_of(M.Line.Statements, Touches))
      return;
    const Node &Body =
        Head.is<IfStmt>() ? lastOfChain(Head).right() : Head.right();
    const std::optional<Gap> Place = Gap::after(Body);
    if (Body.isBlock() || !Place || Next->isLabel() ||
        isa<DeclStmt, NullStmt>(Next->Syntax) || !M.File.isMovable(Next->Outer))
      return;
    const bool Misleads = Next->line() == Body.line() ||
                          M.File.indentAt(Next->Bytes.Begin).size() >
                              M.File.indentAt(Head.Bytes.Begin).size();
    if (Next->is<ReturnStmt>() && !Next->next() && !Misleads)
      return;
    Edits Changes = insertAt(*Place, M.File.excerpt(Next->Outer), M.Style);
    Changes.push_back(removeStatement(*Next));
    Out.add(std::move(Changes),
            concat("braces are missing; ", quote(Next->text()),
                   " belongs to the statement before it"),
            when(!Misleads, "add-braces.indented-apart"));
  }
};

REGISTER_FIX_PATTERN(AddBraces);

} // namespace
} // namespace repair::fix
