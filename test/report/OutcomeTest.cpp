// How a run ends. `merge` of one report ends as the run that wrote it.
#include "Sample.h"
#include "report/Json.h"
#include "report/Observation.h"

namespace repair::test {
namespace {

/// The best fix gets high confidence if it has all of the survivors' scores.
void writeShard(Sample &Run, double Share = 1, StringRef Name = "shard.json") {
  Run.Result.Counts.SurvivorScores = 1 / Share;
  if (!Run.Result.Fixes.empty()) {
    Run.Result.Fixes[0].Score = 1;
    Run.Result.Fixes[0].Basis = {{"prior", 0.5}};
  }
  Run.Project.write(
      Name, must(reportJson(Run.Result, SourceFiles(Run.Project.path()))));
}

bool isMended(const Sample &Run) {
  return StringRef(Run.Project.read(ShippingFile)).contains("total >= k");
}

TEST(Fix, AppliesOnlyWhatIsSureAndElsePrintsACommandThatDoes) {
  Sample Run;
  writeShard(Run, 0.0002);
  Run.Project.write(".clang-repair", "MinConfidence: low\n");
  for (StringRef Flags : {"", "--report='../my report.json'", "--report=-"}) {
    const ProcessResult Proc = Run.Project.shell(
        "clang-repair merge shard.json --fix 2>&1 " + Flags.str());
    EXPECT_EQ(Proc.Code, 1);
    EXPECT_FALSE(isMended(Run));
    EXPECT_THAT(Proc.Out, AllOf(HasSubstr("it has low confidence, not high"),
                                Not(HasSubstr("should"))));
    Run.Project.check(
        StringRef(Proc.Out).split("to apply the best fix: ").second);
    EXPECT_TRUE(isMended(Run));
    Run.Project.check("clang-repair apply --undo");
  }
  Run.Project.check("clang-repair merge shard.json --fix --min-confidence=low");
  EXPECT_TRUE(isMended(Run));
  Run.Project.check("clang-repair apply --undo");
  writeShard(Run);
  Run.Project.check("clang-repair merge shard.json --fix");
  EXPECT_TRUE(isMended(Run));
}

TEST(Fix, UndoesTheChangeOnlyIfToldToTakeAnything) {
  Sample Run;
  Run.Result.Fixes.resize(1);
  Run.Result.Fixes[0].UndoesChange = true;
  writeShard(Run);
  for (StringRef Flags : {"", "--min-confidence=medium"}) {
    Run.Project.shell("clang-repair merge shard.json --fix " + Flags.str());
    EXPECT_FALSE(isMended(Run));
  }
  Run.Project.check("clang-repair merge shard.json --fix --min-confidence=low");
  EXPECT_TRUE(isMended(Run));
}

TEST(Fix, LeavesUncommittedWorkAloneUnlessTold) {
  Sample Run;
  writeShard(Run);
  Run.Project.check("sed -i 's/>/>=/' src/*; git init -q; git add src; "
                    "git -c user.name=a -c user.email=a@b commit -qm a");
  Run.Project.write(ShippingFile, ShippingText);
  const ProcessResult Proc =
      Run.Project.shell("clang-repair merge shard.json --fix");
  EXPECT_EQ(Proc.Code, 1);
  EXPECT_THAT(Proc.Out, HasSubstr("takes back work that is not committed"));
  EXPECT_FALSE(isMended(Run));
  Run.Project.check("clang-repair merge shard.json --fix --min-confidence=low "
                    "&& clang-repair apply --undo");
  EXPECT_EQ(Run.Project.read(ShippingFile), ShippingText);

  // A fix that fixes new work takes none of it back.
  Run.Project.check("sed -i 's/> k/< k/' src/*; "
                    "git -c user.name=a -c user.email=a@b commit -qam b");
  Run.Project.write(ShippingFile, ShippingText);
  Run.Project.check("clang-repair merge shard.json --fix");
  EXPECT_TRUE(isMended(Run));
}

TEST(Undo, TakesBackEachFixInTurnAndNeverALaterEdit) {
  Sample Run;
  const std::string Odd = "a\xE9\r\nb\r\nc";
  Run.Project.write("z.c", Odd);
  llvm::append_values(Run.Result.Fixes[0].Change, Edit{"z.c", 0, 4, ""},
                      Edit{"z.c", 4, 1, ""}, Edit{"z.c", 8, 0, "dd"});
  writeShard(Run);
  EXPECT_THAT(Run.Project.shell("clang-repair apply --undo").Err,
              HasSubstr("there is no fix to undo"));
  Run.Project.check("clang-repair apply shard.json --work-dir=../work");
  const std::string Applied = Run.Project.read("z.c");
  Run.Result.Fixes = {{.Change = {{"z.c", 0, 0, "e"}}, .Where = {"z.c", 1}}};
  writeShard(Run);
  Run.Project.check("clang-repair apply shard.json; echo mine >>z.c");

  const auto Before = Run.Project.snapshot();
  const ProcessResult Refused = Run.Project.shell("clang-repair apply --undo");
  EXPECT_EQ(Refused.Code, 2);
  EXPECT_THAT(Refused.Err, HasSubstr("z.c' has changed since the fix"));
  EXPECT_EQ(Run.Project.snapshot(), Before);

  Run.Project.write("z.c", "e" + Applied);
  EXPECT_EQ(Run.Project.check("cd src && clang-repair apply --undo"),
            "undid the last fix in z.c\n");
  EXPECT_EQ(Run.Project.read("z.c"), Applied);
  Run.Project.check("clang-repair apply --undo");
  EXPECT_EQ(Run.Project.read("z.c"), Odd);
  EXPECT_EQ(Run.Project.read(ShippingFile), ShippingText);
  EXPECT_EQ(Run.Project.shell("clang-repair apply --undo").Code, 2);
}

TEST(Observation, IsWordedFromTheEdit) {
  const Sample Run;
  const SourceFiles Sources(Run.Project.path());
  auto Replacing = [](StringRef Old, StringRef New) {
    return replacing(ShippingFile, ShippingText, Old, New);
  };
  const std::pair<Patch, StringRef> Wordings[] = {
      {{Replacing(">", ">=")}, "with '>=' here"},
      {{Replacing("    return 0;\n", "")}, "without 'return 0;' here"},
      {{Replacing("{\n    return 0;\n  }", "")}, "without the 3 lines here"},
      {{{ShippingFile.str(), 0, 0, "static "}}, "with 'static' added here"},
      {{Replacing("total >", "!(total <"), Replacing("From", "From)")},
       "with '!(total < kFreeFrom)' here"},
      {{Replacing(">", "<"), Replacing("0", "1")}, "with these 2 edits"}};
  for (const auto &[Change, Condition] : Wordings) {
    Fix Found = Run.Result.Fixes[1];
    Found.Change = Change;
    wordAsObserved(Found, Sources);
    EXPECT_EQ(Found.Message, Condition.str() + ", the tests pass");
  }

  Fix Found = Run.Result.Fixes[1];
  Found.Complete = false;
  Found.Change = Wordings[5].first;
  Found.Notes = {
      "src/shipping.cpp:3: '0' should be '1'; on its own this mends t"};
  wordAsObserved(Found, Sources);
  EXPECT_EQ(Found.Message, "with these 2 edits, 1 more test passes");
  EXPECT_EQ(Found.Notes[0],
            "src/shipping.cpp:3: with '1' here; on its own this mends t");
}

TEST(Outcome, AFlakyTestNeverEndsInSuccess) {
  Sample Run;
  Run.Result.Flaky = {"Clock.Ticks"};
  writeShard(Run);
  ProcessResult Proc = Run.Project.shell("clang-repair merge shard.json --fix");
  EXPECT_EQ(Proc.Code, 3);
  EXPECT_TRUE(isMended(Run));
  EXPECT_THAT(Proc.Err, HasSubstr("flaky, and not fixed: Clock.Ticks"));

  Run.Result = {.Result = Status::Passing, .TotalTests = 2, .Shards = 2};
  writeShard(Run, 1, "1.json");
  Run.Result.Flaky = {"Clock.Ticks"};
  Run.Result.Shard = 2;
  writeShard(Run, 1, "2.json");
  Proc = Run.Project.shell("clang-repair merge [12].json --report=all.json");
  EXPECT_EQ(Proc.Code, 3);
  EXPECT_THAT(Proc.Out, AllOf(HasSubstr("1 of 2 tests is flaky"),
                              Not(HasSubstr("nothing to repair"))));
  const Report All = must(readReport(Run.Project.path("all.json"))).Summary;
  EXPECT_EQ(All.Result, Status::Unfixed);
  EXPECT_EQ(All.Diagnosed.value().Why, Cause::Flaky);
}

TEST(Outcome, ARefusalIsShownBesideFixesOrAsTheError) {
  Sample Run;
  Run.Result.Diagnosed = {Cause::Environment, "net needs --allow-network"};
  writeShard(Run);
  const ProcessResult Proc = Run.Project.shell(
      "clang-repair merge shard.json --fix --html=a.html --sarif=a.sarif");
  EXPECT_EQ(Proc.Code, 3);
  EXPECT_FALSE(isMended(Run));
  for (const std::string &Text :
       {Proc.Out, Run.Project.read("a.html"), Run.Project.read("a.sarif")})
    EXPECT_THAT(Text, HasSubstr("net needs --allow-network"));

  Run.Result.Result = Status::Error;
  Run.Result.Fixes.clear();
  Run.Opts.ReportFile = Run.Project.path("report.json");
  EXPECT_EQ(errorOf(writeOutputs(Run.Result, SourceFiles(Run.Project.path()),
                                 Run.Opts, llvm::nulls())),
            "net needs --allow-network");
  EXPECT_THAT(Run.Project.read("report.json"),
              AllOf(HasSubstr("\"status\": \"error\""),
                    HasSubstr("\"cause\": \"environment\"")));
}

TEST(Outcome, AnErrorIsReportedAndCountsAsALostShard) {
  Sample Run;
  Run.Result.Shards = 2;
  writeShard(Run);
  Run.Project.write("bad.c", "int main(void) { oops }\n");
  for (const auto &[Arguments, Text] :
       {std::pair("bad.c --test-cmd=false --", "does not build"),
        {"-p absent", "does not exist"}}) {
    EXPECT_EQ(Run.Project
                  .shell(format("clang-repair --shard=2/2 --report=2.json {0}",
                                Arguments))
                  .Code,
              2);
    const StoredReport Stored = must(readReport(Run.Project.path("2.json")));
    EXPECT_EQ(Stored.Summary.Result, Status::Error);
    EXPECT_EQ(Stored.Summary.Diagnosed.value_or(Diagnosis()).Why ==
                  Cause::Build,
              StringRef(Arguments).starts_with("bad.c"));
    for (StringRef Command : {"merge shard.json 2.json", "merge 2.json"})
      EXPECT_THAT(Run.Project.shell("clang-repair " + Command.str()).Err,
                  AllOf(HasSubstr("with --shard=2/2"), HasSubstr(Text)));
    EXPECT_THAT(Run.Project.shell("clang-repair apply 2.json").Err,
                AllOf(HasSubstr("ended in an error"), HasSubstr(Text)));
    Run.Project.check("clang-repair suggest --to=rdjson 2.json");
  }
}

TEST(Overwrite, TheUsersFilesAreRefusedByNameAndEarlierOutputsAreNot) {
  Sample Run;
  writeShard(Run);
  for (StringRef File : {"include/vector", "CMakeLists.txt", "test/run.sh",
                         "test/data.json", "package.json", "../io/1.ans"})
    Run.Project.write(File, "mine\n");
  Run.Project.check("git init -q; git add package.json; touch src/empty.h; "
                    "ln -s src/shipping.cpp soft.diff; ln -s src folder; "
                    "ln include/vector ../hard.json");
  const auto Before = Run.Project.snapshot();
  for (const auto &[Arguments, Named] :
       {std::pair("--diff=soft.diff", "src/shipping.cpp"),
        {"--html=folder/empty.h --report=new.json", "src/empty.h"},
        {"--time-trace=include/vector", "include/vector"},
        {"--sarif=../hard.json", "hard.json"},
        {"--export-fixes=test/run.sh", "test/run.sh"},
        {"--cases=../io --diff=../io/1.ans", "io/1.ans"},
        {"localize --report=test/data.json", "test/data.json"},
        {"lint --report=package.json", "package.json"},
        {"validate shard.json --report=CMakeLists.txt", "CMakeLists.txt"},
        {"merge shard.json --report=./shard.json", "shard.json"}}) {
    const ProcessResult Proc =
        Run.Project.shell(format("clang-repair {0}", Arguments));
    EXPECT_EQ(Proc.Code, 2);
    EXPECT_THAT(Proc.Err,
                AllOf(HasSubstr("would overwrite"), HasSubstr(Named)));
  }
  EXPECT_EQ(Run.Project.snapshot(), Before);

  Run.Project.check(
      "echo old >old.json; for round in 1 2; do clang-repair merge shard.json "
      "--exit-zero --report=o/1 --diff=o/2 --html=o/3 --sarif=o/4 "
      "--export-fixes=o/5 || exit; git add o; done; "
      "clang-repair merge shard.json --exit-zero --report=old.json");
}

} // namespace
} // namespace repair::test
