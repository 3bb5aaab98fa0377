#include "core/Patch.h"
#include "harness/Results.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

TEST(Patch, SortsEditsAndJoinsInsertionsInOrder) {
  auto Change = makePatch(
      {{"a", 2, 1, "C"}, {"a", 2, 0, "x"}, {"a", 0, 1, ""}, {"a", 2, 0, "y"}});
  ASSERT_TRUE(Change);
  EXPECT_EQ(Change->size(), 3U);
  EXPECT_EQ(applyEdits("abcd", *Change), "bxyCd");
}

TEST(Patch, RefusesOverlap) {
  EXPECT_FALSE(makePatch({{"a", 0, 2, ""}, {"a", 1, 0, "x"}}));
  EXPECT_FALSE(combine({{"a", 0, 1, "x"}}, {{"a", 0, 1, "y"}}));
  EXPECT_TRUE(makePatch({{"a", 0, 2, ""}, {"b", 1, 0, "x"}}));
}

TEST(Patch, CountsASharedEditOnce) {
  const Edit Include{"a", 0, 0, "#include <x>\n"};
  EXPECT_EQ(combine({Include}, {Include}), Patch{Include});
}

TEST(Patch, RefusesAnEditPastTheEnd) {
  SourceFiles Sources("/nowhere");
  Sources.add("a", "abc");
  EXPECT_EQ(errorOf(applyPatch({{"a", 3, 1, ""}}, Sources)),
            "an edit reaches past the end of 'a'");
  EXPECT_EQ(must(applyPatch({{"a", 3, 0, "d"}}, Sources)).at("a"), "abcd");
}

TEST(Lines, OffsetsRoundTrip) {
  std::mt19937 Random(1);
  for (int Round = 0; Round < 200; ++Round) {
    std::string Text;
    for (size_t Left = Random() % 30; Left > 0; --Left)
      Text += "ab\r\n\n"[Random() % 5];
    const Lines Index(Text);
    for (size_t At = 0; At <= Text.size(); ++At) {
      const unsigned Line = Index.lineOf(At);
      ASSERT_EQ(Line, StringRef(Text).take_front(At).count('\n') + 1);
      ASSERT_EQ(Index.startOf(Line) + Index.columnOf(At) - 1, At);
      ASSERT_FALSE(Index.text(Line).contains('\n'));
    }
  }
}

} // namespace
} // namespace repair::test
