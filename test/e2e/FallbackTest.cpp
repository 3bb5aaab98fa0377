// Where coverage, the switches or the parser cannot work, the fix is found all
// the same.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr StringRef OneFix = "-v --max-fixes=1 --patterns=relational-operator";

constexpr StringRef ChecksFee =
    "int fee(int);\nint main(void) {\n"
    "  return fee(49) != 5 || fee(51) != 0 || fee(50) != 0;\n}\n";

/// The library, a program `check` that tests it, and what `Lists` adds.
void makeChecked(Scenario &Project, StringRef Lists) {
  Project.write("src/fee.c", FeeSource);
  Project.write("test/check.c", ChecksFee);
  Project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(fee C)
enable_testing()
add_library(fee src/fee.c)
add_executable(check test/check.c)
target_link_libraries(check fee)
)" + Lists.str() + "\n");
  Project.check("cmake -S . -B build -G Ninja "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake --build build");
}

/// A test that links the library too, and has `check` do the work in a process
/// without its variables and descriptors.
void makeLaunched(Scenario &Project, StringRef Lists) {
  Project.write("test/launch.c", R"(#include <sys/wait.h>
#include <unistd.h>
int fee(int);
int main(int count, char **words) {
  char *none[] = {0};
  int status = 0;
  if (count > 2)
    return fee(count);
  if (fork() == 0) {
    for (int file = 3; file < 1024; ++file)
      close(file);
    execve(words[1], words + 1, none);
  }
  wait(&status);
  return status != 0;
}
)");
  makeChecked(Project, R"(add_executable(launch test/launch.c)
target_link_libraries(launch fee)
add_test(NAME all COMMAND launch $<TARGET_FILE:check>)
)" + Lists.str());
}

TEST(Fallback, AStaticTestGetsPlainBuilds) {
  Scenario Project;
  makeChecked(Project, "target_link_options(check PRIVATE -static-pie)\n"
                       "add_test(NAME all COMMAND check)");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  EXPECT_GT(Project.counter("schema.fallbacks"), 0U);
}

TEST(Fallback, ATestThatIsStrippedOrLinkTimeOptimizedIsStillTraced) {
  Scenario Project;
  makeChecked(Project, R"(target_compile_options(fee PRIVATE -O2 -flto)
target_link_options(check PRIVATE -flto -Wl,-O1,--strip-all)
add_custom_command(TARGET check POST_BUILD COMMAND strip $<TARGET_FILE:check>)
add_test(NAME all COMMAND check))");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  EXPECT_THAT(Project.read("../report.json"), Not(HasSubstr("left no trace")));
  EXPECT_EQ(Project.counter("schema.fallbacks"), 0U);
}

TEST(Fallback, WithoutATraceAllThatIsLinkedIsSuspect) {
  Scenario Project;
  makeChecked(Project, R"(add_custom_command(TARGET check POST_BUILD
  COMMAND strip -o small $<TARGET_FILE:check> COMMAND mv small $<TARGET_FILE:check>)
add_test(NAME all COMMAND check))");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  EXPECT_THAT(Project.read("../report.json"), HasSubstr("left no trace"));
}

TEST(Fallback, ATestThatSeesNoneOfOurVariablesGetsPlainBuilds) {
  if (!overlayWorks())
    GTEST_SKIP() << "this machine forbids namespaces";
  Scenario Project;
  makeChecked(Project,
              "add_test(NAME all COMMAND env -i $<TARGET_FILE:check>)");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
}

TEST(Fallback, AChildWithoutVariablesOrDescriptorsFindsTheSwitches) {
  Scenario Project;
  makeLaunched(Project, "");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  EXPECT_EQ(Project.counter("schema.fallbacks"), 0U);
  EXPECT_THAT(Project.read("../report.json"), Not(HasSubstr("left no trace")));
}

TEST(Fallback, AStaticChildIsNotHiddenByAParentThatHasTheSwitches) {
  Scenario Project;
  makeLaunched(Project, "target_link_options(check PRIVATE -static)");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  EXPECT_GT(Project.counter("schema.fallbacks"), 0U);
}

TEST(Fallback, ALibraryThatIsOpenedAfterClearenvFindsTheSwitches) {
  Scenario Project;
  Project.write("test/host.c", R"(#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
  clearenv();
  for (int file = 3; file < 1024; ++file)
    close(file);
  int (*fee)(int) = dlsym(dlopen(words[1], RTLD_NOW), "fee");
  return fee(49) != 5 || fee(51) != 0 || fee(50) != 0;
}
)");
  makeChecked(Project, R"(add_library(plugin MODULE src/fee.c)
add_executable(host test/host.c)
target_link_libraries(host dl)
add_test(NAME all COMMAND host $<TARGET_FILE:plugin>))");
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
}

TEST(Limits, CodeBesideWhatIsTooDeepOrLargeIsStillRepaired) {
  std::string Sum = "n", Table;
  for (int Term = 0; Term < 3000; ++Term)
    Sum += " + n";
  for (int Entry = 0; Entry < 12'000; ++Entry)
    Table += "0,\n";
  Scenario Project;
  Project.makeLibrary("fee.c", "int fee(int);\n",
                      "static const int table[] = {\n" + Table + "};\n" +
                          "int fee(int total) {\n  int n = table[total];\n"
                          "  total += " +
                          Sum + ";\n" + FeeSource.split('\n').second.str(),
                      FeeChecks);
  EXPECT_EQ(Project.firstFix(OneFix), FeeFix);
  const auto NotesBoth = testing::AllOf(
      HasSubstr("src/fee.c:2: a table of more than 10000 entries"),
      HasSubstr("src/fee.c:12006: code nested more than 1000 deep"));
  EXPECT_THAT(Project.read("../report.json"), NotesBoth);
  Project.check("clang-repair lint --report=../report.json");
  EXPECT_THAT(Project.read("../report.json"), NotesBoth);
}

} // namespace
} // namespace repair::test
