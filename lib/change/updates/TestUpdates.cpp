#include "change/updates/TestUpdates.h"

#include "change/Trials.h"
#include "change/updates/AskValues.h"
#include "change/updates/BuildCopies.h"
#include "core/Cost.h"
#include "llvm/ADT/STLExtras.h"

namespace repair::change {
namespace {

/// What the steps' builds may cost together, and how many there are at least.
constexpr int StepCredit = 10 * cost::CxxCompile;
constexpr unsigned FewestSteps = 5, MostSteps = 30;
/// A test is given up after so many steps in a row that do not help it.
constexpr unsigned MostMisses = 4;

/// Edits that are tried together, each for one mismatch.
struct Step {
  std::vector<std::pair<Mismatch, NewExpectation>> Edits;

  /// Unless it is there already, or in the way of another.
  void add(const Mismatch &Found, const NewExpectation &Edited,
           const Patch &Kept) {
    const std::optional<Patch> Own = patch();
    const auto Before = Own ? combine(Kept, *Own) : std::nullopt;
    const auto After = Before ? combine(*Before, Edited.Change) : std::nullopt;
    if (After && After != Before)
      Edits.emplace_back(Found, Edited);
  }

  std::optional<Patch> patch() const {
    std::optional<Patch> All = Patch();
    for (const NewExpectation &Each : llvm::make_second_range(Edits))
      All = All ? combine(*All, Each.Change) : std::nullopt;
    return All;
  }
};

/// One test on its way to passing.
struct Outdated {
  TestId Id;
  TestResult Last;
  std::vector<Mismatch> Said;
  Step Kept;
  std::set<Patch> Tried;
  unsigned Misses = 0;
  bool Asked = false;
};

std::string messageFor(const NewExpectation &Edited) {
  constexpr size_t Short = 40;
  StringRef Old = StringRef(Edited.Old).trim(),
            New = StringRef(Edited.New).trim();
  if (const auto Runs = wordEdits(Old, New);
      Runs.size() == 1 && std::max(Old.size(), New.size()) > Short)
    std::tie(Old, New) = Runs.front();
  if (Old.trim().empty() || New.trim().empty())
    return Old.trim() == New.trim() ? "expect other white space"
           : Old.trim().empty()     ? format("expect {0} too", inQuotes(New))
                                : format("no longer expect {0}", inQuotes(Old));
  return inQuotes(Old) == inQuotes(New) ? "expect what is printed now"
                                        : format("expect {0} in place of {1}",
                                                 inQuotes(New), inQuotes(Old));
}

class Updater {
public:
  Updater(const Lab &With, const Blame &Known, ArrayRef<Mismatch> Guesses,
          std::vector<std::string> DataFiles, const Deadline &Until)
      : With(With), Known(Known), Guesses(Guesses),
        Places(With, std::move(DataFiles)), Until(Until) {}

  Expected<UpdatedTests> run() && {
    With.Env.Status.phase("trying other expected values", 0);
    for (const TestId Id : Known.Tests) {
      const TestResult &Ran = With.Env.Before.Results[Id];
      if (With.Env.Tests.tests()[Id].Stdout) {
        TRY(updateStdout(Id));
        continue;
      }
      Tests.push_back({Id, Ran, mismatchesIn(With, Id, Ran)});
      llvm::copy_if(Tests.back().Said, std::back_inserter(Result.Seen[Id]),
                    std::mem_fn(&Mismatch::Labelled));
    }
    for (unsigned Count = 0; Count < MostSteps && !Until.expired() &&
                             (Count < FewestSteps || Credit > 0);
         ++Count)
      if (!TRY(takeStep()))
        break;
    // An edit that took a test further shows what it expected, even if the test
    // never passed.
    for (const Outdated &Each : Tests)
      if (!Each.Last.passed())
        for (const auto &[Found, Edited] : Each.Kept.Edits)
          Result.Seen[Each.Id].push_back(
              {.Old = Edited.Old, .New = Edited.New});
    llvm::erase_if(Tests,
                   [](const Outdated &Each) { return !Each.Last.passed(); });
    TRY(dropWeakened());
    if (TRY(confirm()))
      for (const Outdated &Each : Tests)
        for (const auto &[Found, Edited] : Each.Kept.Edits)
          record(Each.Id, Edited);
    return std::move(Result);
  }

private:
  Patch keptEdits() const {
    Patch All;
    for (const Outdated &Each : Tests)
      All = combine(All, Each.Kept.patch().value_or(Patch())).value_or(All);
    return All;
  }

