// Variants of the first value of a variable outside any function.

#include "validate/LoneProgram.h"

namespace repair::test {
namespace {

struct Language {
  const char *File, *Compiler;
};

class Globals : public testing::TestWithParam<Language> {};

TEST_P(Globals, AreSetBeforeAnyOtherCodeReadsThem) {
  LoneProgram(GetParam().File, R"(#include <stdio.h>
static int early;
static int bonus(void);
__attribute__((constructor)) static void start(void) { early = bonus(); }
static const int Bonus = 1;
static double rate = 1.0;
static const char Mark = '|';
static int bonus(void) { return Bonus; }
int main(void) { printf("%d%c\n", (int)(early * rate), Mark); }
)",
              "2|\n", GetParam().Compiler, {"-Wall", "-Werror", "-pedantic"})
      .expectInSchema({{{{"Bonus = 1", "Bonus = 2"}}, Passes},
                       {{{"Bonus = 1", "Bonus = 3"}}, Fails},
                       {{{"Bonus = 1", "Bonus = nobody"}}, Refused},
                       {{{"rate = 1.0", "rate = 2.5"}}, Passes},
                       {{{"'|'", "'>'"}}, Fails},
                       {{{"'|'", "'>'"}, {"Bonus = 1", "Bonus = 2"}}, Fails}});
}

TEST_P(Globals, ThatOthersShareAreLeftAsTheyAre) {
  LoneProgram(GetParam().File, R"(#include <stdio.h>
int shared = 1;
static const int First = 2, Second = 3;
int main(void) { printf("%d\n", shared + First + Second); }
)",
              "7\n", GetParam().Compiler)
      .expectInSchema({{{{"shared = 1", "shared = 2"}}, Separate},
                       {{{"First = 2", "First = 3"}}, Separate},
                       {{{"Second = 3", "Second = 4"}}, Separate}});
}

INSTANTIATE_TEST_SUITE_P(
    , Globals,
    testing::Values(Language{"a.c", "gcc"}, Language{"a.c", "clang-19"},
                    Language{"a.cpp", "g++"}, Language{"a.cpp", "clang++-19"}),
    [](const auto &Info) { return std::to_string(Info.index); });

TEST(Constants, ThatTheCompilerNeedsStayConstant) {
  LoneProgram("a.cpp", R"(#include <stdio.h>
namespace keys {
constexpr int Free = 1;
const int Label = 2;
const int Size = 3;
const int Base = 4;
const int Derived = Base + 1;
const int Narrow = 5;
const int Argument = 6;
}
template <int N> int same() { return N; }
int main() {
  int all[keys::Size] = {};
  char small{keys::Narrow};
  switch (all[0]) {
  case keys::Label: return 1;
  }
  printf("%d\n", keys::Free + keys::Derived + small + same<keys::Argument>());
}
)",
              "18\n", "g++")
      .expectInSchema({{{{"Free = 1", "Free = 2"}}, Passes},
                       {{{"Base + 1", "Base + 2"}}, Passes},
                       {{{"Label = 2", "Label = 1"}}, Separate},
                       {{{"Size = 3", "Size = 4"}}, Separate},
                       {{{"Base = 4", "Base = 5"}}, Separate},
                       {{{"Narrow = 5", "Narrow = 6"}}, Separate},
                       {{{"Argument = 6", "Argument = 7"}}, Separate}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 0U);
}

TEST(Constants, ThatAnotherPatchNeedsStayConstant) {
  for (const char *Compiler : {"g++", "clang++-19"})
    LoneProgram("a.cpp", R"(#include <stdio.h>
const int Tab = 9;
int main() {
  switch (int key = Tab) {
  case 32: puts("blank");
  }
}
)",
                "blank\n", Compiler)
        .expectInSchema({{{{"case 32:", "case Tab: case 32:"}}, Passes},
                         {{{"Tab = 9", "Tab = 32"}}, Separate}});
}

} // namespace
} // namespace repair::test
