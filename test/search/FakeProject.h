// A project of one file, for searches that build and run nothing.
#pragma once

#include "search/Strategy.h"

namespace repair::test {

/// Every line of "a.c" is a suspect, the earlier the likelier.
class FakeSpace : public SearchSpace {
public:
  explicit FakeSpace(std::string Text);

  /// Adds a source that proposes `At(Line)`.
  void proposeWith(std::function<std::vector<Candidate>(const Location &)> At);

  std::vector<Suspect> suspects(ArrayRef<TestId>) const override;
  CandidateSourceSet &candidateSources() override;
  const CandidateRequest &request() const override { return Request; }
  std::optional<std::vector<TestId>> testsAt(const Location &) const override {
    return std::nullopt;
  }
  std::string nameOf(TestId Id) const override { return format("t{0}", Id); }
  bool mayEdit(const Candidate &) const override { return true; }
  unsigned rebuildCost(const Patch &) const override { return 1; }
  double schemaCost(const Location &) const override { return 1; }

  Options Opts;
  SourceFiles Files{"/nowhere"};
  CandidateRequest Request{Opts, Files, {"a.c"}};
  CandidateSourceFactories Factories;

private:
  std::optional<CandidateSourceSet> Sources;
};

/// Its tests read the patched text: each passes if it finds all its strings.
/// The more of the first ones it finds, the further it gets.
class FakeProject : public FakeSpace, public Validator {
public:
  FakeProject(std::string Text, std::vector<std::vector<std::string>> Tests)
      : FakeSpace(std::move(Text)), Tests(std::move(Tests)) {}

  /// Makes each `first` of a line's text a place for its `second`.
  void proposeReplacing(std::vector<std::pair<std::string, std::string>> Rules);

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &) override;

  /// Runs the search that `Opts` choose. Gives the text with the best complete
  /// fix, or else with the best partial one; empty if there is neither.
  Expected<std::string> repair();

  /// The fix that `repair` chose.
  CandidateRecord Best;
  /// How often each patch was judged.
  std::map<Patch, unsigned> Judged;

private:
  /// How many strings the test finds before it misses one.
  size_t progressOf(TestId Id, StringRef Text) const;

  std::vector<std::vector<std::string>> Tests;
};

} // namespace repair::test
