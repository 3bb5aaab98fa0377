// Brings a build up to date by running its stale steps ourselves. The build's
// own tool would stop at a failing test, and knows nothing of our cache.
#include "project/backends/Replay.h"
#include "project/backends/Schedule.h"
#include "project/database/Layout.h"
#include "project/database/Load.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace repair {
namespace {

/// Ninja's top file, or "" for any other tool.
std::string manifestOf(const Project &Proj) {
  if (Proj.System == BuildSystem::CMake &&
      !StringRef(cmakeVariable(Proj.BuildDir, "CMAKE_GENERATOR"))
           .contains("Ninja"))
    return "";
  if (Proj.System == BuildSystem::LoneFiles)
    return "";
  return Proj.Config.empty() ? "build.ninja"
                             : "build-" + Proj.Config + ".ninja";
}

std::string buildToolOf(const Project &Proj) {
  const std::string Named = cmakeVariable(Proj.BuildDir, "CMAKE_MAKE_PROGRAM");
  return Named.empty() ? "ninja" : Named;
}

/// Has the build system write its files again if its own inputs changed.
Error regenerate(const Opening &Open, const std::string &Manifest) {
  Project &Proj = Open.Proj;
  TRY(Open.advance([&](const Site &At) -> Error {
    Command Check = At.command(
        Proj.BuildDir,
        Manifest.empty()
            ? Arguments{buildToolOf(Proj), "cmake_check_build_system"}
            : Arguments{buildToolOf(Proj), "-f", Manifest, Manifest});
    Check.Env = At.Tools.Env;
    const ToolResult Checked = TRY(At.run(Check));
    if (Checked.Succeeded)
      return Error::success();
    return fail(
        "the build in '{0}' cannot be configured again; run its build "
        "tool once yourself, or pass --allow-network if it downloads:\n{1}",
        Proj.BuildDir, StringRef(Checked.Said).take_back(2000).trim());
  }));
  if (Open.Baseline.entry(Proj.Database) == Proj.Database)
    return Error::success();
  return reloadUnits(Proj, Open.Baseline, Open.Opts);
}

class Refresher {
public:
  Refresher(const Opening &Open, const Site &At, std::string Manifest,
            std::vector<Step> &Steps)
      : Open(Open), At(At), Manifest(std::move(Manifest)), Steps(Steps),
        Ran(Steps.size()) {}

  Error run() {
    if (!Manifest.empty()) {
      Logged = readNinjaDeps(Open.Baseline, Open.Proj.BuildDir);
      TRY(askNinja());
    }
    Schedule All;
    for (size_t Index = 0; Index < Steps.size(); ++Index) {
      All[Index] = Steps[Index].Needs;
      llvm::append_range(All[Index], Steps[Index].After);
    }
    const std::vector<size_t> Failed = TRY(runSchedule(
        All, Open.Opts.Jobs, [&](size_t Index) { return refresh(Index); }));
    return judge(Failed);
  }

private:
  /// Only Ninja knows whether a command has changed since it last ran.
  Error askNinja() {
    // Under another name, the manifest is not checked again.
    Command Ask = At.command(Open.Proj.BuildDir, {buildToolOf(Open.Proj), "-n",
                                                  "-v", "-f", "/dev/stdin"});
    Ask.Env["NINJA_STATUS"] = "";
    Ask.Input = "include " + Manifest + "\n";
    for (const Step &Each : Steps)
      if (!Each.Required && Each.Kind == Step::Link)
        Ask.Input += "default " +
                     llvm::join(llvm::split(relativePath(Open.Proj.BuildDir,
                                                         Each.Outputs[0])
                                                .value_or(Each.Outputs[0]),
                                            ' '),
                                "$ ") +
                     "\n";
    const ToolResult Answer = TRY(At.run(Ask));
    NinjaAnswered = Answer.Succeeded;
    for (const StringRef Line : llvm::split(Answer.Said, '\n'))
      Pending.insert(Line.trim());
    ManifestTime = Open.Baseline.stamp(joinPath(Open.Proj.BuildDir, Manifest))
                       .value_or(Stamp{})
                       .Modified;
    return Error::success();
  }

