#include "bench/ChangeCases.h"

#include "bench/Replay.h"
#include "bench/Stage.h"
#include "bench/StageLimits.h"
#include "driver/Session.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "validate/Testbed.h"
#include "llvm/Support/FileSystem.h"
#include <set>

namespace repair::bench {
namespace {

/// Finds out whether a change is what makes a test fail.
class ChangeCheck {
public:
  ChangeCheck(BenchCase &Bug, const PastChange &Found, const Stage &Staged,
              const RepairSession &Session, const Deadline &Until)
      : Bug(Bug), Found(Found), Staged(Staged), Session(Session), Until(Until) {
  }

  /// Fails, with the reason, unless it is. Leaves out the tests that fail for
  /// other reasons, and a reference that does not fix the rest.
  Error run() {
    if (Session.Before.Failing.empty())
      return fail("no test fails");
    const std::vector<TestId> Blamed =
        TRY(passingWith(TRY(parentFiles()), Session.Before.Failing));
    if (Blamed.empty())
      return fail("the tests fail at the parent too");
    std::vector<TestId> Unrelated = Session.Before.Failing;
    llvm::erase_if(Unrelated,
                   [&](TestId Id) { return llvm::is_contained(Blamed, Id); });
    if (!Unrelated.empty())
      Bug.Args.insert(Bug.Args.begin(),
                      excluding(Session.namesOf(Unrelated), Session.Opts));
    if (!Bug.Reference.empty() &&
        llvm::expectedToOptional(passingWithReference(Blamed)) != Blamed)
      Bug.Reference.clear();
    return Error::success();
  }

private:
  /// A test that the base lacks the later edits of stays as it is, or else it
  /// would pass there for want of the failing check.
  Expected<FileTexts> parentFiles() const {
    FileTexts Files;
    for (const std::string &File : llvm::concat<const std::string>(
             Found.Change.SourceFiles, Found.Change.TestFiles)) {
      if (Found.Tests.contains(File) && !Found.TestsAtBase.contains(File))
        continue;
      const auto Name =
          relativePath(Session.Sources->root(), joinPath(Staged.root(), File));
      const auto Text = llvm::expectedToOptional(
          readFile(joinPath(Bug.path(Bug.Base), File)));
      if (Name && Text &&
          *Text != readFileOrEmpty(joinPath(Bug.path(Bug.Source), File)))
        Files[*Name] = *Text;
    }
    return Files;
  }

  Expected<std::vector<TestId>>
  passingWithReference(ArrayRef<TestId> Tests) const {
    const Patch Known = TRY(rebase(TRY(Staged.readFix(Bug.path(Bug.Reference))),
                                   Staged.root(), Session.Sources->root()));
    return passingWith(TRY(applyPatch(Known, *Session.Sources)), Tests);
  }

  Expected<std::vector<TestId>> passingWith(FileTexts Files,
                                            ArrayRef<TestId> Tests) const {
    const BuildResult Built = TRY(
        Session.Space->build({.Files = std::move(Files),
                              .Programs = Session.testbed().programsOf(Tests)},
                             Until));
    if (!Built.Built)
      return fail("the tests do not build at the parent");
    const auto Results = TRY(Session.Tests->runEach(
        Built.Built, Tests, Session.Opts.Jobs, Until, AtNewHang::GoOn));
    std::vector<TestId> Passing;
    for (const auto [Id, Ran] : llvm::zip(Tests, Results))
      if (Ran.passed())
        Passing.push_back(Id);
    return Passing;
  }

