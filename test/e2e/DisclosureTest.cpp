// What a whole run gives away, and takes in.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Secrets, AVariableIsNeitherADonorNorShown) {
  Scenario Project;
  Project.makeLibrary("word.c", "const char *word(void);\n",
                      "const char *word(void) { return \"unset\"; }\n", {"1"});
  Project.write("test/t0.c", R"(#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  printf("expected \"%s\"\n", getenv("PHRASE"));
  return strcmp(word(), getenv("PHRASE")) != 0;
}
)");
  auto Repair = [&](StringRef Value) {
    return Project.shell(format(
        "rm -rf ../out; PHRASE='{0}' DEPLOY_TOKEN=plum-47-orchard clang-repair "
        "-p build --test-cmd=': plum-47-orchard' --pass-env=PHRASE "
        "--patterns=replace-literal -v --report=../out/1 --html=../out/2 "
        "--sarif=../out/3 --time-trace=../out/4 2>&1; cat ../out/*",
        Value));
  };
  EXPECT_THAT(
      Repair("lighthouse").Out,
      AllOf(HasSubstr("\"status\": \"fixed\""), Not(HasSubstr("plum"))));
  EXPECT_THAT(Repair("quartz!9-maple").Out,
              AllOf(HasSubstr("\"status\": \"unfixed\""),
                    Not(HasSubstr("quartz")), Not(HasSubstr("maple"))));
  EXPECT_THAT(
      Project.shell("API_KEY=plum-47-orchard clang-repair -p plum-47-orch").Err,
      HasSubstr("/************' does not exist"));
}

TEST(Cases, SavedOnWindowsGiveTheSameResult) {
  Scenario Project;
  Project.makeProgram("#include <stdio.h>\n"
                      "int main(void) {\n"
                      "  int n = 0;\n"
                      "  while (getchar() != EOF) n++;\n"
                      "  printf(\"%d\\n\", n);\n"
                      "}\n",
                      {{"ab\r\nc\r\n", "5\r\n"},
                       {{"\xFF\xFEz\0\r\0\n\0", 8},
                        "\xEF\xBB\xBF"
                        "2\r\n"},
                       {{"\0\r\n", 3}, "3"}});
  Project.repair("prog.c --cases=cases", 0);
  EXPECT_THAT(Project.Last.Out, HasSubstr("3 tests pass"));
}

} // namespace
} // namespace repair::test
