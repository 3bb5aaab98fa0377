#include "PatternList.h"

#include "generate/Generator.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

static constexpr StringRef PageHead = R"(# Fix patterns

`clang-repair --list-patterns --verbose` writes this page. `--patterns` takes a pattern's name, or its id in the
catalogue of TBar (Liu, Koyuncu, Kim and Bissyandé, ISSTA 2019). [Adding a pattern](adding-a-pattern.md) says where
their values and conditions come from.
)";

static void printMarked(char Mark, StringRef Code) {
  for (StringRef Line : llvm::split(Code, '\n'))
    llvm::outs() << Mark << Line << '\n';
}

static void printEntry(const PatternInfo &Pattern) {
  llvm::outs() << "\n## " << Pattern.Name;
  if (!Pattern.TBarId.empty())
    llvm::outs() << " (" << Pattern.TBarId << ')';
  llvm::outs() << '\n' << Pattern.Summary << "\n```diff\n";
  printMarked('-', Pattern.Before);
  printMarked('+', Pattern.After);
  llvm::outs() << "```\n";
}

Error printPatterns(const Options &Opts) {
  const std::vector<std::string> Chosen = TRY(selectPatterns(Opts.Patterns));
  if (Opts.Verbose)
    llvm::outs() << PageHead;
  for (const PatternInfo &Pattern : listPatterns()) {
    if (!llvm::is_contained(Chosen, Pattern.Name))
      continue;
    if (Opts.Verbose)
      printEntry(Pattern);
    else
      llvm::outs() << format("{0,-24} {1,-7} {2}\n", Pattern.Name,
                             Pattern.TBarId, Pattern.Summary);
  }
  return Error::success();
}

} // namespace repair