  std::vector<TestId> testIds() const {
    std::vector<TestId> Ids;
    for (const Outdated &Each : Tests)
      Ids.push_back(Each.Id);
    return Ids;
  }

  void record(TestId Id, const NewExpectation &Edited) {
    Result.Seen[Id].push_back(
        {.Old = Edited.Old, .New = Edited.New, .Labelled = true});
    auto Same =
        std::ranges::find(Result.Updates, Edited.Change, &TestUpdate::Change);
    const char *Advice = Copies.hasCopy(Edited.Where.File)
                             ? "; configure again, as the build has a copy"
                             : "";
    if (Same == Result.Updates.end())
      Same = Result.Updates.insert(
          Same,
          {Edited.Change, Edited.Where, messageFor(Edited) + Advice, {}, true});
    Same->Tests.push_back(With.Env.Tests.tests()[Id].Name);
  }

  /// What such a test expects was read at the start, so a second run that
  /// prints the same is what shows that it would pass.
  Error updateStdout(TestId Id) {
    const auto StdoutOf = [](const TestResult &Ran) {
      return StringRef(Ran.Output).take_front(Ran.StdoutBytes);
    };
    const StringRef Printed = StdoutOf(With.Env.Before.Results[Id]);
    const std::optional<NewExpectation> Edited =
        Places.editOfStdout(Id, Printed);
    if (!Edited || Printed.trim().empty() || Printed.contains(OutputGap))
      return Error::success();
    const auto Box = TRY(With.Env.Space.sandbox(With.Env.Space.baseline()));
    const ProcessResult Again =
        TRY(Box->run(With.Env.Tests.command(Id), Until));
    if (Again.succeeded() && Again.Out == Printed)
      record(Id, *Edited);
    return Error::success();
  }

  /// All that the test has said at once; then the places of the first few one
  /// by one; then the guesses, near the check and everywhere.
  std::vector<Step> stepsFor(const Outdated &Own, const Patch &Kept) {
    constexpr size_t FewMismatches = 4, FewPlaces = 3;
    std::vector<Step> Steps(1);
    std::vector<std::pair<const Mismatch *, std::vector<NewExpectation>>> Found;
    for (const Mismatch &Said : Own.Said) {
      std::vector<NewExpectation> Edits = Places.editsFor(Own.Id, Said);
      if (Edits.empty())
        continue;
      // Of the two ways to read a diff, one is wrong.
      if (!Found.empty() && Found.back().first->Old == Said.New &&
          Found.back().first->New == Said.Old) {
        if (Found.back().second.front().Score >= Edits.front().Score)
          continue;
        Found.pop_back();
      }
      Found.emplace_back(&Said, std::move(Edits));
    }
    for (const auto &[Said, Edits] : Found)
      for (const size_t Before = Steps[0].Edits.size();
           const NewExpectation &Edited : Edits)
        if (Steps[0].Edits.size() == Before && Edited.Score >= Edits[0].Score)
          Steps[0].add(*Said, Edited, Kept);
    for (size_t Rank = 0; Rank < FewPlaces; ++Rank)
      for (const auto &[Said, Edits] :
           ArrayRef(Found).take_front(FewMismatches))
        if (Rank < Edits.size())
          Steps.emplace_back().add(*Said, Edits[Rank], Kept);

    const TestFailure Failed = With.failureOf(Own.Id, Own.Last);
    for (Mismatch Guess : Guesses) {
      Guess.Where = Failed.Where;
      Guess.Context = Failed.Message;
      const std::vector<NewExpectation> Edits = Places.editsFor(Own.Id, Guess);
      Step Best, BestFile;
      for (const NewExpectation &Edited : Edits) {
        if (Best.Edits.empty())
          Best.add(Guess, Edited, Kept);
        if (Edited.Where.File == Edits.front().Where.File)
          BestFile.add(Guess, Edited, Kept);
      }
      Steps.insert(Steps.end(), {Best, BestFile});
    }
    return Steps;
  }

