// Where our way of running tests and the project's runner differ, it decides.

#include "testing/Measured.h"

namespace repair::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

TEST(LastWord, CTestsCustomFileApplies) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 1; }\n");
  Sample.configure(R"(add_executable(unit unit.c)
add_test(NAME ignored COMMAND unit)
add_test(NAME prepared COMMAND test -f made)
add_test(NAME spoiled COMMAND test ! -f made)
file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake [[
set(CTEST_CUSTOM_TESTS_IGNORE ignored)
set(CTEST_CUSTOM_PRE_TEST "touch made")]]))");
  Sample.measure();
  EXPECT_THAT(Sample.passing(), ElementsAre("prepared"));
  EXPECT_THAT(Sample.failing(), ElementsAre("spoiled"));
}

TEST(LastWord, ATestThatASignalEndsFailsEveryTime) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 0; }\n");
  Sample.configure(R"(add_executable(unit unit.c)
foreach(signal ABRT BUS KILL SEGV TRAP)
  add_test(NAME "${signal} ... now" COMMAND sh -c "kill -${signal} $$")
endforeach())");
  Sample.measure();
  EXPECT_THAT(Sample.failing(), testing::SizeIs(5));
  EXPECT_THAT(Sample.passing(), testing::IsEmpty());
}

TEST(LastWord, APresetsEnvironmentApplies) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 0; }\n");
  Sample.write("CMakePresets.json", R"({"version": 3,
  "configurePresets": [{"name": "p", "binaryDir": "${sourceDir}/build", "generator": "Ninja"}],
  "testPresets": [{"name": "p", "configurePreset": "p", "environment": {"STRICT": "1"}}]})");
  Sample.configure(R"(add_executable(unit unit.c)
add_test(NAME strict COMMAND printenv STRICT))");
  Sample.measure();
  EXPECT_THAT(Sample.passing(), ElementsAre("strict"));
}

TEST(LastWord, MesonsDefaultSetupApplies) {
  Measured Sample;
  Sample.write("unit.c", "int main(void) { return 0; }\n");
  Sample.write("meson.build", R"(project('sample', 'c')
test('program', executable('unit', 'unit.c'))
sh = find_program('sh')
test('lax', sh, args: ['-c', 'test -z "$STRICT"'])
test('left-out', sh, args: ['-c', 'false'], suite: 'slow')
add_test_setup('strict', env: ['STRICT=1'], exclude_suites: 'slow', is_default: true)
)");
  Sample.check("meson setup build");
  Sample.measure();
  EXPECT_THAT(Sample.failing(), ElementsAre("lax"));
  EXPECT_THAT(Sample.passing(), ElementsAre("program"));
}

/// More cases than get a process each, of which the last needs an earlier one.
constexpr StringRef SharedCases = R"(#include <gtest/gtest.h>
int prepare(), prepared(), answer();
struct Many : testing::TestWithParam<int> {};
TEST_P(Many, Run) {
  if (GetParam() < 79) prepare();
  EXPECT_TRUE(prepared());
}
INSTANTIATE_TEST_SUITE_P(A, Many, testing::Range(0, 80));
template <class T> struct Typed : testing::Test {};
struct Spaced {
  template <class T> static std::string GetName(int) { return "long int"; }
};
TYPED_TEST_SUITE(Typed, testing::Types<long>, Spaced);
TYPED_TEST(Typed, Answers) { EXPECT_EQ(answer(), 42); })";

TEST(LastWord, NoCaseHidesInASharedProcessOrBehindItsName) {
  Measured Sample;
  Sample.write("state.cpp", "static int ready;\n"
                            "int prepare() { return ready = 1; }\n"
                            "int prepared() { return ready; }\n"
                            "int answer() { return 41; }\n");
  Sample.write("cases.cpp", SharedCases);
  Sample.configure(R"(add_executable(run cases.cpp state.cpp)
target_link_libraries(run gtest gtest_main)
foreach(n RANGE 79)
  add_test(NAME case-${n} COMMAND run --gtest_filter=A/Many.Run/${n})
endforeach()
add_test(NAME typed COMMAND run --gtest_filter=Typed*))",
                   "CXX");
  Sample.measure();
  EXPECT_THAT(Sample.failing(),
              UnorderedElementsAre("A/Many.Run/79", "Typed/long int.Answers"));
  EXPECT_THAT(Sample.passing(), SizeIs(79));
  EXPECT_THAT(Sample.flaky(), IsEmpty());

  // With this patch, the cases pass only while they share a process.
  const auto Late = Sample.patched("state.cpp", "return ready = 1",
                                   "static int n; return ready = ++n > 1");
  EXPECT_FALSE(must(Sample.Tests->confirm(Late, Sample.Before.Passing, 2, {}))
                   .back()
                   .passed());
}

} // namespace
} // namespace repair::test
