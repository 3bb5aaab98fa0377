#include "report/PatchFile.h"
#include "Sample.h"
#include "support/Diff.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::test {
namespace {

const Patch &relationalFix() {
  static const Patch Change{replacing(ShippingFile, ShippingText, ">", ">=")};
  return Change;
}

Expected<std::vector<Fix>> fixesIn(const Sample &Run, StringRef Text) {
  Run.Project.write("input", Text);
  return readFixes(Run.Project.path("input"), SourceFiles(Run.Project.path()));
}

std::string yamlFor(StringRef Path, size_t Offset = 38) {
  return format("MainSourceFile: ''\nReplacements:\n- FilePath: '{0}'\n"
                "  Offset: {1}\n  Length: 1\n  ReplacementText: '>='\n",
                Path, Offset);
}

TEST(PatchFile, ADiffAppliesWhateverSavedItAndKeepsTheSourcesLineEnds) {
  const Sample Run;
  auto Ended = [](StringRef Text, StringRef End) {
    return llvm::join(llvm::split(Text, '\n'), End);
  };
  const std::pair<StringRef, StringRef> Changes[] = {
      {"a\n\né\nc\n", "a\n\né\nx\ny\n"},
      {"a\nb\n", "a\nnew\nb\n"},
      {"a\nb", "a\nc"},
      {"a\nb", "a\nb\nc\n"}};
  for (const auto &[Old, New] : Changes)
    for (StringRef InSource : {"\n", "\r\n"})
      for (StringRef InDiff : {"\n", "\r\n"})
        for (const unsigned Context : {0, 3})
          for (StringRef Save : {"cat", "printf '\\357\\273\\277'; cat",
                                 "iconv -f UTF-8 -t UTF-16"}) {
            Run.Project.write("a.c", Ended(Old, InSource));
            Run.Project.write(
                "diff", Ended(unifiedDiff("a.c", Old, New, Context), InDiff));
            const auto Fixes =
                must(fixesIn(Run, Run.Project.check(Save.str() + " <diff")));
            ASSERT_EQ(applyEdits(Ended(Old, InSource), Fixes.at(0).Change),
                      Ended(New, InSource))
                << Run.Project.read("diff");
          }
}

TEST(PatchFile, ADiffThatDoesNotApplyGivesTheCauseAlone) {
  const Sample Run;
  EXPECT_EQ(errorOf(patchFromDiff(unifiedDiff(ShippingFile, "a\n", "b\n"),
                                  SourceFiles(Run.Project.path()))),
            "'src/shipping.cpp' does not have the text that the hunk at line 1 "
            "expects");
  EXPECT_THAT(errorOf(fixesIn(Run, "\xFF\xFE-")),
              HasSubstr("not valid UTF-16"));
}

TEST(PatchFile, ReadsTheDiffsOfCommonTools) {
  const Sample Run;
  Run.Project.check(
      "git init -q; git add .; mkdir -p old/src new/src; "
      "cp src/* old/src; sed 's/>/>=/' src/* > new/src/shipping.cpp");
  for (StringRef Command :
       {"diff -ru old new",
        "diff -U0 src/shipping.cpp - < new/src/shipping.cpp",
        "cp new/src/* src; git diff; cp old/src/* src",
        "cp new/src/* src; git diff --no-prefix; cp old/src/* src",
        "diff -ru old new | sed 's/@@ -1,5 +1,5/@@ -40,5 +40,5/'"}) {
    const std::vector<Fix> Fixes =
        must(fixesIn(Run, Run.Project.shell(Command).Out));
    ASSERT_EQ(Fixes.size(), 1U) << Command.str();
    EXPECT_EQ(Fixes[0].Change, relationalFix()) << Command.str();
    EXPECT_EQ(Fixes[0].Where, (Location{ShippingFile.str(), 2, 13}));
  }
}

TEST(PatchFile, FindsFilesThatAnotherMachineNamed) {
  const Sample Run;
  EXPECT_EQ(must(fixesIn(Run, yamlFor("/no/such/runner/src/shipping.cpp")))
                .at(0)
                .Change,
            relationalFix());
}

TEST(PatchFile, NeverLeavesTheRoot) {
  const Sample Run;
  const Folder Other;
  Other.write("secret.c", ShippingText);
  Run.Project.write(".git/config", ShippingText);
  Run.Project.check(format("ln -s '{0}' link", Other.path()));
  for (const std::string &Path :
       {Other.path("secret.c"), "../../.." + Other.path("secret.c"),
        std::string("link/secret.c"), std::string(".git/config")}) {
    const auto Refusal =
        testing::ContainsRegex("outside the project|no source file");
    EXPECT_THAT(errorOf(fixesIn(Run, yamlFor(Path))), Refusal) << Path;
    EXPECT_THAT(
        errorOf(fixesIn(Run,
                        format("--- {0}\n+++ {0}\n@@ -0,0 +1 @@\n+x\n", Path))),
        Refusal)
        << Path;
  }
}

TEST(PatchFile, SaysWhyAFileCannotBeUsed) {
  const Sample Run;
  const std::pair<std::string, std::string> Cases[] = {
      {"hello\n", "not a unified diff, fixes YAML or a report"},
      {"Diagnostics:\n- DiagnosticName: x\n", "missing required key"},
      {"Diagnostics: " + std::string(500, '['), "nests too deep"},
      {yamlFor(ShippingFile, 5000), "reaches past the end"},
      {"--- /dev/null\n+++ b/new.c\n@@ -0,0 +1 @@\n+x\n",
       "it creates 'b/new.c'"},
      {"--- a/src/shipping.cpp\n+++ b/src/shipping.cpp\n@@ -2 +2 @@\n-x\n+y\n",
       "does not have the text that the hunk at line 2 expects"}};
  for (const auto &[Text, ErrorText] : Cases)
    EXPECT_THAT(errorOf(fixesIn(Run, Text)), HasSubstr(ErrorText));
  EXPECT_THAT(must(fixesIn(Run, "")), testing::IsEmpty());
}

TEST(PatchFile, MatchesAReportByContextOnceTheFileHasChanged) {
  Sample Run;
  Run.Opts.ReportFile = Run.Project.path("report.json");
  Run.show();
  Run.Project.check("sed -i -e '1i // new' -e '$s/.*/} \\/\\/ end/' src/*");
  const PatchFile Read =
      must(readPatchFile(Run.Opts.ReportFile, SourceFiles(Run.Project.path())));
  ASSERT_EQ(Read.Fixes.size(), 1U);
  EXPECT_EQ(Read.Fixes[0].Change.at(0).Offset, relationalFix()[0].Offset + 7);
  EXPECT_THAT(Read.Fixes[0].Notes.at(0),
              HasSubstr("another version of the file"));
  ASSERT_EQ(Read.Stale.size(), 1U);
  EXPECT_EQ(Read.Stale[0].Found.Message,
            "with 2 lines added here, the tests pass");
}

} // namespace
} // namespace repair::test
