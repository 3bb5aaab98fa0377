// The user's change as evidence: its culprit, a slip in it, or an outdated
// test.
#include "e2e/Scenario.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A library and its test programs, in a repository whose `main` has them.
class ChangedProject : public Scenario {
public:
  /// Each of `Tests` is the body of a `main`.
  ChangedProject(StringRef Source, ArrayRef<StringRef> Tests) {
    write(".gitignore", "build\n");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(lib C)
enable_testing()
add_library(lib src/lib.c)
file(GLOB tests test/*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} lib)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
)");
    write("src/lib.c", Source);
    for (const auto [Index, Body] : llvm::enumerate(Tests))
      writeTest(Index, Body);
    check("git init -q -b main");
    commit();
    check("git checkout -qb topic");
  }

  void writeTest(size_t Index, StringRef Body) const {
    write(
        format("test/t{0}.c", Index),
        format("#include <assert.h>\n#include <stdio.h>\n#include <string.h>\n"
               "int f(int);\nconst char *name(int);\n"
               "int main(void) {{\n  {0}\n}\n",
               Body));
  }

  void commit() const {
    check(
        "git add .; git -c user.name=t -c user.email=t@localhost commit -qm c");
  }

  /// Puts the source in place, builds it and repairs it.
  void change(StringRef Source, StringRef Arguments = "", int Status = 1) {
    write("src/lib.c", Source);
    check("cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && "
          "ninja -C build");
    Report = repair(Arguments, Status);
  }

  const llvm::json::Object &diagnosis() const {
    return *Report.getObject("diagnosis");
  }
  std::string cause() const { return diagnosis().getString("cause")->str(); }

  /// Such as "3-4 7-7 ".
  std::string culprits() const {
    std::string Text;
    if (const llvm::json::Array *All = diagnosis().getArray("culprits"))
      for (const llvm::json::Value &Each : *All)
        Text += format("{0}-{1} ", *Each.getAsObject()->getInteger("line"),
                       *Each.getAsObject()->getInteger("end_line"));
    return Text;
  }

  /// The values of one field in each item of a list.
  std::string all(StringRef List, StringRef Field) const {
    std::string Text;
    if (const llvm::json::Array *Items = Report.getArray(List))
      for (const llvm::json::Value &Each : *Items)
        if (const llvm::json::Value *Value = Each.getAsObject()->get(Field))
          Text += Value->getAsString() ? Value->getAsString()->str()
                                       : format("{0} ", *Value);
    return Text;
  }

  const llvm::json::Object &best() const {
    static const llvm::json::Object None{{"diff", ""}, {"confidence", ""}};
    const llvm::json::Array &Fixes = *Report.getArray("fixes");
    return Fixes.empty() ? None : *Fixes[0].getAsObject();
  }

  void expectRepair(StringRef Line) const {
    EXPECT_EQ(cause(), "regression") << Last.Out;
    EXPECT_THAT(best().getString("diff")->str(), HasSubstr("\n+" + Line.str()));
    EXPECT_NE(best().getBoolean("undoes_change"), true);
    EXPECT_EQ(all("test_updates", "diff"), "");
  }

  void expectOnlyUndoing() const {
    EXPECT_THAT(all("fixes", "undoes_change"),
                AllOf(HasSubstr("true"), Not(HasSubstr("false"))))
        << Last.Out;
    EXPECT_THAT(all("fixes", "confidence"), Not(HasSubstr("high")));
  }

  llvm::json::Object Report;
};

constexpr StringRef Fee = R"(int f(int total) {
  int cost = 450;
  if (total >= 5000)
    cost = 0;
  return cost;
}
const char *name(int code) { return code ? "bad total" : "fine"; }
)";
constexpr StringRef FeeTests[] = {
    "assert(f(4999) == 450);\n  assert(f(10) == 450);", "assert(f(5000) == 0);",
    "assert(f(9000) == 0);"};

std::string replaced(StringRef Text, StringRef Old, StringRef New) {
  EXPECT_TRUE(Text.contains(Old));
  return llvm::join(llvm::split(Text, Old), New);
}

TEST(Change, ASlipInExtractedCodeIsRepairedWithTheOldOperator) {
  ChangedProject Project(Fee, FeeTests);
  const std::string Extracted =
      "static int isFree(int sum) {\n  return sum > 5000;\n}\n" +
      replaced(replaced(Fee, "total >= 5000", "isFree(total)"), "fine", "good");
  Project.write("src/lib.c", Extracted);
  Project.commit();
  Project.change(Extracted, "-v");
  Project.expectRepair("  return sum >= 5000;");
  EXPECT_EQ(Project.best().getString("confidence"), "high") << Project.Last.Out;
  EXPECT_EQ(Project.culprits(), "1-3 6-6 ");
  EXPECT_EQ(Project.diagnosis().getString("base"),
            StringRef(Project.check("git rev-parse main")).trim());
  EXPECT_GT(Project.counter("change.reverts-in-schemata"), 0U);

  Project.Report =
      Project.repair("--since=none --patterns=relational-operator");
  EXPECT_EQ(Project.cause(), "bug");
}

TEST(Change, AStatementThatARewriteLostComesBack) {
  ChangedProject Project(
      R"(int f(int n) {
  int sum = 0;
  int i = 0;
  while (i < n) {
    sum += i;
    sum %= 97;
    i++;
  }
  return sum;
}
)",
      {"assert(f(4) == 6);", "assert(f(20) == 93);\n  assert(f(50) == 61);"});
  Project.change(R"(int f(int n) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    total += i;
  }
  return total;
}
)");
  Project.expectRepair("    total %= 97;");
}

TEST(Change, AnyOtherEditOfARewriteIsNoProofOfASlip) {
  ChangedProject Project(R"(int f(int n) {
  int twice = n * (n + 1);
  return twice / 2;
}
)",
                         {"assert(f(4) == 10);"});
  Project.change(R"(int f(int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += i;
  return total;
}
)",
                 "--patterns=relational-operator");
  EXPECT_THAT(Project.all("fixes", "diff"), HasSubstr("i <= n"));
  EXPECT_EQ(Project.best().getString("confidence"), "low");
  EXPECT_NE(Project.best().getBoolean("undoes_change"), true);
  EXPECT_EQ(Project.cause(), "change") << Project.Last.Out;
}

TEST(Change, ACallThatItMissedIsAdaptedToo) {
  constexpr StringRef Before = R"(static int minus(int from, int less) {
  return from - less;
}
static int rest(int paid, int due) {
  return minus(paid, due);
}
int f(int x) {
  if (x > 100)
    return rest(x, 100);
  return minus(x, 7);
}
)";
  ChangedProject Project(
      Before, {"assert(f(130) == 30);", "assert(f(10) == 3 && f(50) == 43);"});
  Project.change(
      replaced(replaced(Before, "int from, int less", "int less, int from"),
               "minus(paid, due)", "minus(due, paid)"));
  Project.expectRepair("  return minus(7, x);");
}

TEST(Change, AValueThatTheTestNowSeesIsIntended) {
  ChangedProject Project(Fee, FeeTests);
  Project.change(replaced(Fee, "450", "499"));
  EXPECT_EQ(Project.cause(), "intended-change");
  Project.expectOnlyUndoing();
  EXPECT_THAT(Project.all("test_updates", "diff"),
              AllOf(HasSubstr("+  assert(f(4999) == 499);"),
                    HasSubstr("+  assert(f(10) == 499);")));
  EXPECT_EQ(Project.shell("clang-repair --fix").Code, 1);
  EXPECT_THAT(Project.read("src/lib.c"), HasSubstr("499"));
  Project.check("clang-repair apply ../report.json --test-updates && "
                "ninja -C build && ctest --test-dir build");
}

TEST(Change, AValueInAStatementThatWasRewrittenAnywayShowsNoIntent) {
  ChangedProject Project(Fee, {FeeTests[0]});
  Project.change(replaced(replaced(Fee, "cost", "due"), "450", "540"));
  EXPECT_EQ(Project.cause(), "change");
  EXPECT_THAT(Project.all("fixes", "confidence"),
              testing::MatchesRegex("(low)+"));
  EXPECT_THAT(Project.all("fixes", "diff"), HasSubstr("+  int due = 450;"));
  EXPECT_THAT(Project.all("test_updates", "diff"), HasSubstr("== 540"));
}

TEST(Change, AnExpectedOutputFileIsUpdated) {
  ChangedProject Project(
      Fee,
      {"int system(const char *);\n  FILE *out = fopen(\"build/out\", \"w\");\n"
       "  fprintf(out, \"names\\n%s\\n%s\\n\", name(0), name(1));\n  "
       "fclose(out);\n"
       "  return system(\"diff -u test/names.expected build/out\") != 0;"});
  Project.write("test/names.expected", "names\nfine\nbad total\n");
  Project.commit();
  Project.change(replaced(Fee, "bad total", "the total is invalid"));
  EXPECT_EQ(Project.cause(), "intended-change");
  EXPECT_THAT(Project.all("test_updates", "diff"),
              HasSubstr("-bad total\n+the total is invalid\n"));
}

TEST(Change, ANewStyleOfNumbersUpdatesAFileThatTheBuildCopies) {
  const StringRef Hex = R"(#include <stdio.h>
const char *name(int code) {
  static char text[16];
  sprintf(text, "%04x", code);
  return text;
}
)";
  ChangedProject Project(Hex, {R"(int system(const char *);
  FILE *out = fopen("build/out", "w");
  fprintf(out, "%s\n", name(171));
  fclose(out);
  return system("diff -u build/codes.expected build/out") != 0;)"});
  Project.write("test/codes.expected", "00ab\n");
  Project.write("CMakeLists.txt",
                Project.read("CMakeLists.txt") +
                    "file(COPY test/codes.expected DESTINATION .)\n");
  Project.commit();
  Project.change(replaced(Hex, "%04x", "%04X"));
  EXPECT_EQ(Project.cause(), "intended-change");
  EXPECT_THAT(Project.all("test_updates", "diff"),
              AllOf(HasSubstr("+++ b/test/codes.expected\n"),
                    HasSubstr("-00ab\n+00AB\n"), Not(HasSubstr("build/"))));
  EXPECT_THAT(Project.Last.Out, HasSubstr("configure again"));
  EXPECT_EQ(Project.read("build/codes.expected"), "00ab\n");
}

TEST(Change, AShorterMessageIsIntendedThoughItsTestCannotBeUpdated) {
  ChangedProject Project(Fee, {R"(if (strcmp(name(1), "bad total"))
    return printf("%s:%d: \"%s\" != \"bad total\"\n", __FILE__, __LINE__, name(1));
  assert(strlen(name(1)) > 5);)"});
  Project.change(replaced(Fee, "bad total", "bad"), "--patterns=revert-change");
  EXPECT_EQ(Project.cause(), "intended-change") << Project.Last.Out;
  EXPECT_EQ(Project.all("test_updates", "diff"), "");
}

TEST(Change, AStringWithAMacroInItIsUpdated) {
  ChangedProject Project(Fee,
                         {"\n#define WHAT \"total\"\n"
                          "  assert(strcmp(name(1), \"bad \" WHAT) == 0);"});
  Project.change(replaced(Fee, "bad total", "no sum"));
  EXPECT_THAT(Project.all("test_updates", "diff"),
              HasSubstr("+  assert(strcmp(name(1), \"no sum\") == 0);"));
}

TEST(Change, WithoutEvidenceEitherWayBothWaysOutAreShown) {
  ChangedProject Project(Fee, FeeTests);
  Project.change(
      replaced(Fee, "  return cost;",
               "  if (total < 100)\n    cost += cost / 10;\n  return cost;"));
  EXPECT_EQ(Project.cause(), "change");
  EXPECT_EQ(Project.culprits(), "5-6 ");
  EXPECT_THAT(Project.all("fixes", "confidence"),
              testing::MatchesRegex("(low)*"));
  EXPECT_THAT(Project.Last.Out, HasSubstr("take this part back"));
  EXPECT_THAT(Project.all("test_updates", "diff"),
              HasSubstr("+  assert(f(10) == 495);"));
}

TEST(Change, OtherTestsThatWereUpdatedShowTheIntent) {
  ChangedProject Project(Fee, {FeeTests[0], "assert(f(700) == 450);"});
  Project.writeTest(1, "assert(f(700) == 900);");
  Project.change(replaced(Fee, "return cost;", "return cost + cost;"),
                 "--exit-zero", 0);
  EXPECT_EQ(Project.cause(), "intended-change");
  EXPECT_THAT(Project.all("test_updates", "diff"),
              HasSubstr("+  assert(f(10) == 900);"));
}

TEST(Change, AConditionThatSparesTheFailingInputIsNoRepair) {
  ChangedProject Project(Fee, FeeTests);
  Project.writeTest(3, "assert(f(-5) == -1 && f(0) == -1);");
  Project.commit();
  Project.change(replaced(Fee, "  return cost;",
                          "  if (total < 100)\n    return -1;\n  return cost;"),
                 "--patterns=add-clause,revert-change");
  EXPECT_EQ(Project.cause(), "change");
  EXPECT_THAT(Project.all("fixes", "confidence"),
              testing::MatchesRegex("(low)+"));
}

TEST(Change, ACrashIsASlipAndUpdatesNoTest) {
  ChangedProject Project(Fee, {"assert(strlen(name(0)) == 4);"});
  Project.change(replaced(Fee, "\"fine\"", "0"));
  EXPECT_EQ(Project.cause(), "regression");
  EXPECT_EQ(Project.all("test_updates", "diff"), "");
}

TEST(Change, AFaultThatTheBaseHasTooIsNotHeldAgainstAFix) {
  const std::string Overreads = Fee.str() + R"(#include <stdlib.h>
int g(void) {
  char *flags = calloc(1, 1);
  const int set = flags[1];
  free(flags);
  return set * set < 0;
}
)";
  ChangedProject Project(Overreads, {"int g(void);\n  assert(f(5000) == 0 && "
                                     "f(4999) == 450);\n  return g();"});
  Project.change("static int isFree(int sum) {\n  return sum > 5000;\n}\n" +
                     replaced(Overreads, "total >= 5000", "isFree(total)"),
                 "--patterns=relational-operator");
  Project.expectRepair("  return sum >= 5000;");
}

TEST(Change, ARevertThatBringsBackAFaultIsNoFix) {
  constexpr StringRef Overreads = R"(#include <stdlib.h>
int f(int index) {
  const int size = 3;
  char *flags = calloc(size, 1);
  const int set = flags[index];
  free(flags);
  return size + (set * set < 0);
}
)";
  ChangedProject Project(Overreads, {"assert(f(3) == 3);"});
  Project.change(replaced(Overreads, "size = 3", "size = 4"), "", /*Status=*/3);
  EXPECT_EQ(Project.all("fixes", "diff"), "");
  EXPECT_THAT(Project.Last.Out, HasSubstr("heap-buffer-overflow"));
}

TEST(Change, ABoundIsNeverLoosened) {
  ChangedProject Project(Fee, {"assert(f(10) <= 450);"});
  Project.change(replaced(Fee, "450", "499"), "-v");
  EXPECT_EQ(Project.cause(), "change");
  // Every lower number passes too, and is no better than the revert.
  EXPECT_GT(Project.counter("screen.unwanted"), 0U);
  Project.expectOnlyUndoing();
  EXPECT_EQ(Project.all("test_updates", "diff"), "");
}

TEST(Change, IsNotBlamedForWhatFailedBefore) {
  const std::string Broken = replaced(Fee, ">=", ">");
  ChangedProject Project(Broken, FeeTests);
  Project.change(replaced(Broken, "fine", "good"),
                 "--patterns=relational-operator");
  EXPECT_EQ(Project.cause(), "bug");
  EXPECT_EQ(Project.culprits(), "");
  EXPECT_TRUE(Project.diagnosis().getString("base"));
  EXPECT_THAT(Project.all("fixes", "diff"), HasSubstr("+  if (total >= 5000)"));
}

TEST(Change, ATestThatItAddedHasNoBase) {
  ChangedProject Project(Fee, {FeeTests[0]});
  Project.writeTest(1, "int g(int);\n  assert(g(3) == 6 && g(5) == 10);");
  Project.change(Fee.str() + "int g(int x) {\n  return x / 2;\n}\n",
                 "--patterns=arithmetic-operator");
  EXPECT_EQ(Project.cause(), "bug");
  EXPECT_EQ(Project.culprits(), "");
  EXPECT_THAT(Project.all("fixes", "diff"), HasSubstr("+  return x * 2;"));
}

TEST(Change, IsBlamedThoughItsNewChecksFailAtTheBase) {
  constexpr StringRef Checks = "assert(f(4999) == 450);\n  assert(f(5000) == "
                               "0);\n  assert(f(9000) == 0);";
  ChangedProject Project(Fee, {Checks});
  Project.writeTest(0, "assert(f(-1) == -1);\n  " + Checks.str());
  Project.change(replaced(Fee, "if (total >= 5000)",
                          "if (total < 0)\n    return -1;\n  const int from = "
                          "5000;\n  if (total > from)"));
  Project.expectRepair("  if (total >= from)");
}

} // namespace
} // namespace repair::test
