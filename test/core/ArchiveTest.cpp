#include "support/Archive.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using Nested = std::map<std::string, std::vector<std::optional<std::string>>>;

Nested drawNested(std::mt19937 &Random) {
  const auto Text = [&] {
    std::string Bytes(Random() % 6, '\0');
    for (char &Each : Bytes)
      Each = static_cast<char>(Random());
    return Bytes;
  };
  Nested Value;
  for (unsigned Left = Random() % 12; Left > 0; --Left)
    Value[Text().substr(0, 1)].push_back(Random() % 3 ? std::optional(Text())
                                                      : std::nullopt);
  return Value;
}

TEST(Archive, GivesBackAnyValueAndNothingForPartOfOne) {
  std::mt19937 Random(1);
  for (unsigned Round = 0; Round < 200; ++Round) {
    const Nested Value = drawNested(Random);
    const std::string Bytes = Archive::write(Value);
    EXPECT_EQ(Archive::read<Nested>(Bytes), Value);
    EXPECT_FALSE(Archive::read<Nested>(Bytes + "x"));
    EXPECT_FALSE(
        Archive::read<Nested>(Bytes.substr(0, Random() % Bytes.size())));
  }
}

} // namespace
} // namespace repair::test
