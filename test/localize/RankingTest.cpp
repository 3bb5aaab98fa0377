#include "TracedProject.h"
#include "gmock/gmock.h"

namespace repair::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

/// One library, whose `fee` is wrong for heavy parcels, and one test program.
void writeShop(const Folder &Files, StringRef TestProgram) {
  Files.write("CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(shop C)
    enable_testing()
    add_executable(shop_test test/shop_test.c src/shop.c)
    add_test(NAME all COMMAND shop_test)
  )cmake");
  Files.write("src/shop.c", R"(
    int fee(int weight) {
      if (weight > 10)
        return 7;
      return 5;
    }
    int tax(int price) {
      return price / 10;
    }
    int change(int paid, int due) {
      return paid - due;
    }
  )");
  Files.write("test/shop_test.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    int fee(int), tax(int), change(int, int);
  )" + TestProgram.str());
}

constexpr StringRef SilentShopTest = R"(
  int main(void) { return fee(1) + fee(11) + tax(20) + change(5, 3) != 18; }
)";

TEST(Ranking, CutsOneProgramAtItsOutput) {
  TracedProject Project;
  writeShop(Project.Files, R"(
    static int check(int got, int want) {
      printf("[%s]\n", got == want ? "pass" : "fail");
      return got != want;
    }
    int main(void) {
      int bad = check(tax(20), 2);
      bad += check(fee(1), 5);
      bad += check(fee(11), 9);
      bad += check(change(5, 3), 2);
      printf("%d failed\n", bad);
      return bad;
    }
  )");
  Project.traceCMake();
  EXPECT_THAT(Project.suspectLines(2),
              testing::UnorderedElementsAre("if (weight > 10)", "return 7;"));
  EXPECT_THAT(Project.suspectLines(), Contains("return paid - due;"))
      << "all that the test runs is a suspect";
}

TEST(Ranking, ALastLineThatSumsUpIsNotTheFailure) {
  TracedProject Project;
  writeShop(Project.Files, R"(
    #define CHECK(ok) if (!(ok)) printf("%s:%d error\n", __FILE__, __LINE__)
    static void one(void) { CHECK(fee(1) == 5); }
    static void two(void) { CHECK(fee(11) == 9); }
    static void three(void) { CHECK(tax(20) == 2); }
    int main(void) {
      one(), two(), three();
      return puts("SOME TESTS FAILED");
    }
  )");
  Project.traceCMake();
  EXPECT_THAT(Project.suspectLines(2),
              testing::UnorderedElementsAre("if (weight > 10)", "return 7;"));
}

TEST(Ranking, ChecksThatHoldVouchForWhatRanBeforeThem) {
  TracedProject Project;
  writeShop(Project.Files, R"(
    #define CHECK(ok) if (!(ok)) return printf("Fail on line %d\n", __LINE__)
    int main(void) {
      CHECK(tax(20) == 2);
      CHECK(change(5, 3) == 2);
      CHECK(fee(1) == 9);
      return 0;
    }
  )");
  Project.traceCMake();
  std::map<unsigned, double> Freshness;
  for (Suspect &Line : Project.suspects())
    Freshness[Line.Where.Line] = Line.Basis["fresh"];
  const auto At = [&](StringRef Text) {
    return Freshness[Project.lineOf("src/shop.c", Text)];
  };
  EXPECT_GT(At("return 5"), At("paid - due"));
  EXPECT_GT(At("paid - due"), At("price / 10"));
}

TEST(Ranking, CutsAtOutputLateInARunThatFillsTheLog) {
  // Each part is new code and runs all before it, so that epochs grow long.
  constexpr int Parts = 1800;
  std::string Test = "static volatile int sum;\nstatic void part0(void) {}\n",
              Calls;
  for (int Part = 1; Part <= Parts; ++Part) {
    Test += format(
        "static void part{0}(void) {{ if (sum) ++sum; part{1}(); sum = 0; }\n",
        Part, Part - 1);
    Calls += format("part{0}();\n", Part);
  }
  TracedProject Project;
  writeShop(Project.Files, Test + "int main(void) {\n" + Calls + R"(
    puts(tax(20) == 2 ? "pass" : "fail");
    part900();
    puts(fee(11) == 9 ? "pass" : "fail");
    part900();
    puts(change(5, 3) == 2 ? "pass" : "fail");
    return 1;
    }
  )");
  Project.traceCMake();
  EXPECT_THAT(Project.suspectLines(2),
              testing::UnorderedElementsAre("if (weight > 10)", "return 7;"));
}

TEST(Ranking, FindsTheCaseThatIsReportedAtTheEnd) {
  TracedProject Project;
  writeShop(Project.Files, R"(
    static int line;
    #define CHECK(ok) if (!(ok)) line = __LINE__
    static void one(void) { CHECK(fee(1) == 5); }
    static void two(void) { CHECK(fee(11) == 9); }
    static void three(void) { CHECK(tax(20) == 2); }
    int main(void) {
      one(), two(), three();
      printf("Failure at %s(%d)\n", __FILE__, line);
      return 1;
    }
  )");
  Project.traceCMake();
  EXPECT_THAT(Project.suspectLines(2),
              testing::UnorderedElementsAre("if (weight > 10)", "return 7;"));
}

TEST(Ranking, FollowsTheCheckedValueBack) {
  TracedProject Project;
  writeShop(Project.Files, R"(
    int main(void) {
      int a = fee(11);
      int b = tax(20);
      int c = change(5, 3);
      if (a != 9)
        abort();
      return b - c;
    }
  )");
  Project.traceCMake();
  EXPECT_THAT(Project.suspectLines(2),
              testing::UnorderedElementsAre("if (weight > 10)", "return 7;"));
  EXPECT_THAT(Project.suspects().front().Reasons,
              Contains("the failing check depends on its value"));
}

TEST(Ranking, SuspectsWhatIsFlagged) {
  TracedProject Project;
  writeShop(Project.Files, SilentShopTest);
  Project.traceCMake();
  std::vector<Suspect> Ranked = Project.suspects();
  EXPECT_EQ(Ranked[0].Score, 1);
  EXPECT_TRUE(std::ranges::is_sorted(Ranked, std::greater(), &Suspect::Score));

  Location Flagged{"src/shop.c", Project.lineOf("src/shop.c", "return 5")};
  const auto Find = [&] {
    return std::ranges::find(Ranked, Flagged, &Suspect::Where);
  };
  const double Before = Find()->Score;
  Ranked = Project.suspects(Flagged);
  EXPECT_GT(Find()->Score, Before);
  EXPECT_THAT(Find()->Reasons, Contains("a static check flags it"));
}

} // namespace
} // namespace repair::test
