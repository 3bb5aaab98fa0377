#include "validate/QuotedDiff.h"
#include "harness/Folder.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using woven::QuotedDiff;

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
    const std::string Said =
        Here.shell(
                format("echo '- a failure'; diff {0} {1}",
                       Round % 2 ? "-u" : "",
                       Round % 4 < 2 ? "expected actual" : "actual expected"))
            .Out;
    const QuotedDiff Wanted(Said, Actual);
    ASSERT_TRUE(Wanted.allows(Expected)) << Said;
    ASSERT_FALSE(Wanted.allows(Expected + "strange\n")) << Said;
  }
}

TEST(QuotedDiff, ForgivesSpacesAndPunctuation) {
  const QuotedDiff Wanted("@@ -1,2 +1,2 @@\n kept\n-<br />\n+<hr>\n",
                          "kept\n<hr>\n");
  EXPECT_TRUE(Wanted.allows("kept\n\n<br>\n"));
  EXPECT_FALSE(Wanted.allows("<br>\n"));
}

TEST(QuotedDiff, RulesOutNothingUnlessItIsADiffOfThatOutput) {
  EXPECT_TRUE(QuotedDiff("- got 5\n+ wanted 6\n", "got 5\n").allows("7\n"));
  EXPECT_TRUE(
      QuotedDiff("1c1\n< FIVE\n---\n> SIX\n", "five\n").allows("six\n"));
}

} // namespace
} // namespace repair::test
