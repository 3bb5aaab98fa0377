#include "TracedProject.h"
#include "gmock/gmock.h"

namespace repair::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

struct Toolchain {
  const char *Name, *Arguments;
};
void PrintTo(const Toolchain &Tools, std::ostream *Out) { *Out << Tools.Name; }

class CoverageOf : public testing::TestWithParam<Toolchain> {};

TEST_P(CoverageOf, SurvivesCrashesHangsAndScripts) {
  TracedProject Project;
  Project.Files.write("CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(walk C)
    enable_testing()
    add_compile_options(-Wall -Werror)
    add_library(walk src/walk.c)
    add_executable(walk_test test/walk_test.c)
    target_link_libraries(walk_test walk)
    foreach(name small large crash hang)
      add_test(NAME ${name} COMMAND walk_test ${name})
    endforeach()
    set_tests_properties(hang PROPERTIES TIMEOUT 1)
    add_test(NAME script COMMAND sh -c "$0 small && $0 large" $<TARGET_FILE:walk_test>)
  )cmake");
  Project.Files.write("src/walk.c", R"(
    int clamp(int n) {
      if (n > 9)
        return 9;
      return n;
    }
    int first(const int *list) {
      return list[0];
    }
    int steps(volatile int n) {
      for (;;) {
        if (n == 0)
          break;
        n -= 2;
        n %= 100;
      }
      return n + 1;
    }
  )");
  Project.Files.write("test/walk_test.c", R"(
    int clamp(int), first(const int *), steps(int);
    int main(int argc, char **argv) {
      switch (argv[argc - 1][0]) {
      case 's': return clamp(3) != 3 || steps(4) != 1;
      case 'l': return clamp(30) != 9;
      case 'c': return clamp(30) + first(0);
      default: return steps(3);
      }
    }
  )");
  Project.Opts.TestTimeout = Seconds(1);
  Project.traceCMake(GetParam().Arguments);

  auto TestsAt = [&](StringRef Text) {
    return Project.testsAt("src/walk.c", Text);
  };
  // A test that was stopped might have gone on to any line.
  EXPECT_THAT(TestsAt("return 9"),
              ElementsAre("crash", "hang", "large", "script"));
  EXPECT_THAT(TestsAt("list[0]"), ElementsAre("crash", "hang"));
  EXPECT_THAT(TestsAt("n -= 2"), ElementsAre("hang", "script", "small"));
  EXPECT_THAT(TestsAt("break"), ElementsAre("hang", "script", "small"));
  EXPECT_THAT(Project.unitsFor("src/walk.c", "list[0]"),
              ElementsAre("src/walk.c"));

  Project.focusOn("crash");
  EXPECT_THAT(Project.suspectLines(1), ElementsAre("return list[0];"));
  EXPECT_THAT(Project.suspects().front().Reasons,
              Contains("it is on the stack of the crash"));
  Project.focusOn("hang");
  EXPECT_THAT(Project.suspectLines(4),
              testing::IsSupersetOf({"if (n == 0)", "n -= 2;", "n %= 100;"}));
  EXPECT_THAT(Project.suspects().front().Reasons,
              Contains("it is in the loop that does not end"));
  EXPECT_THAT(Project.suspectLines(), Not(Contains("return n + 1;")));
  EXPECT_THAT(Project.suspectLines(), Not(Contains("}")));
}

INSTANTIATE_TEST_SUITE_P(
    Built, CoverageOf,
    testing::Values(
        Toolchain{"GccStaticRelease",
                  "-DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Release"},
        Toolchain{"ClangShared", "-DCMAKE_C_COMPILER=clang-19 "
                                 "-DBUILD_SHARED_LIBS=ON"}),
    testing::PrintToStringParamName());

