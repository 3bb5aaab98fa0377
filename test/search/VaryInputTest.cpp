#include "driver/VaryInput.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <set>

namespace repair::test {
namespace {

TEST(VaryInput, KeepsCountsAndLayoutAndChangesValues) {
  const std::vector<std::string> Examples = {"3 70\n10 20 30\nabc\n",
                                             "2 90\n15 25\nxy\n"};
  std::mt19937_64 Random(1);
  std::set<std::string> Seen;
  for (int Round = 0; Round < 100; ++Round) {
    const std::string Varied = varyInput(Examples[0], Examples, Random);
    ASSERT_THAT(Varied, testing::MatchesRegex(
                            "3 [0-9]+\n[0-9]+ [0-9]+ [0-9]+\n[abcxy]{3}\n"));
    Seen.insert(Varied);
  }
  EXPECT_GT(Seen.size(), 50U);
}

TEST(VaryInput, TakesAnyBytes) {
  std::mt19937_64 Random(2);
  for (int Round = 0; Round < 500; ++Round) {
    std::string Input;
    for (size_t Left = Random() % 25; Left > 0; --Left)
      Input += "0199-a \n\r\xff"[Random() % 10];
    ASSERT_EQ(llvm::count(varyInput(Input, Input, Random), '\n'),
              llvm::count(Input, '\n'));
  }
}

} // namespace
} // namespace repair::test
