#include "Sample.h"
#include "report/Json.h"
#include "report/OutputFormats.h"
#include "report/PatchFile.h"
#include <random>

namespace repair::test {
namespace {

/// Findings with random edits, on files with every awkward kind of byte.
Report randomFindings(const Folder &Project) {
  constexpr StringRef Words[] = {"a",  "bc",   " ", "\n", "\r\n", "\t", "é",
                                 "😀", "\xE9", "'", "#",  "\\n",  ": "};
  std::mt19937 Random(4);
  Report Result;
  for (int Number = 0; Number < 60; ++Number) {
    const std::string File = format("src/f {0}.c", Number);
    std::string Text = Number % 3 ? "" : "\xEF\xBB\xBF";
    std::vector<unsigned> Starts;
    for (int Count = 0; Count < 40; ++Count) {
      Starts.push_back(Text.size());
      Text += Words[Random() % std::size(Words)];
    }
    Starts.push_back(Text.size());
    Project.write(File, Text);
    for (int Count = 0; Count < 6; ++Count) {
      const size_t From = Random() % Starts.size();
      const size_t To =
          std::min<size_t>(From + Random() % 3, Starts.size() - 1);
      Result.Fixes.push_back(
          {.Change = {{File, Starts[From], Starts[To] - Starts[From],
                       "z" + Words[Random() % std::size(Words)].str()}},
           .Where = {File, 1, 1},
           .Message = "a \"finding\"",
           .Check = "repair-random"});
    }
  }
  return Result;
}

TEST(Outputs, EachGivesTheVeryBytesThatWereTested) {
  Sample Run;
  Run.Result = randomFindings(Run.Project);
  Run.Opts.Diff = Run.Project.path("out/fix.diff");
  Run.Opts.ExportFixes = Run.Project.path("out/fix.yaml");
  Run.Opts.ReportFile = Run.Project.path("out/report.json");
  EXPECT_THAT(Run.show(), Not(HasSubstr("tidies")));

  const SourceFiles Sources(Run.Project.path());
  const FileTexts Wanted = must(applyPatch(chosenPatch(Run.Result), Sources));
  ASSERT_EQ(Wanted.size(), 60U);
  for (const std::string &Path :
       {Run.Opts.Diff, Run.Opts.ExportFixes, Run.Opts.ReportFile}) {
    Report Read{.Fixes = must(readFixes(Path, Sources))};
    for (Fix &Found : Read.Fixes)
      Found.Check = "any";
    EXPECT_EQ(must(applyPatch(chosenPatch(Read), Sources)), Wanted) << Path;
  }
  Run.Project.check("cp -r src before");
  for (StringRef Command : {"git apply --whitespace=nowarn out/fix.diff",
                            "clang-apply-replacements-19 out"}) {
    Run.Project.check("cp before/* src && " + Command.str());
    for (const auto &[File, Text] : Wanted)
      ASSERT_EQ(Run.Project.read(File), Text) << Command.str() << ": " << File;
  }
}

TEST(Outputs, DiffAndYamlHoldTheBestCompleteFixOrNothing) {
  Sample Run;
  Run.Opts.Diff = Run.Project.path("fix.diff");
  Run.Opts.ExportFixes = Run.Project.path("fix.yaml");
  Run.show();
  for (StringRef File : {"fix.diff", "fix.yaml"})
    EXPECT_THAT(Run.Project.read(File),
                AllOf(HasSubstr(">="), Not(HasSubstr("total =="))));

  for (Fix &Found : Run.Result.Fixes)
    Found.Complete = false;
  EXPECT_THAT(Run.show(), HasSubstr("found no complete fix"));
  EXPECT_EQ(Run.Project.read("fix.diff"), "");
  EXPECT_THAT(Run.Project.read("fix.yaml"), HasSubstr("Diagnostics: []"));
}

TEST(Outputs, AnInsertionThatTwoFindingsShareIsMadeOnce) {
  Sample Run;
  const Edit Include{ShippingFile.str(), 0, 0, "#include <a>\n"};
  for (Fix &Found : Run.Result.Fixes) {
    Found.Check = "repair-check";
    Found.Change.insert(Found.Change.begin(), Include);
  }
  Run.Opts.ExportFixes = Run.Project.path("fix.yaml");
  Run.show();
  Run.Project.check("clang-apply-replacements-19 .");
  EXPECT_THAT(Run.Project.read(ShippingFile),
              AllOf(testing::StartsWith("#include <a>\nint"), HasSubstr(">="),
                    HasSubstr("total ==")));
}

TEST(Outputs, WarnsWhereApplyReplacementsWouldTidy) {
  constexpr StringRef Text = "void f() { if(x<1) CALL(a,,b); }\n";
  Sample Run;
  Run.Project.write("a.cpp", Text);
  Run.Result.Fixes[0].Change = {replacing("a.cpp", Text, "<", "<=")};
  Run.Opts.ExportFixes = Run.Project.path("fix.yaml");
  EXPECT_THAT(Run.show(),
              HasSubstr("also tidies the code around the fix in 'a.cpp'"));
  Run.Project.check("clang-apply-replacements-19 .");
  EXPECT_THAT(Run.Project.read("a.cpp"), HasSubstr("CALL(a,b)"));
}

TEST(Outputs, AnOutputOnStdoutHasItAlone) {
  Sample Run;
  Run.Opts.ReportFile = "-";
  testing::internal::CaptureStderr();
  const std::string Printed = Run.show();
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("found 2 fixes"));
  EXPECT_EQ(must(parseReport(Printed, "-")).Summary.Fixes.size(), 2U);
}

TEST(Outputs, AreCheckedWithoutBeingCreated) {
  Sample Run;
  const auto Before = Run.Project.snapshot();
  Run.Opts.Html = Run.Project.path("new/folder/page.html");
  EXPECT_EQ(errorOf(checkOutputs(Run.Opts)), "");
  Run.Opts.Sarif = Run.Opts.Html;
  EXPECT_THAT(errorOf(checkOutputs(Run.Opts)), HasSubstr("both write to"));
  Run.Opts.Sarif = Run.Project.path("src");
  EXPECT_THAT(errorOf(checkOutputs(Run.Opts)), HasSubstr("it is a folder"));
  Run.Opts.Sarif = "";
  Run.Opts.TimeTrace = Run.Project.path("src/shipping.cpp/x");
  EXPECT_THAT(errorOf(checkOutputs(Run.Opts)), HasSubstr("is not a folder"));
  EXPECT_EQ(Run.Project.snapshot(), Before);
}

TEST(Outputs, OneThatFailsDoesNotStopTheOthers) {
  Sample Run;
  Run.Opts.ReportFile = Run.Project.path("src");
  Run.Opts.Diff = Run.Project.path("fix.diff");
  EXPECT_THROW(Run.show(), std::runtime_error);
  EXPECT_THAT(Run.Project.read("fix.diff"), HasSubstr(">="));
}

} // namespace
} // namespace repair::test
