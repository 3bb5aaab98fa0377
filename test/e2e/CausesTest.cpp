// A red test whose cause is chance or our workspace gets no edit, and no green.
#include "e2e/Scenario.h"
#include <unistd.h>

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Causes : public EachIsolation {
protected:
  /// A correct `fee`, with a check that any small edit could "fix".
  void makeCorrect(StringRef Header, StringRef Check, StringRef Lists = "") {
    std::string Correct = FeeSource.str();
    Correct.insert(Correct.find('>') + 1, "=");
    Project.makeLibrary("fee.c", "int fee(int);\n" + Header.str(), Correct,
                        {Check});
    Project.write("CMakeLists.txt",
                  Project.read("CMakeLists.txt") + Lists.str() + "\n");
    Project.check("cmake --build build");
  }

  /// Runs with a variable that we withhold.
  void expectCause(StringRef Flags, int Status, StringRef Cause) {
    Project.Last = Project.shell(
        format("FEE_API_KEY=made-up clang-repair {0} --report=../report.json "
               "--fix --min-confidence=low {1}",
               flags(), Flags));
    EXPECT_EQ(Project.Last.Code, Status)
        << Project.Last.Out << Project.Last.Err;
    EXPECT_THAT(Project.read("src/fee.c"), HasSubstr("total >= 50"));
    if (!Cause.empty())
      EXPECT_THAT(Project.read("../report.json"),
                  HasSubstr(format("\"cause\": \"{0}\"", Cause)));
  }
};
UNDER_EACH_ISOLATION(Causes);

TEST_P(Causes, AWithheldVariableIsNamedWithItsOption) {
  makeCorrect("#include <stdlib.h>\n",
              "fee(50) == (getenv(\"FEE_API_KEY\") ? 0 : 5)");
  expectCause("", 2, "environment");
  EXPECT_THAT(Project.Last.Err,
              AllOf(HasSubstr("'t0'"), HasSubstr("--pass-env=FEE_API_KEY")));
  expectCause("--pass-env=FEE_API_KEY", 0, "");
}

TEST_P(Causes, AWriteOutsideTheWorkspaceIsNamed) {
  if (geteuid() != 0)
    GTEST_SKIP() << "an ordinary user can write only where we give a copy";
  // Even without the isolation this would only set the folder's time.
  makeCorrect("#include <utime.h>\n", "fee(50) == 5 * !!utime(\"/usr\", 0)");
  expectCause("", 2, "environment");
  EXPECT_THAT(Project.Last.Err, HasSubstr("tried to change '/usr'"));
}

TEST_P(Causes, AVariableThatNobodySetIsNoExcuseForABug) {
  Project.makeLibrary("fee.c", "#include <stdlib.h>\nint fee(int);\n",
                      FeeSource,
                      {FeeChecks[0], "!getenv(\"UNSET_API_KEY\") && !fee(50)"});
  EXPECT_EQ(Project.firstFix(flags()), FeeFix);
}

TEST_P(Causes, ATestThatFailsByChanceIsNamedAndNotFixed) {
  makeCorrect("#include <sys/random.h>\n"
              "static inline int coin(void) {\n"
              "  char c;\n  getrandom(&c, 1, 0);\n  return c & 1;\n}\n",
              "fee(50) == 5 * (coin() | coin())");
  expectCause("", 3, "flaky");
  EXPECT_THAT(Project.Last.Out, HasSubstr("'t0' is flaky"));
}

TEST_P(Causes, AFixturesProcessServesItsTests) {
  Project.write("serve.sh", "mkfifo pipe\n"
                            "(while :; do echo >pipe; done) >/dev/null 2>&1 &\n"
                            "echo $! >pid\n");
  makeCorrect("#include <stdlib.h>\n",
              "fee(50) == (system(\"kill -0 $(cat pid)\") ? 5 : 0)", R"(
add_test(NAME up COMMAND sh ${CMAKE_SOURCE_DIR}/serve.sh)
set_tests_properties(up PROPERTIES FIXTURES_SETUP server)
set_tests_properties(t0 PROPERTIES FIXTURES_REQUIRED server))");
  expectCause("", 0, "");
}

TEST_P(Causes, AFolderOfTheProjectCanBeRenamed) {
  makeCorrect("#include <stdio.h>\n",
              "fee(50) == (rename(\"../test\", \"../moved\") ? 5 : 0)");
  expectCause("", 0, "");
}

TEST_P(Causes, ABuildThatFailsLeavesAReport) {
  makeCorrect("", "1");
  Project.write("src/lib.h", "int fee(int)\n");
  expectCause("", 2, "build");
}

} // namespace
} // namespace repair::test
