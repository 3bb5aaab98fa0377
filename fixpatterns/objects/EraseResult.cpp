#include "Mistakes.h"
#include "generate/FixPattern.h"

namespace repair::fix {
namespace {

class EraseResult : public FixPattern {
  PatternInfo info() const override {
    return {.Name = "erase-result",
            .Summary = "Keeps an iterator valid across `erase`.",
            .Before = "items.erase(it);",
            .After = "it = items.erase(it);"};
  }

  RewriteRules rules() const override {
    return {onStatement(
        checks::eraseAt(
            expr(isVariable(),
                 unless(anyOf(isNumeric(), hasType(isConstQualified()))))
                .bind("iterator")),
        keepResult)};
  }

  /// The step of a `for` loop, if it advances the iterator.
  static const Node *stepOf(const Node &Erasure, const Node &Iterator) {
    const Node *Loop = loopAround(Erasure);
    const Node *Step = Loop && Loop->is<ForStmt>()
                           ? Loop->child(Loop->as<ForStmt>()->getInc())
                           : nullptr;
    return Step && Step->Op == "++" &&
                   Step->left().referent() == Iterator.referent()
               ? Step
               : nullptr;
  }

  static void keepResult(const Match &M, Proposals &Out) {
    const Node &Erasure = M.root(), &Iterator = M.node("iterator");
    if (!isSameType(Iterator.type(), Erasure.type()))
      return;
    const std::string Message =
        "'erase' invalidates the iterator; keep the one it returns";
    Edits Changes = {M.File.insert(
        Erasure.Bytes.Begin, concat(Iterator.text(), M.Style.spaced("=")))};
    const Node *Step = stepOf(Erasure, Iterator);
    Out.add(Changes, Message, when(Step, "erase-result.loop-steps-too"));

    const Node *Branch =
        Erasure.Parent && Erasure.Parent->isBlock() ? Erasure.Parent : &Erasure;
    const Node *If = Branch->Parent;
    if (!Step || !If || If->thenBranch() != Branch || If->elseBranch() ||
        If->next())
      return;
    // The loop must then step only where nothing was erased.
    Changes.push_back(M.File.remove(
        {M.File.tokenBefore(Step->Outer.Begin).End, Step->Outer.End}));
    llvm::append_range(
        Changes, addBranch(*If,
                           M.Style.block("else", concat(Step->text(), ";"),
                                         Branch->isBlock()),
                           M.Style));
    Out.add(std::move(Changes), Message);
  }
};

REGISTER_FIX_PATTERN(EraseResult);

} // namespace
} // namespace repair::fix
