#include "bench/mine/SmallFixes.h"

#include "bench/mine/KnownEdit.h"
#include "llvm/Support/Regex.h"

namespace repair::bench {

bool soundsLikeAFix(StringRef Subject) {
  static const llvm::Regex Bug(
      "(^|[^a-z])(fix|bug|crash|segfault|overflow|underflow|leak|wrong|"
      "incorrect|correct|off.by.one|regression|out.of.bounds|broken)",
      llvm::Regex::IgnoreCase);
  static const llvm::Regex NoBug(
      "warn|compil|build|link(er|ing) |spelling|grammar|comment|[^a-z]docs?"
      "([^a-z]|$)|documentation|style|formatting|indent|white ?space|unused|"
      "msvc|visual studio|mingw|clang|gcc|c\\+\\+|c[89]9|lint|cppcheck|"
      "sanitizer|message|wording|cosmetic|clean ?up|revert|merge|include",
      llvm::Regex::IgnoreCase);
  return Bug.match(Subject) && !NoBug.match(Subject);
}

static bool touchesDirective(StringRef Text, unsigned Start, unsigned Count) {
  const std::vector<StringRef> All = linesWithEnds(Text);
  return llvm::any_of(
      ArrayRef(All).slice(Start - 1, Count),
      [](StringRef Line) { return Line.ltrim().starts_with("#"); });
}

static bool isSmall(const SmallFix &Fix, const BenchOptions &Opts) {
  const std::vector<LineChange> Hunks = diffLines(Fix.Old, Fix.New);
  return Hunks.size() <= Opts.MaxPlaces &&
         llvm::none_of(
             Hunks,
             [&](const LineChange &At) {
               return touchesDirective(Fix.Old, At.OldStart, At.OldCount) ||
                      touchesDirective(Fix.New, At.NewStart, At.NewCount);
             }) &&
         !KnownEdit(Fix.Old, Fix.New).isMadeBy({});
}

Error forEachSmallFix(const History &Past, ArrayRef<std::string> Revisions,
                      const BenchOptions &Opts,
                      llvm::function_ref<Expected<bool>(SmallFix)> Visit) {
  return Past.forEachCommit(
      Revisions,
      [&](const PastCommit &Commit) -> Expected<bool> {
        if (Commit.SourceFiles.size() != 1 || Commit.Lines > Opts.MaxLines)
          return true;
        const std::string &File = Commit.SourceFiles.front();
        std::optional<std::string> Old = Past.fileAt(Commit.parent(), File),
                                   New = Past.fileAt(Commit.Commit, File);
        if (!Old || !New)
          return true;
        SmallFix Fix{Commit, File, std::move(*Old), std::move(*New)};
        return !isSmall(Fix, Opts) || TRY(Visit(std::move(Fix)));
      },
      soundsLikeAFix);
}

} // namespace repair::bench
