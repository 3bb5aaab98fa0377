#include "validate/execute/FailureProgress.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

Symptom symptomOf(StringRef Before, StringRef After,
                  Outcome End = Outcome::Failed) {
  const std::optional<std::string> NoStdout;
  return FailureProgress(NoStdout, {.Result = End, .Output = Before.str()})
      .read({.Result = End, .Output = After.str()});
}

TEST(FailureProgress, RisesWithPassesFewerFailuresAndALaterFirstOne) {
  const std::pair<StringRef, StringRef> Steps[] = {
      {"ok 1\nnot ok 2\n", "ok 1\nok 2\nnot ok 3\n"},
      {"t.c:4: FAIL\nt.c:9: FAIL\n", "t.c:4: FAIL\n"},
      {"t.cc:12: Failure\nExpected: 1\n", "t.cc:15: Failure\nExpected: 1\n"},
      {"", "t: t.c:7: main: Assertion `n == 1' failed.\n"},
      {"t: t.c:7: main: Assertion `n == 1' failed.\n",
       "t: t.c:8: main: Assertion `m == 1' failed.\n"}};
  for (const auto &[Earlier, Later] : Steps) {
    EXPECT_GT(symptomOf(Earlier, Later, Outcome::Crashed).Progress, 0)
        << Later.str();
    EXPECT_LT(symptomOf(Later, Earlier, Outcome::Crashed).Progress, 0)
        << Later.str();
  }
}

TEST(FailureProgress, TakesNoLineOfAnotherFileForProgress) {
  EXPECT_LE(symptomOf("t.c:4: FAIL\n", "lib.c:900: FAIL\n").Progress, 0);
}

TEST(FailureProgress, SeesNoChangeInTimesAndAddresses) {
  EXPECT_EQ(
      symptomOf("FAIL\n(3 ms)\nat 0x10\n", "FAIL\n(8 ms)\nat 0x20\n").Digest,
      0U);
  EXPECT_NE(symptomOf("FAIL: got 3\n", "FAIL: got 8\n").Digest, 0U);
}

} // namespace
} // namespace repair::test
