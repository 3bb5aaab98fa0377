#include "search/FakeProject.h"

#include "core/Counter.h"
#include "search/Confirm.h"

namespace repair::test {

FakeSpace::FakeSpace(std::string Text) {
  Files.add("a.c", std::move(Text));
  Request.Parse = [](unsigned, StringRef, const Deadline &) { return nullptr; };
}

void FakeSpace::proposeWith(
    std::function<std::vector<Candidate>(const Location &)> At) {
  struct Source : CandidateSource {
    using CandidateSource::CandidateSource;
    std::vector<Candidate> proposeAt(const Location &Line,
                                     const Deadline &) override {
      return Propose(Line);
    }
    decltype(At) Propose;
  };
  Factories["fake"] = [At = std::move(At)](const CandidateRequest &Given) {
    auto Created = std::make_unique<Source>(Given);
    Created->Propose = At;
    return Created;
  };
}

std::vector<Suspect> FakeSpace::suspects(ArrayRef<TestId>) const {
  std::vector<Suspect> All;
  for (unsigned Line = 1; Line <= cantFail(Files.get("a.c"))->Index.count();
       ++Line)
    All.push_back({{"a.c", Line}, 1.0 / Line});
  return All;
}

CandidateSourceSet &FakeSpace::candidateSources() {
  if (!Sources)
    Sources.emplace(Factories, Request,
                    std::bind_front(&FakeSpace::mayEdit, this));
  return *Sources;
}

void FakeProject::proposeReplacing(
    std::vector<std::pair<std::string, std::string>> Rules) {
  proposeWith([this, Rules = std::move(Rules)](const Location &Line) {
    const Lines &Index = cantFail(Files.get("a.c"))->Index;
    std::vector<Candidate> All;
    for (const auto &[Old, New] : Rules)
      if (const size_t Column = Index.text(Line.Line).find(Old);
          Column != StringRef::npos)
        All.push_back({.Change = {{"a.c",
                                   static_cast<unsigned>(
                                       Index.startOf(Line.Line) + Column),
                                   static_cast<unsigned>(Old.size()), New}},
                       .Message = Old + " to " + New,
                       .Prior = 0.1});
    return All;
  });
}

size_t FakeProject::progressOf(TestId Id, StringRef Text) const {
  return ArrayRef(Tests[Id])
      .take_while([&](StringRef Wanted) { return Text.contains(Wanted); })
      .size();
}

Expected<std::vector<Verdict>> FakeProject::judge(ArrayRef<Patch> Patches,
                                                  const TestGoal &Goal,
                                                  const Deadline &) {
  const std::string &Original = TRY(Files.get("a.c"))->Text;
  std::vector<Verdict> Verdicts;
  for (const Patch &Change : Patches) {
    ++Judged[Change];
    const std::string Text = applyEdits(Original, Change);
    const auto Passes = [&](TestId Id) {
      return progressOf(Id, Text) == Tests[Id].size();
    };
    Verdict &Result = Verdicts.emplace_back();
    if (!Goal.EveryTest && !Goal.Failing.empty() && !Passes(Goal.Failing[0])) {
      const int64_t Now = progressOf(Goal.Failing[0], Text),
                    Before = progressOf(Goal.Failing[0], Original);
      Result = {.Result = Verdict::Fails,
                .Remaining = {Now - Before, Now == Before ? 0U : Now + 1ULL}};
      continue;
    }
    llvm::copy_if(Goal.Failing, std::back_inserter(Result.Fixed), Passes);
    llvm::copy_if(Goal.Passing, std::back_inserter(Result.Broken),
                  std::not_fn(Passes));
    Result.Result = resultOf(Result, Goal);
  }
  return Verdicts;
}

Expected<std::string> FakeProject::repair() {
  const std::string &Original = TRY(Files.get("a.c"))->Text;
  TestGoal Whole;
  for (TestId Id = 0; Id < Tests.size(); ++Id)
    (progressOf(Id, Original) == Tests[Id].size() ? Whole.Passing
                                                  : Whole.Failing)
        .push_back(Id);
  resetCounters();
  Progress Quiet;
  CandidateStore Store(*this, *this, Whole, Quiet);
  SearchContext Context{Opts, *this, Store, Quiet, {}, {}, suspects({})};
  TRY(search(Context));
  for (const Verdict::Kind Result : {Verdict::Passes, Verdict::Partial})
    if (const auto Ranked = TRY(confirmBest(Store, Result, 1, {}));
        !Ranked.empty()) {
      Best = Ranked.front().best();
      return applyEdits(Original, Best.Change);
    }
  return "";
}

} // namespace repair::test
