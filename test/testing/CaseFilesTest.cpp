#include "testing/discovery/CaseFiles.h"
#include "harness/Folder.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

/// "INPUT>OUTPUT" for each case among the files, and "-FILE" for the others.
std::string pairingOf(StringRef Files) {
  const Folder Cases;
  for (StringRef File : llvm::split(Files, ' '))
    Cases.write(File, "");
  Expected<suite::CaseFiles> Found = suite::findCaseFiles(Cases.path());
  if (!Found)
    return toString(Found.takeError());
  std::vector<std::string> Words;
  for (const suite::CasePair &Pair : Found->Pairs)
    Words.push_back(Pair.Input + ">" + Pair.Output);
  for (const std::string &File : Found->LeftOut)
    Words.push_back("-" + File);
  return llvm::join(Words, " ");
}

TEST(CaseFiles, ArePairedAsJudgesAndCoursesNameThem) {
  for (StringRef Layout :
       {"2.in>2.ans 10.in>10.ans",
        "a.in>a.out in.in>in.out",
        "01>01.a 02>02.a",
        "T1.IN>T1.OUT",
        "1.txt>1.out",
        "x.dat>x.ans",
        "1.in.txt>1.out.txt",
        "input1.txt>output1.txt input2.txt>output2.txt",
        "in7>ans7",
        "I.1>O.1",
        "input/input00.txt>output/output00.txt",
        "in/1.in>out/1.out",
        "inputs/input.txt>expected_outputs/input.txt inputs/x.txt>"
        "expected_outputs/x.txt",
        "t1/input.txt>t1/expected_output.txt "
        "t2/input.txt>t2/expected_output.txt",
        "sum.in.1a>sum.out.1a sum.in.1b>sum.out.1b",
        "test1_in.txt>test1_out.txt",
        "input-neg1>output-neg1 input-pos1>output-pos1",
        "input1.in>output1.out",
        "input_a.txt>output_a.txt input_i.txt>output_i.txt",
        "testInput1.txt>testOutput1.txt",
        "long_output.in>long_output.expected",
        "input_no_output.txt>output_no_output.txt",
        "1.in>1.out data/sample/1.in>data/sample/1.ans"})
    EXPECT_EQ(pairingOf(llvm::join(llvm::split(Layout, '>'), " ")), Layout);
}

TEST(CaseFiles, NoneIsDroppedWithoutAWord) {
  EXPECT_EQ(
      pairingOf("1.in 1.ans 1.out 1.args .hidden input.c more/2.in a.out"),
      "1.in>1.ans -1.args -1.out -a.out -input.c -more/2.in");
  EXPECT_EQ(pairingOf("input1.txt output1.txt input2.txt"),
            "input1.txt>output1.txt -input2.txt");
  EXPECT_THAT(pairingOf("x/1.in x/1.out x/2.in"),
              testing::HasSubstr("x/2.in' has no '2.out'"));
  EXPECT_THAT(pairingOf("1.in 1.ans 2.ans"),
              testing::HasSubstr("2.ans' has no '2.in'"));
}

TEST(CaseFiles, LinksAreFollowedButNotInCircles) {
  const Folder Top;
  Top.check("mkdir cases more; touch more/1.in more/1.out; "
            "ln -s ../more cases/more; ln -s ../cases more/back");
  const auto Pairs = must(suite::findCaseFiles(Top.path("cases"))).Pairs;
  ASSERT_EQ(Pairs.size(), 1U);
  EXPECT_EQ(Pairs[0].Name, "more/1");
}

} // namespace
} // namespace repair::test
