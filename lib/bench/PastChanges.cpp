#include "bench/PastChanges.h"

#include "localize/Tokens.h"
#include "project/database/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <set>

namespace repair::bench {
namespace {

/// The lines of a fix's parent that one commit wrote, as that commit has them.
using BlamedLines = std::map<std::string, std::vector<Location>>;

Error addBlame(const History &Past, const PastCommit &Fix,
               const std::string &File, BlamedLines &Blamed) {
  const auto Old = Past.fileAt(Fix.parent(), File),
             New = Past.fileAt(Fix.Commit, File);
  if (!Old || !New || Old->empty())
    return Error::success();
  const unsigned Count = Lines(*Old).count();
  std::vector<std::string> Args = {"blame", "-w", "--line-porcelain"};
  for (const LineChange &Hunk : diffLines(*Old, *New))
    Args.push_back(Hunk.OldCount
                       ? format("-L{0},+{1}", Hunk.OldStart, Hunk.OldCount)
                       : format("-L{0},{1}", std::max(Hunk.OldStart, 2U) - 1,
                                std::min(Hunk.OldStart, Count)));
  Args.insert(Args.end(), {Fix.parent(), "--", File});
  // Each line has "COMMIT LINE-THEN LINE-NOW", headers, and a tab and its text.
  const std::string Text = TRY(Past.git().run(Args));
  StringRef Commit;
  Location Then;
  for (StringRef Line : llvm::split(Text, '\n')) {
    if (Commit.empty()) {
      std::tie(Commit, Line) = Line.split(' ');
      Line.consumeInteger(10, Then.Line);
    } else if (Line.consume_front("filename ")) {
      Then.File = Line;
    } else if (Line.starts_with("\t")) {
      if (!Line.trim().empty())
        Blamed[Commit.str()].push_back(Then);
      Commit = "";
    }
  }
  return Error::success();
}

/// Those of the fix's tests that can be put in an earlier tree.
FileTexts testsPortedTo(const History &Past, const PastCommit &Fix,
                        const std::string &Revision) {
  FileTexts Ported;
  for (const std::string &File : Fix.TestFiles) {
    const auto Old = Past.fileAt(Fix.parent(), File),
               New = Past.fileAt(Fix.Commit, File),
               Target = Past.fileAt(Revision, File);
    if (const auto Text = !New              ? std::nullopt
                          : !Old || !Target ? (Old ? std::nullopt : New)
                                            : portEdits(*Old, *New, *Target))
      Ported[File] = *Text;
  }
  return Ported;
}

/// Whether the step from `Middle` to `Last` falls inside lines that the step to
/// `Middle` wrote.
bool editsNewLines(StringRef First, StringRef Middle, StringRef Last) {
  const std::vector<LineChange> Written = diffLines(First, Middle);
  return llvm::any_of(diffLines(Middle, Last), [&](const LineChange &Later) {
    return llvm::any_of(Written, [&](const LineChange &Own) {
      return Own.NewStart < Later.OldStart + Later.OldCount &&
             Later.OldStart < Own.NewStart + Own.NewCount;
    });
  });
}

/// The fix's tests at the change's parent. An edit of a test that came with the
/// change has no place there.
FileTexts testsAtBaseOf(const History &Past, const PastCommit &Fix,
                        const PastChange &Regression) {
  const PastCommit &Change = Regression.Change;
  FileTexts Ported = testsPortedTo(Past, Fix, Change.parent());
  for (const auto &[File, Text] : Regression.Tests)
    if (const auto Old = Past.fileAt(Change.parent(), File),
        New = Past.fileAt(Change.Commit, File);
        Old && New && editsNewLines(*Old, *New, Text))
      Ported.erase(File);
  return Ported;
}

std::string fixPortedTo(const History &Past, const PastCommit &Fix,
                        const std::string &Revision) {
  std::string Diff;
  for (const std::string &File : Fix.SourceFiles) {
    const auto Old = Past.fileAt(Fix.parent(), File),
               New = Past.fileAt(Fix.Commit, File),
               Target = Past.fileAt(Revision, File);
    const auto Fixed =
        Old && New && Target ? portEdits(*Old, *New, *Target) : std::nullopt;
    if (!Fixed)
      return "";
    Diff += unifiedDiff(File, *Target, *Fixed);
  }
  return Diff;
}

/// A line's tokens without the values among them, and those values.
std::pair<std::string, std::string> shapeAndValues(StringRef Line) {
  static const llvm::Regex Constant("^(true|false|k[A-Z].*|[A-Z][A-Z0-9_]+)$");
  std::string Shape, Values;
  const std::vector<RawToken> Tokens = rawTokensOf(Line);
  for (const auto &[Index, Token] : llvm::enumerate(Tokens)) {
    const bool IsCalled =
        Index + 1 < Tokens.size() && Tokens[Index + 1].Text == "(";
    (clang::tok::isLiteral(Token.Kind) || Token.Text == "-" ||
             (!IsCalled && Constant.match(Token.Text))
         ? Values
         : Shape) += Token.Text;
  }
  return {Shape, Values};
}

/// Of the lines that an edit of a test removes or replaces.
struct TestEdits {
  unsigned OfValues = 0, Others = 0;

