#include "generate/FixPattern.h"
#include "generate/Generator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

namespace repair {

std::vector<PatternInfo> listPatterns() {
  std::vector<PatternInfo> All;
  for (const fix::FixPattern &Next : fix::registeredPatterns()) {
    All.push_back({Next.Name.str(),
                   {},
                   Next.Summary.str(),
                   Next.Before.str(),
                   Next.After.str()});
    if (!Next.TBarId.empty())
      All.back().TBarIds.push_back(Next.TBarId.str());
  }
  return All;
}

/// By its name, that with `repair-`, its TBar id, or the id's family.
static bool answersTo(const fix::FixPattern &Pattern,
                      const llvm::GlobPattern &Glob) {
  return Glob.match(Pattern.Name) ||
         Glob.match(fix::concat("repair-", Pattern.Name)) ||
         (!Pattern.TBarId.empty() &&
          (Glob.match(Pattern.TBarId) ||
           Glob.match(Pattern.TBarId.split('.').first)));
}

Expected<std::vector<std::string>> selectPatterns(StringRef Globs) {
  const ArrayRef<fix::FixPattern> All = fix::registeredPatterns();
  std::vector<bool> Chosen(All.size());
  llvm::SmallVector<StringRef> List;
  llvm::SplitString(Globs, List, ", \t\n");
  // A list that only takes away starts from all.
  if (!List.empty() && List.front().starts_with("-"))
    Chosen.flip();
  for (StringRef Text : List) {
    const bool Drops = Text.consume_front("-");
    const auto Glob =
        llvm::expectedToStdOptional(llvm::GlobPattern::create(Text));
    bool Matched = false;
    for (size_t Index = 0; Glob && Index < All.size(); ++Index)
      if (answersTo(All[Index], *Glob)) {
        Chosen[Index] = !Drops;
        Matched = true;
      }
    if (!Matched)
      return fail("no pattern is named '{0}'; --list-patterns shows them all",
                  Text);
  }
  std::vector<std::string> Names;
  for (size_t Index = 0; Index < All.size(); ++Index)
    if (Chosen[Index])
      Names.push_back(All[Index].Name.str());
  return Names;
}

} // namespace repair
