#include "ast/NoLint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

namespace repair {

/// The last glob that matches decides.
static bool listNames(StringRef Globs, StringRef Name) {
  bool Named = false;
  for (StringRef Glob : llvm::split(Globs, ',')) {
    Glob = Glob.trim();
    const bool Negated = Glob.consume_front("-");
    Expected<llvm::GlobPattern> Pattern = llvm::GlobPattern::create(Glob);
    if (!Pattern)
      llvm::consumeError(Pattern.takeError());
    else if (Pattern->match(Name))
      Named = !Negated;
  }
  return Named;
}

NoLint::NoLint(StringRef Text) {
  const StringRef Keyword = "NOLINT";
  const Lines Index(Text);
  constexpr unsigned Open = ~0U;
  for (size_t Position = Text.find(Keyword); Position != StringRef::npos;
       Position = Text.find(Keyword, Position + 1)) {
    StringRef Rest = Text.substr(Position + Keyword.size());
    const StringRef Form = Rest.take_while(llvm::isAlpha);
    Rest = Rest.drop_front(Form.size());
    const StringRef Globs =
        Rest.consume_front("(")
            ? Rest.take_until([](char C) { return C == ')' || C == '\n'; })
            : "*";
    const unsigned Line = Index.lineOf(Position);
    if (Form.empty()) {
      Regions.push_back({Line, Line, Globs});
    } else if (Form == "NEXTLINE") {
      Regions.push_back({Line + 1, Line + 1, Globs});
    } else if (Form == "BEGIN") {
      Regions.push_back({Line, Open, Globs});
    } else if (Form == "END") {
      const auto Begun =
          llvm::find_if(llvm::reverse(Regions), [&](const Region &Next) {
            return Next.Last == Open && Next.Globs.trim() == Globs.trim();
          });
      if (Begun != Regions.rend())
        Begun->Last = Line;
    }
  }
}

bool NoLint::covers(unsigned Line, StringRef Pattern) const {
  return llvm::any_of(Regions, [&](const Region &Next) {
    return Next.First <= Line && Line <= Next.Last &&
           listNames(Next.Globs, ("repair-" + Pattern).str());
  });
}

} // namespace repair
