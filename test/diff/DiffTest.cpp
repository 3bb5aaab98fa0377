#include "harness/Folder.h"
#include "support/DiffParser.h"
#include "gmock/gmock.h"
#include <random>

namespace repair::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string randomLines(std::mt19937 &Random) {
  constexpr StringRef Choices[] = {"a\n",    "b\n",    "c\r\n",     "\n",
                                   "-- x\n", "++ y\n", "\\ \xE9\n", "@@ z\n"};
  const unsigned Kinds = 2 + Random() % 7;
  std::string Text;
  for (unsigned Count = Random() % 25; Count > 0; --Count)
    Text += Choices[Random() % Kinds];
  return Random() % 4 ? Text : Text + "end";
}

size_t commonLines(ArrayRef<StringRef> Old, ArrayRef<StringRef> New) {
  std::vector<size_t> Row(New.size() + 1);
  for (StringRef Line : Old) {
    const std::vector<size_t> Above = Row;
    for (size_t Pos = 0; Pos < New.size(); ++Pos)
      Row[Pos + 1] = Line == New[Pos] ? Above[Pos] + 1
                                      : std::max(Row[Pos], Above[Pos + 1]);
  }
  return Row.back();
}

TEST(Diff, NumbersAnEmptySideByTheLineThatFollows) {
  EXPECT_THAT(diffLines("a\nb\nc\n", "a\nx\nb\n"),
              ElementsAre(LineChange{2, 0, 2, 1}, LineChange{3, 1, 4, 0}));
}

TEST(Diff, IsShortestAndLeadsToTheNewText) {
  std::mt19937 Random(1);
  for (int Round = 0; Round < 3000; ++Round) {
    const std::string Old = randomLines(Random), New = randomLines(Random);
    const std::vector<StringRef> From = linesWithEnds(Old),
                                 To = linesWithEnds(New);
    std::vector<StringRef> Result = From;
    size_t Removed = 0;
    for (const LineChange &Change : diffLines(Old, New)) {
      const auto Pos = Result.begin() + (Change.NewStart - 1);
      const auto Added =
          ArrayRef(To).slice(Change.NewStart - 1, Change.NewCount);
      Result.insert(Result.erase(Pos, Pos + Change.OldCount), Added.begin(),
                    Added.end());
      Removed += Change.OldCount;
    }
    ASSERT_EQ(Result, To) << Old << "\n=>\n" << New;
    ASSERT_EQ(From.size() - Removed, commonLines(From, To));
  }
}

TEST(Diff, GitAppliesItAndWeReadItBack) {
  constexpr StringRef Names[] = {"plain", "with space", "quo\"te\\", "tab\t",
                                 "é"};
  std::mt19937 Random(2);
  const Folder Project;
  std::map<std::string, std::string> Wanted;
  std::string Whole;
  for (int Round = 0; Round < 300; ++Round) {
    const std::string Path = format("d/{0}{1}.c", Names[Round % 5], Round);
    const std::string Old = randomLines(Random),
                      New = randomLines(Random) + "x";
    Project.write(Path, Old);
    Wanted[Path] = New;
    const std::string Diff = unifiedDiff(Path, Old, New);
    const std::vector<FileDiff> Read = must(parseUnifiedDiff(Diff));
    ASSERT_EQ(Read.size(), 1U);
    ASSERT_EQ(Read[0].NewPath, "b/" + Path);
    ASSERT_EQ(unifiedDiff(Path, Read[0].Hunks), Diff);
    Whole += Diff;
  }
  Project.write("all.diff", Whole);
  Project.check("git apply --whitespace=nowarn all.diff");
  for (const auto &[Path, Text] : Wanted)
    ASSERT_EQ(Project.read(Path), Text) << Path;
}

TEST(DiffParser, ReadsAllThatGitWrites) {
  const Folder Project;
  const std::string Mail = Project.check(R"(
    git init -q; git config user.name t; git config user.email t@localhost
    seq 20 > 'old name'; seq 5 > edited; echo bye > gone; printf '\0a' > image
    git add .; git commit -qm one
    git mv 'old name' renamed; git rm -q gone; sed -i s/3/x/ edited
    printf '\0b' > image; echo hello > made
    git add .; git commit -qm two; git format-patch -1 --stdout)");
  std::map<std::string, FileDiff::ChangeKind> Actions;
  for (const FileDiff &File : must(parseUnifiedDiff(Mail)))
    Actions[File.OldPath + " " + File.NewPath] = File.Kind;
  EXPECT_EQ(Actions, (std::map<std::string, FileDiff::ChangeKind>{
                         {"a/edited b/edited", FileDiff::Edits},
                         {"a/gone /dev/null", FileDiff::Deletes},
                         {"a/image b/image", FileDiff::EditsBinary},
                         {"/dev/null b/made", FileDiff::Creates},
                         {"a/old name b/renamed", FileDiff::Renames}}));
}

TEST(DiffParser, NamesTheLineAtFault) {
  auto ErrorText = [](const std::string &Hunks) {
    return errorOf(parseUnifiedDiff("--- a/f\n+++ b/f\n" + Hunks));
  };
  EXPECT_THAT(ErrorText("@@ -1,2 +1,2 @@\n-a\n+b\n"),
              HasSubstr("line 3: the hunk does not have the lines"));
  EXPECT_THAT(ErrorText("@@ -1 +1 @@\n-a\n+b\n+c\n"),
              HasSubstr("line 3: the hunk has more lines"));
  EXPECT_THAT(ErrorText("@@ -x +1 @@\n"), HasSubstr("line 3: expected '@@ -"));
  EXPECT_THAT(ErrorText("text\n"), HasSubstr("line 3: expected a hunk"));
  EXPECT_THAT(ErrorText("@@ -1 +1 @@\n-a\n+b\n c\n@@ -5 +5 @@\n-a\n+b\n"),
              HasSubstr("line 7: a hunk must follow"));
}

TEST(DiffParser, KeepsItsCountsWhateverIsDamaged) {
  std::mt19937 Random(3);
  for (int Round = 0; Round < 3000; ++Round) {
    std::string Diff =
        "diff --git a/f b/f\n" +
        unifiedDiff("f\"", randomLines(Random), randomLines(Random));
    Diff[Random() % Diff.size()] = "\n\\\"@-+ 09"[Random() % 9];
    Diff.resize(Diff.size() - Random() % 4);
    for (const FileDiff &File : llvm::expectedToOptional(parseUnifiedDiff(Diff))
                                    .value_or(std::vector<FileDiff>()))
      for (const Hunk &Part : File.Hunks)
        ASSERT_EQ(Part.Range.OldCount,
                  llvm::count_if(Part.Body, [](const DiffLine &Line) {
                    return Line.Kind != '+';
                  }));
  }
}

} // namespace
} // namespace repair::test
