#include "FunctionCheck.h"

namespace repair::checks {

void FunctionCheck::registerMatchers(ast_matchers::MatchFinder *Finder) {
  using namespace ast_matchers;
  Finder->addMatcher(functionDecl().bind("function"), this);
}

void FunctionCheck::check(
    const ast_matchers::MatchFinder::MatchResult &Result) {
  const auto &Function = *Result.Nodes.getNodeAs<FunctionDecl>("function");
  Sources = Result.SourceManager;
  if (!Function.doesThisDeclarationHaveABody() || !Function.getBody() ||
      Function.isDependentContext() || Function.isDefaulted() ||
      Function.isInvalidDecl() ||
      Sources->isInSystemHeader(Function.getLocation()))
    return;
  Body Code(Function);
  if (Code.all<RecoveryExpr>().empty())
    inspect(Code, Editor(*Result.Context));
}

void FunctionCheck::report(SourceLocation Where, const Twine &Message,
                           const FixIts &Fix) {
  if (Where.isInvalid() ||
      Sources->getFileLoc(Where) != Sources->getSpellingLoc(Where))
    return;
  DiagnosticBuilder Finding = diag(Sources->getFileLoc(Where), "%0");
  Finding << Message.str();
  if (llvm::none_of(Fix, std::mem_fn(&FixItHint::isNull)))
    Finding << ArrayRef(Fix);
}

} // namespace repair::checks
