// Keeping code that is too deep or too large out of an AST, so that nothing
// which walks one has to guard against it.
#pragma once

#include "clang/Basic/SourceLocation.h"
#include <atomic>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace repair {

/// A place that was left out, and what it is: "a table of more than...".
struct Oversize {
  clang::SourceLocation Where;
  std::string Description;
};

/// Makes a syntax error of what would overflow the parser's stack, so that it
/// skips that statement, and ends the parse once `Stop` is raised. The parse
/// has to run on the calling thread, under `runOrAbandon`.
void guardParser(clang::Preprocessor &Tokens, const std::atomic<bool> &Stop,
                 std::vector<Oversize> &Found);

/// Puts an empty `RecoveryExpr` in the place of what is past the limits.
void pruneOversize(clang::ASTContext &Context, std::vector<Oversize> &Found);

} // namespace repair
