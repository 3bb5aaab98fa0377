// Each kind of edit also gets through the schemata, the audit and `--fix`.
#include "harness/Folder.h"
#include "patterns/Samples.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

std::vector<Sample> samplesToRepair() {
  std::vector<Sample> Programs;
  for (const Sample &Snippet : allSamples())
    if (Snippet.Verb == "repairs")
      Programs.push_back(Snippet.asProgram());
  return Programs;
}

class WholeRun : public testing::TestWithParam<Sample> {};

TEST_P(WholeRun, RepairsTheSample) {
  const Sample &Bug = GetParam();
  const std::string File = Bug.fileName(), Flags = llvm::join(Bug.Flags, " ");
  const Folder Project;
  Project.write(File, Bug.fixed());
  Project.check(format(R"sh(
    {0} {1} -w {2} -o ../fixed && mkdir cases
    for a in -2 0 1 2 3 7; do printf -- "$a %s\n" -3 -1 0 1 2 5 9; done >cases/all.in
    ../fixed <cases/all.in >cases/all.out)sh",
                       Bug.IsCxx ? "c++" : "cc", Flags, File));
  Project.write("../fixed.txt", Bug.fixed());
  Project.write(File, Bug.broken());
  Project.check(
      format("clang-repair {0} --cases=cases --fix --min-confidence=low -j1 "
             "--search=patterns --max-fixes=1 --patterns={1} -- {2}",
             File, Bug.Pattern, Flags));
  const auto Tokens = [&](StringRef Path) {
    return Project.check(format("tr -d '[:space:]' <{0}", Path));
  };
  EXPECT_EQ(Tokens(File), Tokens("../fixed.txt"));
}

INSTANTIATE_TEST_SUITE_P(Each, WholeRun, testing::ValuesIn(samplesToRepair()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace repair::test