  void count(StringRef File, StringRef Old, StringRef New) {
    static const llvm::Regex Script(
        "(\\.(py|sh|pl|bat|cmake|am|in|mk|build|md|test|gitignore)|"
        "CMakeLists\\.txt|Makefile)$");
    const auto Was = linesWithEnds(Old), Is = linesWithEnds(New);
    for (const LineChange &Hunk : diffLines(Old, New)) {
      if (languageOf(File) == Language::Other) {
        (Script.match(File) || Old.starts_with("#!") ? Others : OfValues) +=
            Hunk.OldCount;
        continue;
      }
      std::multimap<std::string, std::string> Added;
      for (StringRef Line :
           ArrayRef(Is).slice(Hunk.NewStart - 1, Hunk.NewCount))
        Added.insert(shapeAndValues(Line));
      for (StringRef Line :
           ArrayRef(Was).slice(Hunk.OldStart - 1, Hunk.OldCount)) {
        const auto [Shape, Values] = shapeAndValues(Line);
        const auto Alike = llvm::make_range(Added.equal_range(Shape));
        if (!(Shape + Values).empty() &&
            !llvm::is_contained(llvm::make_second_range(Alike), Values))
          ++(Alike.empty() || Values.empty() ? Others : OfValues);
      }
    }
  }
};

} // namespace

std::optional<std::string> portEdits(StringRef Old, StringRef New,
                                     StringRef Target) {
  const auto Is = linesWithEnds(New);
  std::vector<StringRef> Result = linesWithEnds(Target);
  const std::vector<LineChange> Drift = diffLines(Old, Target),
                                Edits = diffLines(Old, New);
  for (const LineChange &Hunk : llvm::reverse(Edits)) {
    unsigned Start = Hunk.OldStart;
    for (const LineChange &Other : Drift) {
      const unsigned End = Other.OldStart + Other.OldCount;
      if (Other.OldStart >= Hunk.OldStart + Hunk.OldCount)
        break;
      if (End > Hunk.OldStart && Hunk.OldCount > 0)
        return std::nullopt;
      Start =
          Other.NewStart + Other.NewCount + std::max(Hunk.OldStart, End) - End;
    }
    const auto Place = Result.begin() + Start - 1;
    const auto Added = ArrayRef(Is).slice(Hunk.NewStart - 1, Hunk.NewCount);
    Result.insert(Result.erase(Place, Place + Hunk.OldCount), Added.begin(),
                  Added.end());
  }
  return llvm::join(Result, "");
}

Expected<std::vector<PastChange>> regressionsFixedBy(const History &Past,
                                                     const PastCommit &Fix,
                                                     const BenchOptions &Opts) {
  BlamedLines Blamed;
  for (const std::string &File : Fix.SourceFiles)
    TRY(addBlame(Past, Fix, File, Blamed));
  std::vector<PastChange> Found;
  for (const auto &[Commit, Places] : Blamed) {
    const std::optional<PastCommit> Change = TRY(Past.commit(Commit));
    if (!Change || Change->Lines > Opts.MaxChangeLines ||
        !Past.fileAt(Change->parent(), Places.front().File))
      continue;
    PastChange Regression{
        .Name = Commit.substr(0, 8) + "-" + Fix.Commit.substr(0, 8),
        .About = format("{0}; fixed by: {1}", Change->Subject, Fix.Subject),
        .Change = *Change,
        .Tests = testsPortedTo(Past, Fix, Commit),
        .FixedBy = Fix.Commit};
    if (Regression.Tests.empty() && !Fix.TestFiles.empty())
      continue;
    Regression.TestsAtBase = testsAtBaseOf(Past, Fix, Regression);
    Regression.Reference = fixPortedTo(Past, Fix, Commit);
    for (const Location &Line : Places)
      Regression.TrueLines.push_back(format("{0}:{1}", Line.File, Line.Line));
    Found.push_back(std::move(Regression));
  }
  std::ranges::stable_sort(Found, std::greater<>(), [](const PastChange &Each) {
    return Each.TrueLines.size();
  });
  return Found;
}

std::optional<PastChange> intendedChangeOf(const History &Past,
                                           const PastCommit &Commit,
                                           const BenchOptions &Opts) {
  if (!Commit.Named && Commit.Lines > Opts.MaxChangeLines)
    return std::nullopt;
  PastChange Intended{Commit.Commit.substr(0, 12), Commit.Subject, Commit};
  TestEdits Edits;
  for (const std::string &File : Commit.TestFiles) {
    const auto Old = Past.fileAt(Commit.parent(), File),
               New = Past.fileAt(Commit.Commit, File);
    if (Old)
      Intended.Tests[File] = *Old;
    if (!Old || !New || StringRef(*Old).contains('\0'))
      continue;
    Edits.count(File, *Old, *New);
    Intended.TestReference += unifiedDiff(File, *Old, *New);
  }
  Intended.OnlyValues = Edits.OfValues > 0 && Edits.Others == 0;
  return Commit.Named || Edits.OfValues > 0 ? std::optional(Intended)
                                            : std::nullopt;
}

} // namespace repair::bench
