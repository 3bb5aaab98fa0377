#include "driver/Resume.h"

#include "core/Counter.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

static Counter NumReused("cache.verdicts-reused");

static void archive(Archive &To, Edit &Part) {
  auto &[File, Offset, Length, Text] = Part;
  To(File, Offset, Length, Text);
}

static void archive(Archive &To, Verdict &Validation) {
  auto &[Result, Fixed, Broken, Diagnostics, Harm, Behaviour, Remaining,
         Angelic, FromSlice, Acts, Rebuilt, Cached] = Validation;
  To(Result, Fixed, Broken, Diagnostics, Harm, Behaviour, Remaining, Angelic,
     FromSlice, Acts, Rebuilt, Cached);
}

namespace {

/// Tells files by their bytes, and by their time once that costs too much.
class FileDigests {
public:
  std::string of(const std::string &Path, uint64_t MostBytes) {
    const Stamp Now = stampOf(Path).value_or(Stamp{});
    if (!Now.isFile())
      return "";
    if (Now.Size > std::min(MostBytes, BytesLeft))
      return format("{0}@{1}", Now.Size, Now.Modified);
    BytesLeft -= Now.Size;
    return digestOf(expectedToOptional(readFile(Path)).value_or(""));
  }

private:
  uint64_t BytesLeft = 512U << 20;
};

/// Any of them may be a test's data. Nothing if there are too many to look at.
std::optional<std::set<std::string>> filesOfTree(const Project &Proj,
                                                 const Options &Opts) {
  constexpr size_t MostEntries = 100'000;
  const std::string Ours[] = {Proj.BuildDir,  Opts.WorkDir,    Opts.ExportFixes,
                              Opts.Diff,      Opts.Sarif,      Opts.Html,
                              Opts.TimeTrace, Opts.ReportFile, Opts.Events};
  std::set<std::string> Files;
  walkTree(Proj.Root, [&](const std::string &Path, const Stamp &) {
    if (Path.ends_with("/.git") || llvm::is_contained(Ours, Path))
      return false;
    Files.insert(Path);
    return Files.size() < MostEntries;
  });
  return Files.size() < MostEntries ? std::optional(Files) : std::nullopt;
}

std::string describeBuild(const Workspace &Space, FileDigests &Digests) {
  const Project &Proj = Space.project();
  const auto Built = [&](const std::string &Path) {
    return Digests.of(Space.baseline()->locate(Path), UINT64_MAX);
  };
  std::string Text;
  for (const Unit &Compiled : Proj.Units)
    Text += Archive::write(Compiled.Args, Compiled.ClangArgs,
                           Proj.Programs.empty() ? Built(Compiled.Object) : "");
  for (const Program &Linked : Proj.Programs)
    Text += Built(Linked.Path);
  return Text;
}

/// Adds the files that the tests' commands name to `Named`.
std::string describeTests(const RepairSession &Session,
                          std::set<std::string> &Named) {
  const Baseline &Before = Session.Before;
  std::string Text = Archive::write(Before.Failing, Before.Passing);
  for (auto [Id, Case] : llvm::enumerate(Session.Tests->tests())) {
    const Command Cmd = Session.Tests->command(static_cast<TestId>(Id));
    Text += Archive::write(Case.Name, Case.Stdout, Before.Results[Id].Result,
                           Cmd.Args, Cmd.Directory, Cmd.Input);
    llvm::SmallVector<StringRef> Words;
    for (StringRef Arg : ArrayRef(Cmd.Args).drop_front(Case.Starts ? 1 : 0))
      llvm::SplitString(Arg, Words, " \t\n\"'=;<>|&");
    for (StringRef Word : Words)
      if (Word.contains('/'))
        Named.insert(joinPath(Cmd.Directory, Word));
  }
  return Text;
}

/// The answer to one call of a validator.
struct CachedCall {
  /// No deadline cut it short.
  bool Whole = false;
  std::vector<Verdict> Verdicts;
  /// So that a search that takes them counts the same effort.
  RunsMade Made;
};

void archive(Archive &To, CachedCall &Call) {
  To(Call.Whole, Call.Verdicts, Call.Made.LongRuns, Call.Made.InSlice,
     Call.Made.Restarts);
}

class CachingValidator : public Validator {
public:
  CachingValidator(std::unique_ptr<Validator> Inner, Memo Earlier)
      : Inner(std::move(Inner)), Earlier(std::move(Earlier)) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const TestGoal &Goal,
                                       const Deadline &Until) override {
    const auto &[Failing, Passing, Refutes, EveryTest, Patient, Budget,
                 MaxRebuilds, MaxLongRuns, WantedAfter, IsUnwanted, MaySkipRuns,
                 Memory, Made] = Goal;
    if (Memory == TestGoal::Forget)
      return Inner->judge(Patches, Goal, Until);
    const std::string Question = Archive::write(
        Patches.vec(), Failing, Passing, EveryTest, Patient, Budget,
        MaxRebuilds, MaxLongRuns, bool(WantedAfter), MaySkipRuns);
    CachedCall Known;
    if (Memory == TestGoal::StoreAndReuse)
      Known = Earlier.find<CachedCall>(Question).value_or(CachedCall());
    for (Verdict &Validation : Known.Verdicts)
      Validation.Cached = Validation.Result != Verdict::Untried;
    NumReused += llvm::count_if(Known.Verdicts, std::mem_fn(&Verdict::Cached));
    Known.Verdicts.resize(Patches.size());
    if (!Known.Whole) {
      TRY(judgeTheRest(Patches, Goal, Until, Known));
      Known.Whole = !Until.expired();
      Earlier.store(Question, Known);
    }
    if (Made)
      *Made = Known.Made;
    return std::move(Known.Verdicts);
  }

private:
  Error judgeTheRest(ArrayRef<Patch> Patches, const TestGoal &Goal,
                     const Deadline &Until, CachedCall &Known) {
    std::vector<Verdict> &Verdicts = Known.Verdicts;
    std::vector<size_t> Untried;
    std::vector<Patch> Rest;
    for (auto [Index, Change] : llvm::enumerate(Patches))
      if (Verdicts[Index].Result == Verdict::Untried) {
        Untried.push_back(Index);
        Rest.push_back(Change);
      }
    TestGoal Narrow = Goal;
    Narrow.Made = &Known.Made;
    if (Goal.WantedAfter)
      Narrow.WantedAfter = [&](size_t Survivor) -> size_t {
        return llvm::lower_bound(Untried, Goal.WantedAfter(Untried[Survivor])) -
               Untried.begin();
      };
    std::vector<Verdict> Fresh = TRY(Inner->judge(Rest, Narrow, Until));
    for (auto [Index, Validation] : llvm::zip(Untried, Fresh))
      Verdicts[Index] = std::move(Validation);
    return Error::success();
  }

