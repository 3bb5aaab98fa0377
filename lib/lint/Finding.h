// From clang-tidy's diagnostics to `Fix` values.
#pragma once

#include "core/Report.h"

namespace clang::tooling {
struct Diagnostic;
} // namespace clang::tooling

namespace repair {

/// A file's path from the root, and its lines.
struct NamedLines {
  std::string Name;
  const Lines *Index = nullptr;
};
/// Takes a path as Clang spells it. `Index` is null if it is not the project's.
using FindLines = llvm::function_ref<NamedLines(StringRef Path)>;

/// Nothing for a finding outside the project. A fix-it that reaches outside is
/// left off.
std::optional<Fix> findingFrom(const clang::tooling::Diagnostic &Diag,
                               FindLines Find);

/// Takes the fix-it off, and notes why.
void withholdFixIt(Fix &Finding, StringRef Why);

/// Sorts by place, and keeps one of those that several units gave.
void sortFindings(std::vector<Fix> &Findings);

} // namespace repair