  /// What the compiler read last time, if the build kept a record.
  std::vector<std::string> recordedReads(const Step &Each) const {
    const Action &Own = Each.main();
    std::vector<std::string> Spelled;
    if (const auto Found = Logged.find(Each.Outputs[0]); Found != Logged.end())
      Spelled = Found->second;
    else if (const StringRef File = valueOfFlag(Own.Args, "-MF"); !File.empty())
      Spelled = readDepFile(
          expectedToOptional(Open.Baseline.read(joinPath(Own.Directory, File)))
              .value_or(""));
    for (std::string &Path : Spelled)
      Path = At.Tools.Known.real(Open.Baseline, Own.Directory, Path);
    if (!Spelled.empty())
      llvm::append_range(Spelled, hiddenReads(Steps, Each));
    return Spelled;
  }

  bool inputChanged(const Step &Each) const {
    if (llvm::any_of(Each.Needs,
                     [&](size_t Earlier) { return Ran[Earlier].load(); }))
      return true;
    // A generator may write more than it declares, or the same bytes again.
    return Generated && llvm::any_of(llvm::concat<const std::string>(
                                         Each.Inputs, Each.Reads),
                                     [&](const std::string &Path) {
                                       return isWithin(At.Tools.Trees, Path) &&
                                              differs(Path, Open.Baseline, At);
                                     });
  }

  bool isStale(const Step &Each) const {
    if (inputChanged(Each))
      return true;
    if (Each.Actions.empty())
      return false;
    const std::optional<Stamp> Output = Open.Baseline.stamp(Each.Outputs[0]);
    if (!Output || llvm::any_of(Each.Outputs, [&](const std::string &Path) {
          return !Open.Baseline.stamp(Path);
        }))
      return true;
    const bool Listed = Pending.contains(StringRef(Each.Shown).trim());
    if (NinjaAnswered && (Each.Kind == Step::Custom || Listed))
      // Ninja lists all that follows a generator, before it knows what changes.
      if (Each.Kind != Step::Compile || ManifestTime >= Output->Modified ||
          Each.Reads.empty())
        return Listed;
    return llvm::any_of(Each.Reads,
                        [&](const std::string &Path) {
                          return Open.isNewer(Path, *Output);
                        }) ||
           llvm::any_of(Each.Inputs, [&](const std::string &Path) {
             const std::optional<Stamp> Input = Open.Baseline.stamp(Path);
             return Input ? Input->Modified > Output->Modified &&
                                !Input->isFolder()
                          : Each.Kind == Step::Custom;
           });
  }

  Expected<ToolResult> compile(Step &Each, bool OnlyScan) const {
    const Action &Own = Each.main();
    Compilation What{.Directory = Own.Directory,
                     .Args = withoutOutputs(Own.Args),
                     .Object = OnlyScan ? "" : Each.Outputs[0],
                     .Known = Each.Inputs,
                     .Hidden = hiddenReads(Steps, Each)};
    std::erase_if(What.Known,
                  [](StringRef Path) { return Path.ends_with("ch"); });
    ToolResult Result = TRY(At.compile(What));
    Each.Reads = Result.Reads;
    if (!Result.Succeeded)
      Result.Said = llvm::join(Own.Args, " ") + "\n" + Result.Said;
    return Result;
  }

  Expected<ToolResult> perform(Step &Each) const {
    TRY(At.makeFoldersFor(Each.Outputs));
    if (Each.Kind == Step::Compile)
      return compile(Each, /*OnlyScan=*/false);
    for (const Action &Next : Each.Actions)
      if (Next.Role != Action::Test)
        if (ToolResult Result = TRY(runAction(Each, Next, At));
            !Result.Succeeded)
          return Result;
    return ToolResult();
  }

  Expected<bool> refresh(size_t Index) {
    Step &Each = Steps[Index];
    if (Each.Kind == Step::Compile) {
      Each.Reads = recordedReads(Each);
      if (Each.Reads.empty() && !isStale(Each))
        TRY(compile(Each, /*OnlyScan=*/true));
    }
    if (!isStale(Each))
      return true;
    const bool Generates = Each.Kind == Step::Custom && !Each.Actions.empty() &&
                           Each.Actions[0].Role != Action::Once;
    Ran[Index] = !Generates;
    if (Each.Actions.empty())
      return true;
    if (!Generates)
      std::call_once(Announced,
                     [&] { Open.Status.phase("updating the build", 0); });
    Open.Status.detail("building " + Each.Outputs[0]);
    Generated = Generated || Generates || Each.Actions.size() > 1;
    ToolResult Result = TRY(perform(Each));
    if (!Generates)
      Open.Status.advance(1);
    const std::lock_guard Guard(Lock);
    if (!Result.Succeeded)
      Failures[Index] = std::move(Result.Said);
    return Result.Succeeded;
  }

