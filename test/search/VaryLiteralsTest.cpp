#include "driver/VaryLiterals.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;

std::vector<std::string> variantsOf(const std::string &Text, unsigned Line) {
  std::vector<std::string> Texts;
  for (const VariedLiteral &Varied :
       varyLiterals("t.c", change::Version(Text), Line))
    Texts.push_back(applyEdits(Text, Varied.Change));
  return Texts;
}

TEST(VaryLiterals, ChangesAnInputAlongWithItsEcho) {
  const std::string Text = "void before(void) { f(7); }\n"
                           "void test(void) {\n"
                           "  char out[8];\n"
                           "  print(out, \"%s\", \"ab\");\n"
                           "  CHECK(same(out, \"<ab>\"));\n"
                           "  f(3);\n"
                           "}\n";
  const std::vector<std::string> Texts = variantsOf(Text, 5);
  EXPECT_THAT(Texts, Contains(AllOf(HasSubstr("\"abx\""), HasSubstr("<abx>"))));
  EXPECT_THAT(Texts, Each(AllOf(HasSubstr("f(7)"), HasSubstr("out[8]"),
                                HasSubstr("\"%s\""), HasSubstr("f(3)"))));
}

TEST(VaryLiterals, LeavesASecretAlone) {
  const std::string Kept = std::string("pass") + "word = \"tr0ub4dor-Xq7\";";
  EXPECT_THAT(variantsOf("void t(void) {\n" + Kept + "\nCHECK(f(3));\n}", 3),
              AllOf(testing::SizeIs(3), Each(HasSubstr(Kept))));
}

TEST(VaryLiterals, LeavesEachLiteralOneToken) {
  constexpr StringRef Pieces[] = {"a",    "12",  "0",     " ", "\\\"", "\\\\",
                                  "\\x7", "\\n", "\\012", "/", "*",    "é"};
  std::mt19937 Random(5);
  size_t Seen = 0;
  for (int Round = 0; Round < 200; ++Round) {
    std::string Body;
    for (size_t Count = Random() % 8; Count > 0; --Count)
      Body += Pieces[Random() % std::size(Pieces)];
    const std::string Text = "void t(void) { f(\"" + Body + "\", 0); }";
    for (const std::string &Varied : variantsOf(Text, 1)) {
      ++Seen;
      ASSERT_NE(Varied, Text);
      ASSERT_EQ(change::codeTokensOf(Varied).size(),
                change::codeTokensOf(Text).size())
          << Varied;
    }
  }
  EXPECT_GT(Seen, 600U);
}

} // namespace
} // namespace repair::test