TEST(Coverage, CompilesOneUnitOfAHeaderOnlyLibrary) {
  TracedProject Project;
  Project.Files.write("CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(pick CXX)
    enable_testing()
    add_executable(pick_test test/main.cpp test/ints.cpp test/reals.cpp)
    target_include_directories(pick_test PRIVATE include)
    add_test(NAME ints COMMAND pick_test i)
    add_test(NAME reals COMMAND pick_test r)
  )cmake");
  Project.Files.write("include/pick.h", R"(
    constexpr int Floor = 1;
    constexpr int Unused = 2;
    template <class T> T atLeastFloor(T Value) {
      if (Value < Floor)
        return Floor;
      return Value;
    }
  )");
  Project.Files.write("test/main.cpp", R"(
    int ints(), reals();
    int main(int, char **Args) { return *Args[1] == 'i' ? ints() : reals(); }
  )");
  Project.Files.write("test/ints.cpp", R"(
    #include "pick.h"
    #include <stdio.h>
    int ints() {
      return atLeastFloor(-4) != 0 && printf("%s:%d: failed\n", __FILE__, __LINE__);
    }
  )");
  Project.Files.write("test/reals.cpp", R"(
    #include "pick.h"
    int reals() { return atLeastFloor(2.5) != 2.5; }
  )");
  Project.traceCMake("-DCMAKE_CXX_COMPILER=g++");

  EXPECT_THAT(Project.Remarks, Contains("instrumenting 1 of 3 units"));
  EXPECT_THAT(Project.unitsFor("include/pick.h", "return Floor"),
              ElementsAre("test/ints.cpp"));
  EXPECT_THAT(Project.testsAt("include/pick.h", "return Floor"),
              ElementsAre("ints", "reals"))
      << "the other test's copy was not measured";
  EXPECT_THAT(Project.testsAt("include/pick.h", "Floor = 1"),
              ElementsAre("not measured"));
  EXPECT_THAT(Project.suspectLines(3), Contains("constexpr int Floor = 1;"));
  EXPECT_THAT(Project.suspectLines(),
              Not(Contains("constexpr int Unused = 2;")));
}

TEST(Coverage, LeavesOutWhatTheFailingCaseCannotReach) {
  TracedProject Project;
  Project.Files.write("CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(parts CXX)
    enable_testing()
    add_library(parts src/outer.cpp src/inner.cpp src/apart.cpp)
    add_executable(parts_test test/outer.cpp test/apart.cpp)
    target_link_libraries(parts_test parts gtest_main gtest)
    add_test(NAME parts COMMAND parts_test)
  )cmake");
  Project.Files.write("src/inner.cpp", "int inner() { return 1; }\n");
  Project.Files.write("src/outer.cpp",
                      "int inner();\nint outer() { return inner(); }\n");
  Project.Files.write("src/apart.cpp", "int apart() { return 2; }\n");
  for (const char *Name : {"outer", "apart"})
    Project.Files.write(format("test/{0}.cpp", Name),
                        format("#include <gtest/gtest.h>\nint {0}();\n"
                               "TEST(Parts, {0}) {{ EXPECT_EQ({0}(), 2); }\n",
                               Name));
  Project.traceCMake();

  EXPECT_THAT(Project.Remarks, Contains("instrumenting 3 of 5 units"));
  EXPECT_THAT(Project.testsAt("src/inner.cpp", "return 1"),
              ElementsAre("Parts.outer"));
}

TEST(Coverage, TracesALoneFileThatHidesLibraryNames) {
  TracedProject Project;
  Project.Files.write("sign.c", R"(
    #include <stdio.h>
    int open, close, lseek;
    int main(void) {
      scanf("%d", &open);
      if (open < 0)
        puts("plus");
      else
        puts("not failed");
      return 0;
    }
  )");
  for (auto [Name, Input, Output] :
       {std::tuple("below", "-1", "minus"), {"above", "1", "not failed"}}) {
    Project.Files.write(format("cases/{0}.in", Name), Input);
    Project.Files.write(format("cases/{0}.out", Name), Output);
  }
  Project.Opts.Paths = {Project.Files.path("sign.c")};
  Project.Opts.Cases = Project.Files.path("cases");
  Project.trace();

  EXPECT_THAT(Project.testsAt("sign.c", "plus"), ElementsAre("below"));
  EXPECT_THAT(Project.testsAt("sign.c", "scanf"),
              ElementsAre("above", "below"));
  EXPECT_THAT(Project.suspectLines(2), testing::UnorderedElementsAre(
                                           "if (open < 0)", "puts(\"plus\");"));
}

} // namespace
} // namespace repair::test
