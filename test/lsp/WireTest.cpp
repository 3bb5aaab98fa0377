#include "lsp/Wire.h"

#include "harness/Results.h"
#include "lsp/EditorText.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {

using namespace lsp;

TEST(Wire, ReadsMessagesHoweverTheyAreCut) {
  std::mt19937 Random(1);
  for (int Round = 0; Round < 100; ++Round) {
    std::string Stream;
    for (int Id = 0; Id < 5; ++Id)
      Stream += framed(json::Object{
          {"id", Id}, {"text", "é\r\n\r\n" + std::string(Random() % 50, 'x')}});
    MessageReader Reader;
    int Next = 0;
    for (StringRef Rest = Stream; !Rest.empty();) {
      const size_t Size = Random() % 120;
      Reader.feed(Rest.take_front(Size));
      Rest = Rest.substr(Size);
      while (const auto Body = must(Reader.next()))
        EXPECT_EQ(integerAt(must(json::parse(*Body)), {"id"}), Next++);
    }
    EXPECT_EQ(Next, 5);
  }
}

TEST(Wire, RefusesAHeaderWithoutALength) {
  for (const std::string &Bytes :
       std::vector<std::string>{"Content-Length: -1\r\n\r\n",
                                "Hello: 1\r\n\r\n", std::string(5000, 'x')}) {
    MessageReader Reader;
    Reader.feed(Bytes);
    EXPECT_THAT(errorOf(Reader.next()), testing::HasSubstr("Content-Length"));
  }
}

TEST(Wire, UrisNameOnePathHoweverTheyAreEncoded) {
  EXPECT_EQ(pathOfUri(uriOfPath("/no where/é#%.c")), "/no where/é#%.c");
  EXPECT_EQ(pathOfUri("file://localhost/no%2bwhere/../a+%c3%a9.c"), "/a+é.c");
  EXPECT_EQ(pathOfUri("untitled:1"), "");
}

TEST(Text, PositionsCountUtf16Units) {
  const std::pair<StringRef, unsigned> Pieces[] = {
      {"a", 1},  {"\t", 1},   {"é", 1},   {"€", 1},
      {"😀", 2}, {"\xE9", 1}, {"\r\n", 0}};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 100; ++Round) {
    std::string Bytes = Round % 2 ? "\xEF\xBB\xBF" : "";
    EditorPosition Want;
    for (int Count = 0; Count < 20; ++Count) {
      const auto [Piece, Units] = Pieces[Random() % std::size(Pieces)];
      Bytes += Piece;
      Want = Units ? EditorPosition{Want.Line, Want.Character + Units}
                   : EditorPosition{Want.Line + 1, 0};
      EXPECT_EQ(positionOf(Bytes + "tail", Bytes.size()), Want) << Bytes;
    }
  }
  EXPECT_EQ(positionOf("a\rb\nc", 5), (EditorPosition{2, 1}));
}

TEST(Text, ABufferMatchesItsFile) {
  EXPECT_TRUE(
      sameText("\xEF\xBB\xBF// caf\xE9\r\nint a;", "// café\nint a;\n"));
  EXPECT_FALSE(sameText("int a;\n", "\nint a;\n"));
}

} // namespace repair::test
