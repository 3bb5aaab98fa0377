#include "config/Parse.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(ConfigFile, FlagsWinAndPathsAreFromTheFile) {
  Folder Project;
  Project.write(".clang-repair",
                "MaxFixes: 5\nSeed: 9\nCases: tests\n"
                "TestCmd: [a, b]\nExtraArgs: -DX\n"
                "Patterns:\n  - FP1\n  - FP2*\nExitZero: yes\n");
  Project.write("src/a.c", "");
  const Options Opts = parse(
      Project,
      {"--max-fixes=1", "--test-cmd=c", "--patterns=-FP2.3", "--exit-zero=0"},
      "src");
  EXPECT_EQ(Opts.MaxFixes, 1U);
  EXPECT_EQ(Opts.Seed, 9U);
  EXPECT_EQ(Opts.Cases, Project.path("tests"));
  EXPECT_THAT(Opts.TestCmds, ElementsAre("c"));
  EXPECT_THAT(Opts.ExtraArgs, ElementsAre("-DX"));
  EXPECT_EQ(Opts.Patterns, "FP1,FP2*,-FP2.3");
  EXPECT_FALSE(Opts.ExitZero);
}

TEST(ConfigFile, IsFoundAboveTheSources) {
  Folder Project;
  Project.write(".clang-repair", "Seed: 2");
  Project.write("p/.clang-repair", "Seed: 3");
  Project.write("p/sub/.clang-repair", "Seed: 4");
  Project.write("p/src/a.c", "");
  Project.write("cmake/CMakeCache.txt",
                "#\nCMAKE_HOME_DIRECTORY:INTERNAL=" + Project.path("p") + "\n");
  Project.write("bear/compile_commands.json",
                R"([{"file": "../p/src/a.c", "directory": ")" +
                    Project.path("bear") + "\"}]");
  EXPECT_EQ(parse(Project, {}).Seed, 2U);
  EXPECT_EQ(parse(Project, {"p/src/a.c"}).Seed, 3U);
  EXPECT_EQ(parse(Project, {"-p", "cmake"}).Seed, 3U);
  EXPECT_EQ(parse(Project, {"-p", "bear"}).Seed, 3U);
  EXPECT_EQ(parse(Project, {}, "cmake").Seed, 3U);
  EXPECT_EQ(parse(Project, {"-p", "../../cmake"}, "p/sub").Seed, 4U);
  EXPECT_EQ(parse(Project, {"--config-file=p/sub/.clang-repair"}).Seed, 4U);
  EXPECT_EQ(parse(Project, {"--config-file=/dev/null"}).Seed, 1U);
}

TEST(ConfigFile, ReadsWhatEditorsSave) {
  Folder Project;
  const std::string Utf16("\xff\xfeS\0e\0e\0d\0:\0 \0"
                          "7\0",
                          16);
  for (const std::string &Text : std::vector<std::string>{
           "\xef\xbb\xbfSeed: 7", "---\r\nSeed: 7 # lucky\r\nTests:\r\n...\r\n",
           "{\"Seed\": \"7\"}", "Tests: a\rSeed: 7\r", Utf16}) {
    Project.write(".clang-repair", Text);
    EXPECT_EQ(parse(Project, {}).Seed, 7U) << Text;
  }
  Project.write(".clang-repair", "# nothing yet\n");
  EXPECT_EQ(parse(Project, {}).Seed, 1U);
}

TEST(ConfigFile, NamesTheLineAndTheMistake) {
  Folder Project;
  const std::pair<const char *, const char *> Mistakes[] = {
      {"Seed: 1\nMaxFix: 2",
       ":2: unknown key 'MaxFix'; did you mean 'MaxFixes'?"},
      {"max-fixes: 2", "did you mean 'MaxFixes'?"},
      {"Seed: 1\nSeed: 2", ":2: 'Seed' is given twice"},
      {"Seed: many", ":1: 'Seed' takes a whole number"},
      {"Tests: [a, b]", "'Tests' takes one value"},
      {"TestCmd:\n  - echo a: b", "quote it"},
      {"Fix: true", "pass --fix"},
      {"Patterns: *", "quote a value that starts with '*'"},
      {"Seed:1", "expected lines of 'Key: value'"},
  };
  for (auto [Text, Message] : Mistakes) {
    Project.write(".clang-repair", Text);
    EXPECT_THAT(refusal(Project, {}), HasSubstr(Message));
  }
  EXPECT_THAT(refusal(Project, {"--config-file=none"}),
              HasSubstr("cannot read"));
}

TEST(ConfigFile, ADumpReadsBackTheSame) {
  Folder Project;
  const char *Pieces[] = {"a", " ", ": ",   "#", "'", "\"", "\\", "\n",
                          "*", "~", "null", "-", "[", "é",  "\t"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 200; ++Round) {
    std::string Text;
    while (StringRef(Text).trim().empty() || Random() % 3)
      Text += Pieces[Random() % std::size(Pieces)];
    const std::string Dump = answer(
        Project, {"--dump-config", "--test-cmd=" + Text, "--since=" + Text,
                  "--test-timeout=0.25", "--patterns=-a"});
    Project.write("dump", Dump);
    const Options Read = parse(Project, {"--config-file=dump"});
    ASSERT_THAT(Read.TestCmds, ElementsAre(Text));
    ASSERT_EQ(Read.Since, Text);
    ASSERT_EQ(answer(Project, {"--dump-config", "--config-file=dump"}), Dump);
  }
}

} // namespace
} // namespace repair::test