  BenchCase &Bug;
  const PastChange &Found;
  const Stage &Staged;
  const RepairSession &Session;
  const Deadline &Until;
};

Error checkChangeCase(BenchCase &Bug, const PastChange &Found,
                      const BenchContext &Ctx) {
  const Stage Staged = TRY(Stage::open(Bug, Ctx));
  const Options Opts = TRY(Staged.options());
  Progress Silent;
  return runStage(
      "running the tests", StageLimits(Opts.TimeLimit, Ctx.Opts).Run, Ctx.Until,
      [&](const Deadline &Until) -> Error {
        const auto Session = TRY(RepairSession::open(Opts, Until, Silent));
        return ChangeCheck(Bug, Found, Staged, *Session, Until).run();
      });
}

Error writeTreeWith(const History &Past, const std::string &Revision,
                    const FileTexts &Files, const std::string &Root) {
  TRY(Past.exportTree(Revision, Root));
  for (const auto &[File, Text] : Files)
    if (const std::string Path = joinPath(Root, File);
        canonicalPath("/", Path) == Path)
      TRY(writeFile(Path, Text));
  return Error::success();
}

/// Nothing if the change is dropped.
Expected<std::optional<BenchCase>> changeCaseOf(const History &Past,
                                                const PastChange &Found,
                                                const BenchContext &Ctx) {
  BenchCase Bug{
      .Folder = canonicalPath(Ctx.Opts.Output, Found.Name),
      .Name = Found.Name,
      .Reference = Found.Reference.empty() ? "" : "fix.diff",
      .About = Found.About,
      .Base = "base",
      .Kind = Found.FixedBy.empty() ? IntendedKind.str() : RegressionKind.str(),
      .TrueLines = Found.TrueLines,
      .TestReference = Found.TestReference.empty() ? "" : "tests.diff",
      .OnlyValues = Found.OnlyValues};
  const std::string Dropped = Bug.path("../.dropped/" + Found.Name);
  if (llvm::sys::fs::exists(Bug.path("case.json")))
    return TRY(readCase(Bug.Folder));
  if (llvm::sys::fs::exists(Dropped))
    return std::nullopt;

  TRY(writeTreeWith(Past, Found.Change.Commit, Found.Tests,
                    Bug.path(Bug.Source)));
  TRY(writeTreeWith(Past, Found.Change.parent(), Found.TestsAtBase,
                    Bug.path(Bug.Base)));
  if (!Bug.Reference.empty())
    TRY(writeFile(Bug.path(Bug.Reference), Found.Reference));
  if (!Bug.TestReference.empty())
    TRY(writeFile(Bug.path(Bug.TestReference), Found.TestReference));
  describeBuild(Bug, Ctx.Opts);
  if (Error Problem = checkChangeCase(Bug, Found, Ctx)) {
    const std::string Why = toString(std::move(Problem));
    removeTree(Bug.Folder);
    if (Ctx.Until.expired())
      return fail("interrupted; the same command goes on from here");
    Ctx.Status.note(format("{0} is dropped: {1}", Found.Name,
                           StringRef(Why).split('\n').first));
    TRY(writeFile(Dropped, Why + "\n"));
    return std::nullopt;
  }
  TRY(writeCase(Bug));
  return Bug;
}

} // namespace

Error forEachPastChange(
    const History &Past, ArrayRef<std::string> Revisions,
    const BenchOptions &Opts,
    llvm::function_ref<Expected<bool>(const PastChange &)> Visit) {
  return Past.forEachCommit(
      Revisions, [&](const PastCommit &Commit) -> Expected<bool> {
        if (Opts.Kind == ReplayKind::IntendedChange) {
          const auto Found = intendedChangeOf(Past, Commit, Opts);
          return !Found || TRY(Visit(*Found));
        }
        if (!TRY(isPastFix(Past, Commit, Opts)))
          return true;
        for (const PastChange &Found :
             TRY(regressionsFixedBy(Past, Commit, Opts)))
          if (!TRY(Visit(Found)))
            return false;
        return true;
      });
}

Expected<std::vector<BenchCase>>
collectChangeCases(const History &Past, ArrayRef<std::string> Revisions,
                   const BenchContext &Ctx) {
  Ctx.Status.phase("building past changes", 0);
  std::vector<BenchCase> Cases;
  std::set<std::string> Fixes;
  TRY(forEachPastChange(Past, Revisions, Ctx.Opts,
                        [&](const PastChange &Found) -> Expected<bool> {
                          Ctx.Status.advance(1);
                          if (Fixes.contains(Found.FixedBy))
                            return true;
                          if (auto Kept = TRY(changeCaseOf(Past, Found, Ctx))) {
                            Cases.push_back(std::move(*Kept));
                            if (!Found.FixedBy.empty())
                              Fixes.insert(Found.FixedBy);
                          }
                          return !Ctx.Opts.Limit ||
                                 Cases.size() < Ctx.Opts.Limit;
                        }));
  if (Cases.empty())
    return fail("no such change there makes a test fail that passes at its "
                "parent; see --list, --max-change-lines and --test-files");
  return Cases;
}

} // namespace repair::bench
