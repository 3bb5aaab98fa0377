#include "driver/Resume.h"

#include "sandbox/Tree.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {

static void archive(Archive &To, Edit &Part) {
  auto &[File, Offset, Length, Text] = Part;
  To(File, Offset, Length, Text);
}

static void archive(Archive &To, Verdict &Out) {
  auto &[Result, Mends, Breaks, Diagnostics, Harm, Behaviour, Still, Visits,
         Pivotal, Presumed, Disturbs, Decided, Rebuilt, Recalled] = Out;
  To(Result, Mends, Breaks, Diagnostics, Harm, Behaviour, Still, Visits,
     Pivotal, Presumed, Disturbs, Decided.Count, Decided.Held, Decided.Failed,
     Rebuilt, Recalled);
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
  const std::string Ours[] = {Proj.BuildDir,  Opts.WorkDir,   Opts.ExportFixes,
                              Opts.Diff,      Opts.Sarif,     Opts.Html,
                              Opts.TimeTrace, Opts.ReportFile};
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
  for (const Unit &Each : Proj.Units)
    Text += Archive::write(Each.Args, Each.ClangArgs,
                           Proj.Programs.empty() ? Built(Each.Object) : "");
  for (const Program &Each : Proj.Programs)
    Text += Built(Each.Path);
  return Text;
}

/// Adds the files that the tests' commands name to `Named`.
std::string describeTests(const Session &Open, std::set<std::string> &Named) {
  const Baseline &Before = Open.Before;
  std::string Text = Archive::write(Before.Failing, Before.Passing);
  for (auto [Id, Each] : llvm::enumerate(Open.Tests->tests())) {
    const Command What = Open.Tests->command(static_cast<TestId>(Id));
    Text += Archive::write(Each.Name, Each.Stdout, Before.Results[Id].Result,
                           What.Args, What.Directory, What.Input);
    llvm::SmallVector<StringRef> Words;
    for (StringRef Arg : ArrayRef(What.Args).drop_front(Each.Starts ? 1 : 0))
      llvm::SplitString(Arg, Words, " \t\n\"'=;<>|&");
    for (StringRef Word : Words)
      if (Word.contains('/'))
        Named.insert(joinPath(What.Directory, Word));
  }
  return Text;
}

/// The answer to one call of a validator.
struct Judged {
  /// No deadline cut it short.
  bool Whole = false;
  std::vector<Verdict> Verdicts;
};

void archive(Archive &To, Judged &Call) { To(Call.Whole, Call.Verdicts); }

class Remembering : public Validator {
public:
  Remembering(std::unique_ptr<Validator> Inner, Memo Earlier)
      : Inner(std::move(Inner)), Earlier(std::move(Earlier)) {}

  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches, const Goal &Aim,
                                       const Deadline &Until) override {
    const auto &[Failing, Passing, EveryTest, Patient, Budget, MaxRebuilds,
                 WantedAfter, Shortcuts, Memory] = Aim;
    if (Memory == Goal::Forget)
      return Inner->judge(Patches, Aim, Until);
    const std::string Question =
        Archive::write(Patches.vec(), Failing, Passing, EveryTest, Patient,
                       Budget, MaxRebuilds, bool(WantedAfter), Shortcuts);
    Judged Known;
    if (Memory == Goal::StoreAndRecall)
      Known = Earlier.find<Judged>(Question).value_or(Judged());
    for (Verdict &Each : Known.Verdicts)
      Each.Recalled = Each.Result != Verdict::Untried;
    Known.Verdicts.resize(Patches.size());
    if (!Known.Whole) {
      TRY(judgeTheRest(Patches, Aim, Until, Known.Verdicts));
      Known.Whole = !Until.expired();
      Earlier.store(Question, Known);
    }
    return std::move(Known.Verdicts);
  }

private:
  Error judgeTheRest(ArrayRef<Patch> Patches, const Goal &Aim,
                     const Deadline &Until, std::vector<Verdict> &Verdicts) {
    std::vector<size_t> Open;
    std::vector<Patch> Rest;
    for (auto [Index, Change] : llvm::enumerate(Patches))
      if (Verdicts[Index].Result == Verdict::Untried) {
        Open.push_back(Index);
        Rest.push_back(Change);
      }
    Goal Narrow = Aim;
    if (Aim.WantedAfter)
      Narrow.WantedAfter = [&](size_t Survivor) -> size_t {
        return llvm::lower_bound(Open, Aim.WantedAfter(Open[Survivor])) -
               Open.begin();
      };
    std::vector<Verdict> Fresh = TRY(Inner->judge(Rest, Narrow, Until));
    for (auto [Index, Out] : llvm::zip(Open, Fresh))
      Verdicts[Index] = std::move(Out);
    return Error::success();
  }

  std::unique_ptr<Validator> Inner;
  Memo Earlier;
};

} // namespace

Memo memoFor(const Session &Open) {
  constexpr uint64_t MostDataBytes = 1U << 20;
  const Options &Opts = Open.Opts;
  std::optional<std::set<std::string>> Files;
  if (Opts.Resume && !Open.Before.Failing.empty())
    Files = filesOfTree(Open.Space->project(), Opts);
  if (!Files)
    return {};

  FileDigests Digests;
  std::string State = Archive::write(
      Digests.of("/proc/self/exe", 0), Opts.BuildCmd, Opts.Isolate,
      Opts.AllowNetwork, Opts.TestTimeout.count(), Opts.MemoryLimitMiB,
      Opts.Sources, Opts.Paths, Opts.At.empty());
  for (const std::string &Name : Opts.PassEnv)
    State += Opts.Env.contains(Name) ? Name + "=" + Opts.Env.at(Name) : "";
  State += describeBuild(*Open.Space, Digests);
  State += describeTests(Open, *Files);
  for (const std::string &Path : *Files)
    if (const std::string Digest = Digests.of(Path, MostDataBytes);
        !Digest.empty())
      State += Path + Digest;
  return {Open.Space->cache(), digestOf(State)};
}

std::unique_ptr<Validator> remembering(std::unique_ptr<Validator> Inner,
                                       Memo Earlier) {
  return std::make_unique<Remembering>(std::move(Inner), std::move(Earlier));
}

} // namespace repair
