#include "search/CandidateSource.h"
#include "harness/Results.h"
#include "search/FakeProject.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

/// Proposes what the failure asks for as "want WORD", in place of the first
/// byte of the file's last line.
class HintSource : public CandidateSource {
public:
  using CandidateSource::CandidateSource;

  Expected<std::vector<Candidate>> propose(ArrayRef<Suspect> BestFirst,
                                           const Deadline &) override {
    StringRef Word = Request.FailureText;
    if (Word == "down")
      return fail("the service is down");
    if (!Word.consume_front("want "))
      return std::vector<Candidate>();
    const Location &Last = BestFirst.back().Where;
    const unsigned Offset =
        TRY(Request.Sources.get(Last.File))->Index.startOf(Last.Line);
    return std::vector<Candidate>{
        {.Change = {{Last.File, Offset, 1, Word.str()}}, .Prior = 0.1}};
  }
};
REGISTER_CANDIDATE_SOURCE(HintSource, "hints");

TEST(CandidateSource, ARegisteredOneFixesWhatNoOtherCan) {
  const auto RepairWith = [](StringRef Failure) {
    FakeProject Project("a\nb\nc\n", {{"b\nzebra"}});
    Project.Factories = must(registeredCandidateSources());
    Project.Request.FailureText = Failure;
    const std::string Text = must(Project.repair());
    return std::pair(Text, Project.Best);
  };
  EXPECT_EQ(RepairWith("").first, "");
  const auto [Text, Found] = RepairWith("want zebra");
  EXPECT_EQ(Text, "a\nb\nzebra\n");
  EXPECT_THAT(Found.Patterns, testing::ElementsAre("hints"));
  EXPECT_EQ(Found.Where, (Location{"a.c", 3, 1}));
}

TEST(CandidateSource, AnErrorNamesIt) {
  FakeProject Project("a\n", {{"b"}});
  Project.Factories = must(registeredCandidateSources());
  Project.Request.FailureText = "down";
  EXPECT_EQ(errorOf(Project.repair()),
            "the candidate source 'hints' failed: the service is down");
}

TEST(CandidateSource, WhatIsMalformedOrMayNotBeEditedIsDropped) {
  struct Guarded : FakeSpace {
    using FakeSpace::FakeSpace;
    bool mayEdit(const Candidate &Proposed) const override {
      return Proposed.Change.front().Text != "forbidden";
    }
  } Space("abc\n");
  Space.Files.add("test.c", "abc\n");
  const Patch Unsorted = {{"a.c", 2, 1, "y"}, {"a.c", 0, 1, "x"}};
  Space.proposeWith([&](const Location &) {
    std::vector<Candidate> All = {{.Change = Unsorted}};
    for (const Patch &Change :
         std::vector<Patch>{{},
                            {{"a.c", 0, 2, "x"}, {"a.c", 1, 2, "y"}},
                            {{"a.c", 3, 9, "x"}},
                            {{"test.c", 0, 1, "x"}},
                            {{"a.c", 0, 1, "forbidden"}},
                            Unsorted})
      All.push_back({.Change = Change, .Prior = 0.1});
    return All;
  });
  const auto ByLine = Space.candidateSources().proposeAt({{"a.c", 1}}, {});
  ASSERT_EQ(ByLine.front().size(), 1U);
  EXPECT_EQ(applyEdits("abc\n", ByLine.front().front().Change), "xby\n");
  using testing::EndsWith;
  EXPECT_THAT(Space.candidateSources().skipped(),
              testing::UnorderedElementsAre(
                  "a candidate from the source 'fake': it has no edit",
                  EndsWith("its edits overlap"),
                  EndsWith("past the end of 'a.c'"),
                  EndsWith("its prior is not a number above 0")));
}

} // namespace
} // namespace repair::test