  /// Only a failure that keeps a program of the default build from being made
  /// is an error. The other failed steps are dropped.
  Error judge(ArrayRef<size_t> Failed) {
    std::string Said;
    for (const auto &[Index, Text] : Failures)
      Said += Text;
    if (llvm::any_of(Failed, [&](size_t Index) {
          return Steps[Index].Required && Steps[Index].Kind != Step::Custom;
        }))
      return doesNotBuild(Said);
    for (const auto &[Index, Text] : Failures)
      if (!At.Until.expired()) {
        Open.Status.note(format("going on without '{0}', which does not build",
                                Steps[Index].Outputs[0]));
        Open.Status.detail(Text);
      }
    for (const size_t Index : Failed)
      Steps[Index] = {.Outputs = Steps[Index].Outputs};
    return Error::success();
  }

  const Opening &Open;
  const Site &At;
  const std::string Manifest;
  std::vector<Step> &Steps;

  std::map<std::string, std::vector<std::string>> Logged;
  bool NinjaAnswered = false;
  llvm::StringSet<> Pending;
  int64_t ManifestTime = 0;

  std::vector<std::atomic<bool>> Ran;
  std::atomic<bool> Generated = false;
  std::once_flag Announced;
  std::mutex Lock;
  std::map<size_t, std::string> Failures;
};

Expected<RuleSet> readRules(const Opening &Open, const std::string &Manifest) {
  if (Open.Proj.System == BuildSystem::LoneFiles)
    return loneFileRules(Open.Proj, Open.Opts);
  TRY(regenerate(Open, Manifest));
  return Manifest.empty()
             ? readCMakeMakefiles(Open.Baseline, Open.Proj.BuildDir)
             : readNinjaFile(Open.Baseline, Open.Proj.BuildDir, Manifest);
}

Expected<Arguments> expandInShell(const Site &At, const std::string &Directory,
                                  const std::string &Text) {
  const ProcessResult Ran = TRY(At.In.run(
      At.command(Directory, {"/bin/sh", "-c", R"(printf '%s\0' )" + Text}),
      At.Until));
  if (!Ran.succeeded() || Ran.Out.empty())
    return doesNotBuild(Text + "\n" + Ran.Err);
  Arguments Words;
  for (const StringRef Word : llvm::split(StringRef(Ran.Out).drop_back(), '\0'))
    Words.push_back(Word.str());
  return Words;
}

} // namespace

bool hasKnownSteps(const Project &Proj) {
  if (Proj.System == BuildSystem::LoneFiles)
    return true;
  const std::string Manifest = manifestOf(Proj);
  return Proj.System != BuildSystem::Other &&
         stampOf(joinPath(Proj.BuildDir, Manifest.empty()
                                             ? "CMakeFiles/Makefile2"
                                             : Manifest));
}

Expected<std::unique_ptr<Builder>> openStepBuilder(const Opening &Open) {
  const std::string Manifest = manifestOf(Open.Proj);
  const RuleSet Rules = TRY(readRules(Open, Manifest));
  std::vector<Step> Steps;
  TRY(Open.advance([&](const Site &At) -> Error {
    auto Expand = [&](const std::string &Directory, const std::string &Text) {
      return expandInShell(At, Directory, Text);
    };
    Steps = TRY(
        makePlan({Rules, Open.Proj, Open.Baseline, Open.Tools.Known, Expand}));
    return Refresher(Open, At, Manifest, Steps).run();
  }));
  if (llvm::none_of(Steps,
                    [](const Step &Each) { return Each.Unit.has_value(); }))
    return fail("the build in '{0}' compiles none of the files in '{1}'; "
                "configure it again with its tests on, or pass --build-cmd",
                Open.Proj.BuildDir, Open.Proj.Database);
  describePrograms(Open.Proj, Steps, Open.Tools.Env);
  for (const Step &Each : Steps)
    if (Each.Unit)
      Open.setReads(*Each.Unit, Each.Reads);
  return makeReplayer(std::move(Steps), Open);
}

} // namespace repair