  /// Empty if there is none left to try.
  Step nextStep(Outdated &Own, const Patch &Kept) {
    for (Step &Next : stepsFor(Own, Kept))
      if (!Next.Edits.empty() && Own.Tried.insert(*Next.patch()).second)
        return std::move(Next);
    return {};
  }

  /// For a check that gives no values.
  Error ask(Outdated &Own, const Patch &Kept) {
    Own.Asked = true;
    const Location Check = With.failureOf(Own.Id, Own.Last).Where;
    if (!Places.sourceOf(Check.File))
      return Error::success();
    FileTexts Files = TRY(Copies.patched(Kept));
    const auto Printing =
        withValuesPrinted(Version(Files.contains(Check.File)
                                      ? Files[Check.File]
                                      : Places.sourceOf(Check.File)->text()),
                          Check.Line);
    if (!Printing)
      return Error::success();
    Files[Check.File] = *Printing;
    Credit -= buildCost(With.Env, Own.Id, Files);
    for (const TestResult &Ran : TRY(runWith(With.Env, Own.Id, Files, Until))) {
      const std::vector<Mismatch> Told = printedValues(Ran.Output, Check);
      Own.Said.insert(Own.Said.begin(), Told.begin(), Told.end());
      llvm::append_range(Result.Seen[Own.Id], Told);
    }
    return Error::success();
  }

  /// The failure that the step was for has gone, and has not only changed.
  bool gotFurther(const Outdated &Own, const Step &Taken, const TestResult &Ran,
                  ArrayRef<Mismatch> Said) const {
    if (!mayBeOutdated(With, Own.Id, Ran))
      return false;
    const TestFailure Then = With.failureOf(Own.Id, Own.Last),
                      Now = With.failureOf(Own.Id, Ran);
    if (Said.empty() || Own.Said.empty())
      return Then.Where.File == Now.Where.File &&
             Then.Where.Line < Now.Where.Line;
    const auto CountIn = [](ArrayRef<Mismatch> All, StringRef Value,
                            const Location &Where) {
      return llvm::count_if(All, [&](const Mismatch &Each) {
        return Each.Old == Value && Each.Where == Where;
      });
    };
    return llvm::all_of(Taken.Edits, [&](const auto &Pair) {
      const Mismatch &For = Pair.first;
      if (For.Guessed)
        return Said.size() < Own.Said.size();
      return CountIn(Said, For.Old, For.Where) <
                 CountIn(Own.Said, For.Old, For.Where) &&
             CountIn(Said, For.New, For.Where) <=
                 CountIn(Own.Said, For.New, For.Where);
    });
  }

