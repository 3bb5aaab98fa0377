// Repairs of projects that are built, tested and written in awkward ways.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::HasSubstr;

constexpr StringRef FeeMain =
    "int fee(int);\n"
    "int main(void) { return fee(49) != 5 || fee(50) != 0 || fee(51) != 0; }\n";

class Builds : public EachIsolation {};
UNDER_EACH_ISOLATION(Builds);

TEST_P(Builds, UnityPrecompiledReleaseAtAnOddPathThroughALink) {
  const std::string Top = "größe 1/";
  Project.write(Top + "CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(fee CXX)
    enable_testing()
    add_compile_options(-Wall -Werror -Wlogical-op -fipa-pta -fno-gnu-unique)
    configure_file(src/rate.h.in rate.h)
    add_library(fee SHARED "src/fee rules.cpp" src/rate.cpp)
    target_include_directories(fee PRIVATE ${CMAKE_BINARY_DIR})
    target_precompile_headers(fee PRIVATE <cstddef> src/rules.h)
    add_executable(check test/check.cpp)
    target_link_libraries(check fee)
    add_test(NAME check COMMAND check))cmake");
  Project.write(Top + "src/rate.h.in", "#define RATE 5\n");
  Project.write(Top + "src/rate.cpp",
                "#include \"rate.h\"\nint rate() { return RATE; }\n");
  Project.write(Top + "src/rules.h",
                "#pragma once\ninline bool isFree(int total) {\n  if (total > "
                "50)\n    return true;\n  return false;\n}\n");
  Project.write(Top + "src/fee rules.cpp",
                "int rate();\nint fee(int total) { return isFree(total) ? 0 : "
                "rate(); }\n");
  Project.write(Top + "test/check.cpp", FeeMain);
  Project.check(R"sh(
    ln -s 'größe 1' link
    export CCACHE_DIR=$XDG_CACHE_HOME/ccache
    cmake -S link -B '../built elsewhere' -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_CXX_COMPILER=g++ -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DCMAKE_UNITY_BUILD=ON -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON \
      -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    cmake --build '../built elsewhere')sh");
  EXPECT_EQ(Project.firstFix(flags() + "-p '../built elsewhere'"), FeeFix);
}

TEST_P(Builds, AMakefileThroughBear) {
  Project.write("fee.c", FeeSource);
  Project.write("test/check.c", FeeMain);
  Project.write("flags", "-O2 -Wall");
  Project.write("Makefile", "CFLAGS = @flags\n"
                            "check: fee.o test/check.o\n\t$(CC) $^ -o $@\n");
  // Bear does not see through ccache.
  Project.check("PATH=/usr/bin:/bin bear -- make");
  EXPECT_EQ(Project.firstFix(flags() + "--build-cmd=make --test-cmd=./check"),
            FeeFix);
}

TEST_P(Builds, MesonThatWasNeverBuilt) {
  Project.write("fee.c", FeeSource);
  Project.write("test/check.c", FeeMain);
  Project.write("meson.build",
                "project('fee', 'c')\n"
                "test('check', executable('check', 'test/check.c', link_with: "
                "library('fee', 'fee.c')))\n");
  Project.check("meson setup build");
  EXPECT_EQ(Project.firstFix(flags()), FeeFix);
}

TEST_P(Builds, AnUnregisteredTestThatIncludesItsSourceAndWritesBesideIt) {
  Project.write("fee.c", FeeSource);
  Project.write("test/fee_test.c", R"(#include "../fee.c"
#include <stdio.h>
int main(void) {
  if (!fopen(__FILE__ ".log", "wx"))
    return 2;
  return fee(49) != 5 || fee(50) != 0 || fee(51) != 0;
})");
  Project.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.20)\nproject(fee C)\n"
                "add_executable(fee_test test/fee_test.c)\n");
  Project.check("cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake "
                "--build build");
  EXPECT_EQ(Project.firstFix(flags() + "-j4"), FeeFix);
}

TEST(Tests, OneThatNothingFixesDoesNotHideTheFixForAnother) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource,
                      {FeeChecks[0], FeeChecks[1], "fee(7) == 1234"});
  const auto Report = Project.repair("--patterns=relational-operator", 3);
  EXPECT_EQ(Report.getString("status"), "partial");
  EXPECT_THAT(Project.Last.Out,
              HasSubstr("with '>=' here, 1 more test passes"));
}

TEST(Sources, WhatClangCannotParseIsSkippedWithTheReason) {
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n",
                      "int fee(int total) {\n  int nested(void) { return total "
                      "> 50 ? 0 : 5; }\n  return nested();\n}\n",
                      FeeChecks, "-G Ninja -DCMAKE_C_COMPILER=gcc");
  Project.repair("--patterns=relational-operator", 3);
  EXPECT_THAT(Project.Last.Out,
              HasSubstr("function definition is not allowed here"));
}

TEST(Sources, KeepTheirBytesAndNewLinesMatchThem) {
  Scenario Project;
  const std::string Head = "\xEF\xBB\xBF#include <stdio.h>\r\n"
                           "/* gr\xF6\xDF"
                           "e */\r\n"
                           "int mean(int sum, int count) {\r\n";
  const std::string Tail = "\treturn sum / count;\r\n}\r\n"
                           "int main(void) {\r\n"
                           "\tint a, b;\r\n"
                           "\tif (scanf(\"%d %d\", &a, &b) == 2)\r\n"
                           "\t\tprintf(\"%d\", mean(a, b));\r\n"
                           "}";
  Project.makeProgram(Head + Tail,
                      {{"6 2", "3"}, {"6 0", "0"}, {"4 -2", "-2"}});
  Project.check("clang-repair prog.c --cases=cases --patterns=range-check "
                "--fix --min-confidence=low");
  EXPECT_EQ(Project.read("prog.c"),
            Head + "\tif (count == 0)\r\n\t\treturn 0;\r\n" + Tail);
}

} // namespace
} // namespace repair::test
