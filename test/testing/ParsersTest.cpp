#include "testing/frameworks/Xml.h"
#include "testing/run/Outcomes.h"
#include "testing/run/SteadyOutput.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::suite {
namespace {

using ::testing::ElementsAre;

TEST(SteadyOutput, IsTheSameWhateverTheClockAndTheAddresses) {
  std::mt19937 Random(1);
  for (int Round = 0; Round < 200; ++Round)
    EXPECT_EQ(steadyOutput(format(
                  "Randomness seeded to: {0}\n=={1}==ERROR at 0x7ffd{2:x-8}\n"
                  "got 41, 8-byte object <{3:X-2}-00 7F-00>\n"
                  "[  FAILED  ] A.B ({1} ms)\ntook {3}.{1}s",
                  Random(), Random() % 999, Random(), Random() % 256)),
              "Randomness \n=ERROR at \ngot 41, \n[  FAILED  ] A.B ()\ntook ");
}

TEST(SteadyOutput, KeepsWhatTheTestExpects) {
  for (const StringRef Text :
       {"expected \"5 seconds\", got 5 sheep", "x86s 0xFF00 == 12", "\"", ""})
    EXPECT_EQ(steadyOutput(Text), Text);
}

TEST(SteadyOutput, IsTheTextOfAnXmlReport) {
  EXPECT_EQ(steadyOutput(R"(<TestCase name="a" filename="/src/a.cpp">
  <Expression success="false"><Original>
    s == &quot;&lt;b>&quot;
  </Original></Expression>
  <OverallResult success="false" durationInSeconds="0.000303"/>
</TestCase>
1 < 2)"),
            "s == \"<b>\"\n\n1 < 2");
}

TEST(Xml, EndsAnElementAtItsTag) {
  EXPECT_EQ(xmlUpToEnd("<a x='1'><b></b></a><totals/>"),
            "<a x='1'><b></b></a>");
  EXPECT_EQ(xmlUpToEnd("<a><b></b>cut"), "<a><b></b>cut");
}

TEST(Xml, ReadsAttributesAndText) {
  const StringRef Text = R"(<a><!-- <b x="0"> --><![CDATA[<b x="1">]]>
    <bb x="2"/> 1 < 2 <b y='"' x = "a > b &amp;&#x41;&#233; &c">3 &lt; 4</b><b/>)";
  const auto Found = xmlSplit(Text, "b");
  ASSERT_EQ(Found.size(), 2U);
  EXPECT_EQ(xmlAttribute(Found[0], "x"), "a > b &A\xC3\xA9 &c");
  EXPECT_EQ(xmlAttribute(Found[0], "y"), "\"");
  EXPECT_EQ(xmlAttribute(Found[1], "x"), "");
  EXPECT_EQ(xmlText("<b>3 &lt; 4</b>"), "3 < 4");
  EXPECT_EQ(xmlText("<b/>text"), "");
}

TEST(Xml, AnyEscapedValueComesBack) {
  std::mt19937 Random(1);
  const StringRef Alphabet = "ab <>&\"';#=/";
  for (int Round = 0; Round < 500; ++Round) {
    std::string Value, Escaped;
    while (Random() % 12) {
      const char C = Alphabet[Random() % Alphabet.size()];
      Value += C;
      Escaped += StringRef("<&\"").contains(C) ? format("&#{0};", int{C})
                                               : std::string(1, C);
    }
    const std::string Text = "<t a=\"" + Escaped + "\" b=\"" + Escaped + "\"/>";
    EXPECT_EQ(xmlAttribute(xmlFind(Text, "t"), "b"), Value);
  }
}

TEST(CMakeRegex, FollowsCMakesDialect) {
  const std::tuple<StringRef, StringRef, bool> Table[] = {
      {"^b", "a\nb", false},   {"a.b", "a\nb", true},
      {"a$", "a\nb", false},   {"a{2}", "aa", false},
      {"a{2}", "a{2}", true},  {"\\d", "1", false},
      {"\\d", "d", true},      {"\\[  OK \\]", "[  OK ]", true},
      {"x(a|)y", "xy", true},  {"[^a-z]Error", " Error", true},
      {"[]x]+!", "]x!", true}, {"[[:]", ":", true},
      {"[\\]", "\\", true},    {"(", "(", false},
      {"b", {"a\0b", 3}, true}};
  for (const auto &[Pattern, Text, Found] : Table)
    EXPECT_EQ(CMakeRegex(Pattern).foundIn(Text), Found) << Pattern.str();
}

Outcome outcomeOfRun(const PassCriteria &Criteria, std::string Out,
                     int Code = 0) {
  return judgeWhole(Criteria, {.Code = Code, .Out = std::move(Out)}).Result;
}

TEST(Judge, ComparesOutputButForTrailingSpace) {
  const PassCriteria Criteria{
      .Stdout = withoutTrailingSpace("1 2 \r\n\r\n3\r\n\r\n")};
  EXPECT_EQ(outcomeOfRun(Criteria, "1 2\n\n3"), Outcome::Passed);
  EXPECT_EQ(outcomeOfRun(Criteria, "1 2\n\n3\n", 7), Outcome::Passed);
  for (const char *Wrong :
       {"1 2\n3", " 1 2\n\n3", "1  2\n\n3", "", "1 2\n\n33"})
    EXPECT_EQ(outcomeOfRun(Criteria, Wrong), Outcome::Failed) << Wrong;
  EXPECT_EQ(judgeWhole(Criteria, {.End = Ending::Signalled, .Out = "1 2\n\n3"})
                .Result,
            Outcome::Crashed);
}