  /// False once there is nothing left to try.
  Expected<bool> takeStep() {
    const Patch Kept = keptEdits();
    Patch Trial = Kept;
    std::vector<std::pair<Outdated *, Step>> Taken;
    std::vector<TestId> Ids;
    for (Outdated &Own : Tests) {
      if (Own.Last.passed() || Own.Misses >= MostMisses || Until.expired())
        continue;
      if (Own.Said.empty() && !Own.Asked && Credit > 0)
        TRY(ask(Own, Kept));
      Step Next = nextStep(Own, Kept);
      const std::optional<Patch> Joined = combine(Trial, *Next.patch());
      if (Next.Edits.empty() || !Joined)
        continue;
      Trial = *Joined;
      Taken.emplace_back(&Own, std::move(Next));
      Ids.push_back(Own.Id);
    }
    if (Taken.empty())
      return false;
    const FileTexts Files = TRY(Copies.patched(Trial));
    Credit -= buildCost(With.Env, Ids, Files);
    std::vector<TestResult> Results = TRY(runWith(With.Env, Ids, Files, Until));
    for (const auto &[Own, Next] : Taken)
      ++Own->Misses;
    for (auto [Pair, Ran] : llvm::zip(Taken, Results)) {
      auto &[Own, Next] = Pair;
      std::vector<Mismatch> Said;
      if (!Ran.passed())
        Said = mismatchesIn(With, Own->Id, Ran);
      if (!Ran.passed() && !gotFurther(*Own, Next, Ran, Said))
        continue;
      llvm::append_range(Own->Kept.Edits, Next.Edits);
      Own->Last = std::move(Ran);
      Own->Said = std::move(Said);
      Own->Misses = 0;
      Own->Asked = false;
    }
    return true;
  }

  /// A test that passes both with and without the culprit no longer checks it.
  Error dropWeakened() {
    if (Tests.empty())
      return Error::success();
    const std::vector<TestId> Ids = testIds();
    const auto Results =
        TRY(runWith(With.Env, Ids,
                    overlaid(TRY(applyPatch(Known.Revert, With.Env.Sources)),
                             TRY(Copies.patched(keptEdits()))),
                    Until));
    for (const auto [Id, Ran] : llvm::zip(Ids, Results))
      if (Ran.passed())
        llvm::erase_if(Tests,
                       [Id](const Outdated &Each) { return Each.Id == Id; });
    return Error::success();
  }

  Expected<bool> confirm() {
    if (Tests.empty() || Until.expired())
      return false;
    const BuildResult Built = TRY(With.Env.Space.build(
        {.Files = TRY(Copies.patched(keptEdits()))}, Until));
    if (!Built.Built)
      return false;
    std::vector<TestId> Ids = testIds();
    llvm::append_range(Ids, With.Whole.Passing);
    return llvm::all_of(
        TRY(With.Env.Tests.confirm(Built.Built, Ids, With.Env.Jobs, Until)),
        std::mem_fn(&TestResult::passed));
  }

  const Lab &With;
  const Blame &Known;
  const ArrayRef<Mismatch> Guesses;
  Expectations Places;
  BuildCopies Copies{With.Env};
  const Deadline &Until;
  std::vector<Outdated> Tests;
  int Credit = StepCredit;
  UpdatedTests Result;
};

} // namespace

bool mayBeOutdated(const Lab &With, TestId Id, const TestResult &Ran) {
  const TestFailure Failed = With.failureOf(Id, Ran);
  if (Ran.Result > Outcome::Crashed ||
      llvm::is_contained(
          {FailureKind::Crash, FailureKind::Sanitizer, FailureKind::Hang},
          Failed.Kind))
    return false;
  // A script outlives the process that an assertion of the code aborts.
  if (Failed.Kind == FailureKind::Check && !Failed.Where.File.empty() &&
      With.Roles.editable(Failed.Where.File) && !Failed.ExpectedValue &&
      StringRef(Failed.Message).contains_insensitive("assert"))
    return false;
  // A test's own `assert` aborts too.
  return Ran.Result != Outcome::Crashed ||
         Failed.Kind == FailureKind::Exception ||
         (Failed.Kind == FailureKind::Check &&
          With.Roles.roleOf(Failed.Where.File) == FileRole::Test);
}

Expected<UpdatedTests> updateTests(const Lab &With, const Blame &Known,
                                   ArrayRef<Mismatch> Guesses,
                                   std::vector<std::string> DataFiles,
                                   const Deadline &Until) {
  return Updater(With, Known, Guesses, std::move(DataFiles), Until).run();
}

} // namespace repair::change
