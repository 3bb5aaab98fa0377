#include "ast/NoLint.h"

#include "gmock/gmock.h"

namespace repair::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<unsigned> coveredLines(StringRef Text, StringRef Pattern = "") {
  const NoLint Marks(Text);
  std::vector<unsigned> Covered;
  for (unsigned Line = 1; Line <= Lines(Text).count(); ++Line)
    if (Marks.covers(Line, Pattern))
      Covered.push_back(Line);
  return Covered;
}

TEST(NoLint, ReadsEachForm) {
  EXPECT_THAT(coveredLines("a // NOLINT(repair-*)\nb\n"), ElementsAre(1));
  EXPECT_THAT(coveredLines("a // NOLINT\nb\n"), ElementsAre(1));
  EXPECT_THAT(coveredLines("// NOLINTNEXTLINE(x, repair-*)\na\nb\n"),
              ElementsAre(2));
  EXPECT_THAT(coveredLines("a\n// NOLINTBEGIN(repair-*)\nb\n"
                           "// NOLINTEND(repair-*)\nc\n"),
              ElementsAre(2, 3, 4));
  EXPECT_THAT(coveredLines("a\n// NOLINTBEGIN(repair-*)\nb\n"),
              ElementsAre(2, 3));
}

TEST(NoLint, HoldsOnlyForWhatItNames) {
  const StringRef Text = "a // NOLINT(repair-off-by-one, bugprone-*)\n";
  EXPECT_THAT(coveredLines(Text, "off-by-one"), ElementsAre(1));
  EXPECT_THAT(coveredLines(Text, "add-clause"), IsEmpty());
  EXPECT_THAT(coveredLines(Text), IsEmpty());
  EXPECT_THAT(coveredLines("a // NOLINT()\nb // NOLINT([)\n"), IsEmpty());
}

} // namespace
} // namespace repair::test