TEST(Judge, ReadsTheTestAnythingProtocol) {
  const PassCriteria Criteria{.Tap = true};
  EXPECT_EQ(outcomeOfRun(Criteria, "1..2\nok 1\nnot ok 2 # TODO\n"),
            Outcome::Passed);
  EXPECT_EQ(outcomeOfRun(Criteria, "1..2\nok 1\n"), Outcome::Failed);
  EXPECT_EQ(outcomeOfRun(Criteria, "not ok 1\n"), Outcome::Failed);
  EXPECT_EQ(outcomeOfRun(Criteria, "ok 1\nBail out!\n"), Outcome::Failed);
  EXPECT_EQ(outcomeOfRun(Criteria, "1..1\nok 1\n", 1), Outcome::Failed);
  EXPECT_EQ(outcomeOfRun(Criteria, "1..1\nok 1 # SKIP\n"), Outcome::NotRun);
}

TEST(Judge, HoldsATestOnlyToWordsThatAPassMustPrint) {
  EXPECT_EQ(closingWords("a\nAll 12 checks passed\n\n", true), "pass");
  EXPECT_EQ(closingWords("Pass 410, Fail 1\n", false), "pass");
  EXPECT_EQ(closingWords("3 tests failed\n", false), "");
  EXPECT_EQ(closingWords("FAIL: passes_through\n", false), "");
  EXPECT_EQ(closingWords("FAIL t.c:12: password is empty\n", false), "");
  EXPECT_EQ(closingWords("took 3 ms\n", true), "");
  EXPECT_EQ(closingWords("", true), "");
}

TEST(Judge, TakesClosingWordsOnlyFromWhereItLooksForThem) {
  const std::string Dots(1000, '.');
  EXPECT_EQ(closingWords("ok " + Dots, true), "");
  EXPECT_EQ(closingWords(Dots + " ok", true), "ok");
  EXPECT_EQ(closingWords("Pass 410, Fail 1 " + Dots, false), "");
  EXPECT_EQ(closingWords(Dots + " Pass 410, Fail 1", false), "pass");
}

// As Catch2 3 prints them. Debian 12 packages only version 2.
constexpr StringRef Catch3List = R"(<?xml version="1.0" encoding="UTF-8"?>
<MatchingTests>
  <TestCase>
    <Name>a, b [x] &lt;z></Name>
    <ClassName/>
    <Tags/>
    <SourceInfo>
      <File>t.cpp</File>
      <Line>2</Line>
    </SourceInfo>
  </TestCase>
</MatchingTests>)";
constexpr StringRef Catch3Run = R"(<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="t" rng-seed="1" xml-format-version="3">
  <TestCase name="a, b [x] &lt;z>" filename="t.cpp" line="2">
    <OverallResult success="true" skips="0" durationInSeconds="2.6e-05"/>
  </TestCase>
  <TestCase name="skips" filename="t.cpp" line="3">
    <Skip filename="t.cpp" line="3"/>
    <OverallResult success="true" skips="1" durationInSeconds="0.005541"/>
  </TestCase>
  <OverallResults successes="1" failures="0" expectedFailures="0" skips="1"/>
  <OverallResultsCases successes="1" failures="0" expectedFailures="0" skips="1"/>
</Catch2TestRun>)";

TEST(Catch3, ReadsItsListAndItsReport) {
  const TestFramework &Catch = catchFramework(3);
  const auto Listed = Catch.readList({.Out = Catch3List.str()}, {}, "");
  ASSERT_TRUE(Listed && Listed->size() == 1);
  EXPECT_EQ(Listed->front().Line, 2U);
  EXPECT_THAT(Catch.filter({{Listed->front().Id, "~b"}}),
              ElementsAre("a\\, b \\[x\\] <z>,\\~b"));

  const ProcessResult Proc{.Out = Catch3Run.str()};
  const FrameworkReport Parsed = Catch.read(Proc);
  ASSERT_EQ(Parsed.Reports.size(), 2U);
  EXPECT_EQ(Parsed.Reports[0].Id, Listed->front().Id);
  EXPECT_EQ(Parsed.Reports[0].Result, Outcome::Passed);
  EXPECT_EQ(Parsed.Reports[1].Result, Outcome::NotRun);
}

TEST(Frameworks, AReportThatIsCutOffIsNoPass) {
  const std::pair<const TestFramework *, StringRef> Runs[] = {
      {&catchFramework(3), Catch3Run},
      {&googleTest(), "[==========] Running\n[ RUN      ] a.b\n"
                      "[       OK ] a.b (0 ms)\n[==========] "},
      {&doctestFramework(),
       "<doctest><TestCase name=\"a\"><OverallResultsAsserts failures=\"0\"/>"
       "</TestCase></doctest>"},
      {&boostTest(), "Entering test case \"a\"\nLeaving test case \"a\"\n"
                     "Leaving test module \""}};
  for (const auto &[Framework, Text] : Runs) {
    const ProcessResult Full{.Out = Text.str()};
    TestEntry Entry{.Framework = Framework};
    Entry.Cases = {{.Id = Framework->read(Full).Reports.at(0).Id}};
    Entry.CaseById[Entry.Cases[0].Id] = 0;
    for (size_t Size = 0; Size <= Text.size(); ++Size)
      EXPECT_EQ(
          judgeCases(Entry, {0}, {.Out = Text.substr(0, Size).str()}).passed(),
          Size == Text.size())
          << Text.substr(0, Size).str();
  }
}

} // namespace
} // namespace repair::suite
