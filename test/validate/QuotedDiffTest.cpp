#include "validate/slices/QuotedDiff.h"
#include "harness/Folder.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using schemata::QuotedDiff;

TEST(QuotedDiff, AllowsTheExpectedOutputAndNoStrangeLine) {
  std::mt19937 Random(3);
  const Folder Here;
  for (int Round = 0; Round < 24; ++Round) {
    std::string Expected, Actual = "wrong\n";
    for (int Line = 0; Line < 12; ++Line) {
      const std::string Text = format("<p>{0}</p>\n", Random() % 20);
      Expected += Random() % 5 ? Text : "";
      Actual += Random() % 5 ? Text : "";
    }
    Here.write("expected", Expected);
    Here.write("actual", Actual);
    const std::string Report =
        Here.shell(
                format("echo '- a failure'; diff {0} {1}",
                       Round % 2 ? "-u" : "",
                       Round % 4 < 2 ? "expected actual" : "actual expected"))
            .Out;
    const auto Wanted = QuotedDiff::find(Report, Actual);
    ASSERT_TRUE(Wanted && Wanted->allows(Expected)) << Report;
    ASSERT_FALSE(Wanted && Wanted->allows(Expected + "strange\n")) << Report;
  }
}

TEST(QuotedDiff, ForgivesSpacesAndPunctuation) {
  const auto Wanted = QuotedDiff::find(
      "@@ -1,2 +1,2 @@\n kept\n-<br />\n+<hr>\n", "kept\n<hr>\n");
  EXPECT_TRUE(Wanted && Wanted->allows("kept\n\n<br>\n"));
  EXPECT_FALSE(Wanted && Wanted->allows("<br>\n"));
}

TEST(QuotedDiff, MayBeAgainstAFileThatIsMuchLikeTheOutput) {
  const auto Wanted = QuotedDiff::against("a\nb\nright\n", "a\nb\nwrong\n");
  EXPECT_TRUE(Wanted && Wanted->allows("a\nb\nright\n"));
  EXPECT_FALSE(Wanted && Wanted->allows("a\nb\nother\n"));
  EXPECT_FALSE(QuotedDiff::against("a\nthe\ninput\n", "a\nb\nwrong\n"));
  EXPECT_FALSE(QuotedDiff::against("a\nb\nwrong\n", "a\nb\nwrong\n"));
}

TEST(QuotedDiff, IsFoundOnlyIfItIsADiffOfThatOutput) {
  EXPECT_FALSE(QuotedDiff::find("- got 5\n+ wanted 6\n", "got 5\n"));
  EXPECT_FALSE(QuotedDiff::find("1c1\n< FIVE\n---\n> SIX\n", "five\n"));
}

} // namespace
} // namespace repair::test