  std::unique_ptr<Validator> Inner;
  Memo Earlier;
};

} // namespace

Memo memoFor(const RepairSession &Session) {
  constexpr uint64_t MostDataBytes = 1U << 20;
  const Options &Opts = Session.Opts;
  std::optional<std::set<std::string>> Files;
  if (Opts.Resume && !Session.Before.Failing.empty())
    Files = filesOfTree(Session.Space->project(), Opts);
  if (!Files)
    return {};

  FileDigests Digests;
  std::string State = Archive::write(
      Digests.of("/proc/self/exe", 0), Opts.BuildCmd, Opts.Isolate,
      Opts.AllowNetwork, Opts.TestTimeout.count(), Opts.MemoryLimitMiB,
      Opts.Sources, Opts.Paths, Opts.At.empty());
  for (const std::string &Name : Opts.PassEnv)
    State += Opts.Env.contains(Name) ? Name + "=" + Opts.Env.at(Name) : "";
  State += describeBuild(*Session.Space, Digests);
  State += describeTests(Session, *Files);
  for (const std::string &Path : *Files)
    if (const std::string Digest = Digests.of(Path, MostDataBytes);
        !Digest.empty())
      State += Path + Digest;
  return {Session.Space->cache(), digestOf(State)};
}

std::unique_ptr<Validator> withVerdictCache(std::unique_ptr<Validator> Inner,
                                            Memo Earlier) {
  return std::make_unique<CachingValidator>(std::move(Inner),
                                            std::move(Earlier));
}

} // namespace repair
