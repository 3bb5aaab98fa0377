#include "harness/Folder.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr StringRef Mean = "double mean(int a, int b) { return a / b; }\n";
constexpr StringRef MeanFixed =
    "double mean(int a, int b) { return (double)a / b; }\n";
/// Its test relies on the truncation.
constexpr StringRef Pages = "double pages(int a, int b) { return a / b; }\n";

/// Configured, and never built.
void writeProject(const Folder &Project) {
  Project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(stats C)
enable_testing()
add_library(stats src/stats.c src/other.c)
add_executable(stats_test tests/stats_test.c)
target_link_libraries(stats_test stats)
add_test(NAME whole_pages COMMAND stats_test)
)");
  Project.write("src/stats.c", Mean.str() + Pages.str());
  Project.write("src/ratio.h",
                "static inline double ratio(int a, int b) { return a / b; }\n");
  Project.write(
      "src/other.c",
      "#include \"ratio.h\"\n#include \"../vendor/lib.h\"\nint other;\n");
  Project.write(
      "vendor/lib.h",
      "static inline double theirs(int a, int b) { return a / b; }\n");
  Project.write("tests/stats_test.c",
                "#include \"../src/ratio.h\"\n"
                "double pages(int, int);\n"
                "double helper(int a, int b) { return a / b; }\n"
                "int main(void) { return pages(7, 2) != 3; }\n");
  Project.check("cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
}

/// The "file:line" of each finding.
std::string placesOf(const Folder &Project, const std::string &Arguments) {
  return Project.check(
      "set -o pipefail; clang-repair lint --validate-fixes=false " + Arguments +
      " | sed -nE 's/^([^:]+:[0-9]+):[0-9]+: warning.*/\\1/p' | xargs");
}

TEST(Lint, AppliesOnlyFixItsThatTheTestsAllow) {
  const Folder Project;
  writeProject(Project);
  const auto Before = Project.snapshot();
  EXPECT_THAT(
      Project.check("clang-repair lint --diff=-"),
      AllOf(HasSubstr("+" + MeanFixed.str()), Not(HasSubstr("+double pages"))));
  EXPECT_EQ(Project.snapshot(), Before);

  EXPECT_THAT(Project.check("clang-repair lint --fix src/stats.c"),
              AllOf(HasSubstr("src/stats.c:1:38: note: validated"),
                    HasSubstr("src/stats.c:2:39: note: fix-it withheld: it "
                              "breaks whole_pages")));
  EXPECT_EQ(Project.read("src/stats.c"), MeanFixed.str() + Pages.str());
}

TEST(Lint, LooksAtWhatIsAskedFor) {
  const Folder Project;
  writeProject(Project);
  EXPECT_EQ(placesOf(Project, ""),
            "src/ratio.h:1 src/stats.c:1 src/stats.c:2\n");
  EXPECT_EQ(placesOf(Project, "src/ratio.h"), "src/ratio.h:1\n");
  EXPECT_EQ(placesOf(Project, "tests"), "tests/stats_test.c:3\n");
  EXPECT_EQ(placesOf(Project, "vendor/lib.h"), "vendor/lib.h:1\n");

  Project.check("git init -q && git add src/*.c tests vendor && git -c "
                "user.name=t -c user.email=t@localhost commit -qm one");
  Project.write("src/stats.c",
                Mean.str() + "double added(int a, int b) { return a / b; }\n" +
                    Pages.str());
  EXPECT_EQ(placesOf(Project, "--since=HEAD"), "src/ratio.h:1 src/stats.c:2\n");

  Project.check("cmake -B build -DCMAKE_UNITY_BUILD=ON");
  EXPECT_EQ(placesOf(Project, "src/stats.c"),
            "src/stats.c:1 src/stats.c:2 src/stats.c:3\n");
  EXPECT_THAT(placesOf(Project, ""), HasSubstr("src/stats.c:3"));
}

TEST(Lint, WorksWithoutABuildAndSaysSo) {
  const Folder Project;
  Project.write("a.c", Mean);
  EXPECT_THAT(Project.check("clang-repair lint a.c --report=r.json --"),
              HasSubstr("not validated"));
  EXPECT_THAT(Project.read("r.json"),
              AllOf(HasSubstr(R"("check": "repair-integer-division")"),
                    HasSubstr(R"("validated": false)")));
  EXPECT_EQ(Project.shell("clang-repair lint a.c --warnings-as-errors --").Code,
            1);
  Project.check(
      "clang-repair lint a.c --warnings-as-errors --exit-zero --fix --");
  EXPECT_EQ(Project.read("a.c"), MeanFixed);
  EXPECT_THAT(Project.check("clang-repair lint a.c --warnings-as-errors --"),
              HasSubstr("no findings"));
}

TEST(Lint, AddsClangTidysChecksAndFormatting) {
  const Folder Project;
  Project.write(".clang-format", "BasedOnStyle: LLVM\nIndentWidth: 4\n");
  Project.write("a.c", "#include <stdio.h>\nint get(void) {\n  int *p = 0;\n   "
                       " return *p;\n}\n");
  EXPECT_THAT(Project.check("clang-repair lint a.c --fix "
                            "--checks='-*,misc-include-cleaner,clang-analyzer-"
                            "core.NullDereference,clang-format' --"),
              AllOf(HasSubstr("[clang-analyzer-core.NullDereference]"),
                    Not(HasSubstr("[repair-"))));
  EXPECT_EQ(Project.read("a.c"),
            "int get(void) {\n    int *p = 0;\n    return *p;\n}\n");
}

TEST(Lint, ListsChecksAndRefusesUnknownOnes) {
  const Folder Project;
  EXPECT_EQ(
      Project.check("clang-repair --list-checks "
                    "--checks='-*,repair-lost-*,misc-include-*'"),
      "Enabled checks:\n    misc-include-cleaner\n    repair-lost-update\n");
  Project.write("a.c", Mean);
  const ProcessResult Proc =
      Project.shell("clang-repair lint a.c --checks=repair-lost-updates --");
  EXPECT_EQ(Proc.Code, 2);
  EXPECT_THAT(Proc.Err, HasSubstr("did you mean 'repair-lost-update'"));
}

TEST(Lint, AFileThatDoesNotParseIsNoCleanFile) {
  const Folder Project;
  Project.write("a.c", "#include \"missing.h\"\n");
  const ProcessResult Proc = Project.shell("clang-repair lint a.c --");
  EXPECT_EQ(Proc.Code, 2);
  EXPECT_THAT(Proc.Err, HasSubstr("missing.h"));
  EXPECT_THAT(Proc.Out, Not(HasSubstr("no findings")));
}

} // namespace
} // namespace repair::test
