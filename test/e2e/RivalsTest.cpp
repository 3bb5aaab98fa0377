// Telling a fix from the other edits that pass.
#include "e2e/Scenario.h"

namespace repair::test {
namespace {

using testing::HasSubstr;

TEST(Rivals, AnInputNearTheFailedCheckTellsThemApart) {
  Scenario Project;
  // `>=` and `==` both pass, as no check has a total over 50.
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, {"0"});
  Project.write("test/t0.c", R"(#include "lib.h"
#include <stdio.h>
#define CHECK(ok) if (!(ok)) return printf("Fail on line %d\n", __LINE__)
int main(void) {
  CHECK(fee(50) == 0);
  CHECK(fee(49) == 5);
  return 0;
}
)");
  const llvm::json::Object Report =
      Project.repair("--patterns=relational-operator");
  EXPECT_EQ(
      Report.getArray("failures")->front().getAsObject()->getString("file"),
      "test/t0.c");
  EXPECT_THAT(Project.Last.Out,
              HasSubstr("with '51' for '50' at test/t0.c:5, the test passes "
                        "with this fix and fails with another ('==' at "
                        "src/fee.c:3)"));
  EXPECT_EQ(Report.getObject("stats")->getInteger("behaviours"), 1);
}

TEST(Rivals, AnInputNearTheFailedCaseTellsThemApart) {
  Scenario Project;
  Project.makeProgram("#include <stdio.h>\n" + FeeSource.str() +
                          "int main(void) {\n  int n = 0;\n"
                          "  scanf(\"%d\", &n);\n"
                          "  printf(\"%d\\n\", fee(n));\n}\n",
                      {{"49", "5"}, {"50", "0"}});
  Project.repair("--cases=cases --patterns=relational-operator prog.c --");
  EXPECT_THAT(Project.Last.Out,
              testing::ContainsRegex("different output for the input \"5.\""));
}

} // namespace
} // namespace repair::test
