#include "localize/signals/FailureMessages.h"
#include "localize/signals/Words.h"
#include "gmock/gmock.h"

namespace repair {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

FileTable sampleFiles() {
  return {{"a/util.c", "b/util.c", "src/cart.c", "test/cart_test.c"},
          {true, true, true, false}};
}

/// The first line of each failure message, and the line of the check that it
/// names.
std::vector<std::string> messagesOf(StringRef Output) {
  std::vector<std::string> Found;
  for (const FailureMessage &Messages :
       failureMessagesIn(Output, sampleFiles()))
    Found.push_back(format("{0} @{1}", Messages.Text.split('\n').first,
                           Messages.Check.Line));
  return Found;
}

TEST(Words, MatchAcrossNamingStyles) {
  EXPECT_EQ(wordsOf("parseEmptyStrings"), wordsOf("parsing_empty_string"));
  EXPECT_THAT(wordsOf("XMLList is a2"), ElementsAre("list", "xml"));
}

TEST(Mentions, NameFilesFromAnyRoot) {
  const std::vector<LineId> Named =
      mentionsIn("#0 in f /ci/job/src/cart.c:12:3\ncart_test.c(7): no\n"
                 "../b/util.c:3 util.c:4 other.c:5 cart.c:x",
                 sampleFiles());
  EXPECT_THAT(Named, ElementsAre(LineId{2, 12}, LineId{3, 7}, LineId{1, 3}));
}

TEST(FailureMessages, LeaveOutPassesAndTotals) {
  EXPECT_THAT(messagesOf("cart_test.c:4:should_fail:PASS\n"
                         "[pass] load must fail\n"
                         "cart_test.c:9:adds:FAIL: Expected 1 Was 2\n"
                         "ok 2 - error: none\n"
                         "not ok 3 - removes\n"
                         "3 Tests 2 Failures\n"
                         "Pass 1, Fail 2\n"),
              ElementsAre("cart_test.c:9:adds:FAIL: Expected 1 Was 2 @9",
                          "not ok 3 - removes @0"));
}

TEST(FailureMessages, TakeDoubtfulWordsOnlyWhenThereAreNoOthers) {
  EXPECT_THAT(messagesOf("expected 3\ntotal failed\n  at cart_test.c:5\n"),
              ElementsAre("total failed @5"));
  EXPECT_THAT(messagesOf("Example 2\nexpected 3\n"),
              ElementsAre("expected 3 @0"));
  EXPECT_THAT(messagesOf("reading fail01.json\n42\n"), IsEmpty());
}

TEST(FailureMessages, OfAHugeOutputAreThoseAtItsEnds) {
  std::string Output;
  for (int Line = 0; Line < 50'000; ++Line)
    Output += format("case_{0} FAILED\n", Line);
  const std::vector<std::string> Found = messagesOf(Output);
  ASSERT_EQ(Found.size(), 4000U);
  EXPECT_EQ(Found.front(), "case_0 FAILED @0");
  EXPECT_EQ(Found.back(), "case_49999 FAILED @0");
}

} // namespace
} // namespace repair
