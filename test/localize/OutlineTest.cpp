#include "localize/signals/SourceOutline.h"
#include "gmock/gmock.h"
#include <random>

namespace repair {
namespace {

using testing::ElementsAre;

/// Each construct as "first line, kind, names, ^parent's first line".
std::vector<std::string> sketchOf(std::string Text) {
  SourceFile File(std::move(Text));
  SourceOutline Read(File);
  const char *Kinds[] = {"statement", "condition", "loop",
                         "label",     "function",  "declaration"};
  std::vector<std::string> Sketch;
  for (const Construct &Written : Read.constructs()) {
    std::string Line =
        format("{0} {1}", Written.Tokens[0].Line, Kinds[Written.Is]);
    for (StringRef Name : Written.Declares)
      Line += " " + Name.str();
    if (Written.Parent)
      Line +=
          format(" ^{0}", Read.constructs()[*Written.Parent].Tokens[0].Line);
    Sketch.push_back(Line);
  }
  return Sketch;
}

TEST(SourceOutline, TellsWhatDecidesEachStatement) {
  EXPECT_THAT(sketchOf(R"(int f(int n) {
    while (n > 0)
      if (n % 2) {
        n--;
      } else if (n > 8)
        n /= 2;
      else
        break;
    switch (n) {
    case 1:
      return 2;
    }
    do {
      n++;
    } while (n < 0);
  })"),
              ElementsAre("1 function f", "2 loop ^1", "3 condition ^2",
                          "4 statement ^3", "5 condition ^3", "6 statement ^5",
                          "8 statement ^5", "9 condition ^1", "10 label ^9",
                          "11 statement ^9", "15 loop ^1", "14 statement ^15"));
}

TEST(SourceOutline, FindsMembersConstantsAndMacros) {
  EXPECT_THAT(sketchOf(R"(namespace a {
    #define LIMIT 10
    const int Table[] = {1,
                         2};
    enum class Way { Up, Down = 4 };
    std::regex Digits("[0-9]+");
    void declared(int N = 3);
    template <class T = int> class Box : public Base<T> {
    public:
      Box(T V) : Value{V}, Other(1) {}
      bool operator==(const Box &) const { return true; }
      int Size = 0;
    };
    API(struct node *) find(int Key) { return 0; }
  })"),
              ElementsAre("3 declaration Table", "5 declaration Down Up Way",
                          "6 declaration Digits", "10 function Box",
                          "11 function operator", "11 statement ^11",
                          "12 declaration Size", "14 function find",
                          "14 statement ^14", "2 declaration LIMIT"));
}

TEST(SourceOutline, LooksIntoLambdasAndMacroBlocks) {
  EXPECT_THAT(sketchOf(R"(void f() {
    each(List, [&](int X) {
      Sum += X;
    });
    FOR_EACH(Item, List) {
      use(Item);
    }
    int Pair[] = {1, 2};
  })"),
              ElementsAre("1 function f", "2 statement ^1", "3 statement ^2",
                          "5 condition ^1", "6 statement ^5",
                          "8 statement ^1"));
}

TEST(SourceOutline, KeepsBracesMatchedAcrossConditionals) {
  EXPECT_THAT(sketchOf(R"(#ifdef WIDE
  long f(long n) {
  #else
  int f(int n) {
  #endif
  #if 0
    } } not code
  #endif
    return n; // }
  }
  int g() { return '}'; })"),
              ElementsAre("2 function f", "9 statement ^2", "11 function g",
                          "11 statement ^11"));
}

TEST(SourceOutline, ReadsAnyText) {
  std::vector<StringRef> Pieces = {
      "{",    "}",      "(",     ")",        "[",      "]",  ";",     ":",
      "<",    ">",      "=",     "if",       "else",   "do", "while", "case",
      "x",    "\"s\"",  "class", "enum",     "public", "\n", "\n#if", "\n#else",
      "\\\n", "return", "/*",    "\n#endif", "\xff",   "'",  "try",   "\r\n"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 2000; ++Round) {
    std::string Text = Round % 2 ? "void f() {" : "";
    for (int Count = Random() % 60; Count > 0; --Count)
      Text += Pieces[Random() % Pieces.size()].str() + " ";
    SourceFile File(Text);
    SourceOutline Read(File);
    for (auto [Index, Written] : llvm::enumerate(Read.constructs())) {
      ASSERT_FALSE(Written.Tokens.empty()) << Text;
      ASSERT_LE(Written.Parent.value_or(0), Index) << Text;
      ASSERT_THAT(Read.at(Written.Tokens[0].Line), testing::Contains(Index))
          << Text;
    }
  }
}

TEST(SourceOutline, SurvivesDeepNesting) {
  std::string Deep(100000, '{');
  EXPECT_THAT(sketchOf("void f() " + Deep + "x;"),
              testing::Contains("1 function f"));
}

} // namespace
} // namespace repair
