// Brings a build up to date by running its stale steps ourselves. The build's
// own tool would stop at a failing test, and knows nothing of our cache.
#include "project/backends/Postponement.h"
#include "project/backends/StepBuilder.h"
#include "project/backends/StepGraph.h"
#include "project/backends/SuperBuild.h"
#include "project/database/Load.h"
#include "project/database/ProjectLayout.h"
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
Error regenerate(const BuilderSetup &Setup, const std::string &Manifest) {
  Project &Proj = Setup.Proj;
  TRY(Setup.updateBaseline([&](const BuildContext &Ctx) -> Error {
    Command Check = Ctx.command(
        Proj.BuildDir,
        Manifest.empty()
            ? Arguments{buildToolOf(Proj), "cmake_check_build_system"}
            : Arguments{buildToolOf(Proj), "-f", Manifest, Manifest});
    Check.Env = Ctx.Tools.Env;
    const ToolResult Checked = TRY(Ctx.run(Check));
    if (Checked.Succeeded)
      return Error::success();
    return fail(
        "the build in '{0}' cannot be configured again; run its build "
        "tool once yourself, or pass --allow-network if it downloads:\n{1}",
        Proj.BuildDir, StringRef(Checked.Output).take_back(2000).trim());
  }));
  if (Setup.Baseline.entry(Proj.Database) == Proj.Database)
    return Error::success();
  return reloadUnits(Proj, Setup.Baseline, Setup.Opts);
}

/// What the parts of an update know in common.
struct UpdateState {
  std::string Manifest;
  std::vector<Step> Steps;
  /// The files before any step ran, by which all steps are judged.
  Layers Original;

  std::map<std::string, std::vector<std::string>> Logged;
  bool NinjaAnswered = false;
  llvm::StringSet<> Pending;
  int64_t ManifestTime = 0;

  /// By step. Empty before the first part.
  std::vector<std::atomic<bool>> Settled, Rebuilt;
  std::atomic<bool> Generated = false;
};

/// One part of an update.
class BaselineUpdate {
public:
  /// A stale step for which `Waits` holds is postponed.
  BaselineUpdate(const BuilderSetup &Given, const BuildContext &Ctx,
                 UpdateState &State, std::vector<bool> Waits)
      : Setup{Given.Proj,      State.Original, Given.Opts,  Given.Tools,
              Given.Sandboxes, Given.Until,    Given.Status},
        Ctx(Ctx), State(State), Manifest(State.Manifest), Steps(State.Steps),
        Waits(std::move(Waits)) {}

  Error run() {
    if (State.Settled.empty())
      TRY(begin());
    StepGraph Graph;
    for (size_t Index = 0; Index < Steps.size(); ++Index) {
      if (State.Settled[Index])
        continue;
      Steps[Index].Postponed = false;
      Graph[Index] = Steps[Index].Needs;
      llvm::append_range(Graph[Index], Steps[Index].After);
    }
    const std::vector<size_t> Left = TRY(
        runSteps(Graph, Setup.Opts.Jobs, [&](size_t Index) -> Expected<bool> {
          return State.Settled[Index] = TRY(refresh(Index));
        }));
    std::set<size_t> Failed;
    for (const size_t Index : Left)
      if (Failures.contains(Index) ||
          llvm::any_of(Graph[Index], [&](size_t Earlier) {
            return Failed.contains(Earlier);
          }))
        Failed.insert(Index);
      else
        postpone(Steps[Index]);
    return judge(Failed);
  }

private:
  Error begin() {
    State.Settled = std::vector<std::atomic<bool>>(Steps.size());
    State.Rebuilt = std::vector<std::atomic<bool>>(Steps.size());
    if (Manifest.empty())
      return Error::success();
    TRY(readDepsLog());
    return askNinja();
  }

  void postpone(Step &Step) const {
    Step.Postponed = true;
    if (Step.Kind == Step::Compile && Step.Reads.empty())
      Step.Reads = recordedReads(Step);
  }

  /// Takes from Ninja's log what each compiler read. It prints
  ///   a.o: #deps 2, deps mtime 1700000000 (VALID)
  /// and then the files, indented. A record is STALE once its output is newer.
  Error readDepsLog() {
    Command Ask =
        Ctx.command(Setup.Proj.BuildDir, {buildToolOf(Setup.Proj), "-n", "-f",
                                          Manifest, "-t", "deps"});
    Ask.Limit.OutputBytes = 0;
    const ToolResult Answer = TRY(Ctx.run(Ask));
    if (!Answer.Succeeded)
      return Error::success();
    std::vector<std::string> *Reads = nullptr;
    for (StringRef Line : llvm::split(Answer.Output, '\n'))
      if (!Line.consume_front("    "))
        Reads = Line.ends_with("(VALID)")
                    ? &State.Logged[joinPath(Setup.Proj.BuildDir,
                                             Line.rsplit(": #deps").first)]
                    : nullptr;
      else if (Reads)
        Reads->push_back(Line.str());
    return Error::success();
  }

  /// Only Ninja knows whether a command has changed since it last ran.
  Error askNinja() {
    // Under another name, the manifest is not checked again.
    Command Ask =
        Ctx.command(Setup.Proj.BuildDir,
                    {buildToolOf(Setup.Proj), "-n", "-v", "-f", "/dev/stdin"});
    Ask.Env["NINJA_STATUS"] = "";
    Ask.Input = "include " + Manifest + "\n";
    for (const Step &Step : Steps)
      if (!Step.Required && Step.Kind == Step::Link)
        Ask.Input += "default " +
                     llvm::join(llvm::split(relativePath(Setup.Proj.BuildDir,
                                                         Step.Outputs[0])
                                                .value_or(Step.Outputs[0]),
                                            ' '),
                                "$ ") +
                     "\n";
    const ToolResult Answer = TRY(Ctx.run(Ask));
    State.NinjaAnswered = Answer.Succeeded;
    for (const StringRef Line : llvm::split(Answer.Output, '\n'))
      State.Pending.insert(Line.trim());
    State.ManifestTime =
        Setup.Baseline.stamp(joinPath(Setup.Proj.BuildDir, Manifest))
            .value_or(Stamp{})
            .Modified;
    return Error::success();
  }

  /// What the compiler read last time, if the build kept a record.
  std::vector<std::string> recordedReads(const Step &Step) const {
    const StepCommand &MainCmd = Step.main();
    std::vector<std::string> Spelled;
    if (const auto Found = State.Logged.find(Step.Outputs[0]);
        Found != State.Logged.end())
      Spelled = Found->second;
    else if (const StringRef File = valueOfFlag(MainCmd.Args, "-MF");
             !File.empty())
      Spelled = readDepFile(expectedToOptional(Setup.Baseline.read(joinPath(
                                                   MainCmd.Directory, File)))
                                .value_or(""));
    for (std::string &Path : Spelled)
      Path = Ctx.Tools.Paths.real(Setup.Baseline, MainCmd.Directory, Path);
    if (!Spelled.empty())
      llvm::append_range(Spelled, hiddenReads(Steps, Step));
    return Spelled;
  }

  bool inputChanged(const Step &Step) const {
    if (llvm::any_of(Step.Needs, [&](size_t Earlier) {
          return State.Rebuilt[Earlier].load();
        }))
      return true;
    // A generator may write more than it declares, or the same bytes again.
    return State.Generated &&
           llvm::any_of(
               llvm::concat<const std::string>(Step.Inputs, Step.Reads),
               [&](const std::string &Path) {
                 return isWithin(Ctx.Tools.Trees, Path) &&
                        differs(Path, Setup.Baseline, Ctx);
               });
  }

  bool isStale(const Step &Step) const {
    if (inputChanged(Step))
      return true;
    if (Step.Actions.empty())
      return false;
    const std::optional<Stamp> Output = Setup.Baseline.stamp(Step.Outputs[0]);
    if (!Output || llvm::any_of(Step.Outputs, [&](const std::string &Path) {
          return !Setup.Baseline.stamp(Path);
        }))
      return true;
    const bool Listed = State.Pending.contains(StringRef(Step.Shown).trim());
    if (State.NinjaAnswered && (Step.Kind == Step::Custom || Listed))
      // Ninja lists all that follows a generator, before it knows what changes.
      if (Step.Kind != Step::Compile ||
          State.ManifestTime >= Output->Modified || Step.Reads.empty())
        return Listed;
    return llvm::any_of(Step.Reads,
                        [&](const std::string &Path) {
                          return Setup.isNewer(Path, *Output);
                        }) ||
           llvm::any_of(Step.Inputs, [&](const std::string &Path) {
             const std::optional<Stamp> Input = Setup.Baseline.stamp(Path);
             return Input ? Input->Modified > Output->Modified &&
                                !Input->isFolder()
                          : Step.Kind == Step::Custom;
           });
  }

  Expected<ToolResult> compile(Step &Step, bool OnlyScan) const {
    const StepCommand &MainCmd = Step.main();
    Compilation Job{.Directory = MainCmd.Directory,
                    .Args = withoutOutputs(MainCmd.Args),
                    .Object = OnlyScan ? "" : Step.Outputs[0],
                    .Known = Step.Inputs,
                    .Hidden = hiddenReads(Steps, Step),
                    .WritesModule = Step.writesModule(),
                    .ViaCcache = Step.ViaCcache};
    std::erase_if(Job.Known,
                  [](StringRef Path) { return Path.ends_with("ch"); });
    ToolResult Result = TRY(Ctx.compile(Job));
    Step.Reads = Result.Reads;
    if (!Result.Succeeded)
      Result.Output = llvm::join(MainCmd.Args, " ") + "\n" + Result.Output;
    return Result;
  }

  Expected<ToolResult> perform(Step &Step) const {
    TRY(Ctx.makeFoldersFor(Step.Outputs));
    if (Step.Kind == Step::Compile)
      return compile(Step, /*OnlyScan=*/false);
    for (const StepCommand &Cmd : Step.Actions)
      if (Cmd.Role != StepCommand::Test)
        if (ToolResult Result = TRY(runAction(Step, Cmd, Ctx));
            !Result.Succeeded)
          return Result;
    return ToolResult();
  }

  Expected<bool> refresh(size_t Index) {
    Step &Step = Steps[Index];
    if (Step.Kind == Step::Compile) {
      Step.Reads = recordedReads(Step);
      if (Step.Reads.empty() && !isStale(Step))
        TRY(compile(Step, /*OnlyScan=*/true));
    }
    if (!isStale(Step))
      return true;
    if (Waits[Index] && !Step.makesNothing())
      return false;
    const bool Generates = Step.Kind == Step::Custom && !Step.Actions.empty() &&
                           Step.Actions[0].Role != StepCommand::Once;
    State.Rebuilt[Index] = !Generates;
    if (Step.Actions.empty())
      return true;
    if (!Generates)
      std::call_once(Announced,
                     [&] { Setup.Status.phase("updating the build", 0); });
    Setup.Status.detail("building " + Step.Outputs[0]);
    State.Generated = State.Generated || Generates || Step.Actions.size() > 1;
    ToolResult Result = TRY(perform(Step));
    if (!Generates)
      Setup.Status.advance(1);
    const std::lock_guard Guard(Lock);
    if (!Result.Succeeded)
      Failures[Index] = std::move(Result.Output);
    return Result.Succeeded;
  }

  /// Only a failure that keeps a program of the default build from being made
  /// is an error. The other failed steps are dropped.
  Error judge(const std::set<size_t> &Failed) {
    std::string Output;
    for (const auto &[Index, Text] : Failures)
      Output += Text;
    if (llvm::any_of(Failed, [&](size_t Index) {
          return Steps[Index].Required && Steps[Index].Kind != Step::Custom;
        }))
      return doesNotBuild(Output);
    for (const auto &[Index, Text] : Failures)
      if (!Ctx.Until.expired()) {
        Setup.Status.note(format("going on without '{0}', which does not build",
                                 Steps[Index].Outputs[0]));
        Setup.Status.detail(Text);
      }
    for (const size_t Index : Failed) {
      Steps[Index] = {.Outputs = Steps[Index].Outputs};
      State.Settled[Index] = true;
    }
    return Error::success();
  }

  const BuilderSetup Setup;
  const BuildContext &Ctx;
  UpdateState &State;
  const std::string &Manifest;
  std::vector<Step> &Steps;
  const std::vector<bool> Waits;

  std::once_flag Announced;
  std::mutex Lock;
  std::map<size_t, std::string> Failures;
};

/// Which unit imports which C++ module is known only after a scan of the
/// sources. Ninja runs that, and writes the answer into dyndep files.
Error scanModules(const BuilderSetup &Setup, const std::string &Manifest,
                  RuleSet &Rules) {
  std::set<std::string> Files;
  for (const Rule &Edge : Rules.Rules)
    if (!Edge.Dyndep.empty())
      Files.insert(Edge.Dyndep);
  if (Files.empty())
    return Error::success();
  // A source that cannot be scanned fails again when its step runs.
  TRY(Setup.updateBaseline([&](const BuildContext &Ctx) {
    Command Scan = Ctx.command(Setup.Proj.BuildDir,
                               {buildToolOf(Setup.Proj), "-f", Manifest, "-k0",
                                format("-j{0}", Setup.Tools.Jobs)});
    llvm::append_range(Scan.Args, Files);
    Scan.Env = Ctx.Tools.Env;
    return Ctx.run(Scan).takeError();
  }));
  TRY(readDyndepFiles(Setup.Baseline, Rules));
  return reloadUnits(Setup.Proj, Setup.Baseline, Setup.Opts);
}

Expected<RuleSet> readRules(const BuilderSetup &Setup,
                            const std::string &Manifest) {
  if (Setup.Proj.System == BuildSystem::LoneFiles)
    return loneFileRules(Setup.Proj, Setup.Opts);
  TRY(regenerate(Setup, Manifest));
  if (Manifest.empty())
    return readCMakeMakefiles(Setup.Baseline, Setup.Proj.BuildDir);
  RuleSet Rules =
      TRY(readNinjaFile(Setup.Baseline, Setup.Proj.BuildDir, Manifest));
  TRY(scanModules(Setup, Manifest, Rules));
  return Rules;
}

Expected<Arguments> expandInShell(const BuildContext &Ctx,
                                  const std::string &Directory,
                                  const std::string &Text) {
  const ProcessResult Proc = TRY(Ctx.FS.run(
      Ctx.command(Directory, {"/bin/sh", "-c", R"(printf '%s\0' )" + Text}),
      Ctx.Until));
  if (!Proc.succeeded() || Proc.Out.empty())
    return doesNotBuild(Text + "\n" + Proc.Err);
  Arguments Words;
  for (const StringRef Word :
       llvm::split(StringRef(Proc.Out).drop_back(), '\0'))
    Words.push_back(Word.str());
  return Words;
}

class PlannedUpdater final : public StepUpdater {
public:
  Error plan(const BuilderSetup &Setup) {
    // Only the user's command can configure and install the parts of a
    // super-build, and it has run by now.
    if (!Setup.Opts.BuildCmd.empty() && isSuperBuild(Setup.Proj)) {
      Rules = TRY(readSuperBuild(Setup.Baseline, Setup.Proj));
    } else {
      State.Manifest = manifestOf(Setup.Proj);
      Rules = TRY(readRules(Setup, State.Manifest));
    }
    State.Original = Setup.Baseline;
    Units = Setup.Proj.Units;
    return Error::success();
  }

  Expected<std::unique_ptr<Builder>>
  update(const BuilderSetup &Setup,
         const std::optional<std::set<std::string>> &Wanted) override {
    TRY(Setup.updateBaseline([&](const BuildContext &Ctx) -> Error {
      if (Rules)
        TRY(makeSteps(Setup, Ctx));
      const auto Build = [&](std::vector<bool> Waits) {
        return BaselineUpdate(Setup, Ctx, State, std::move(Waits)).run();
      };
      if (!Wanted)
        return Build(std::vector<bool>(State.Steps.size()));
      TRY(Build(stepsThatCanWait(State.Steps, *Wanted)));
      if (Wanted->empty())
        return Error::success();
      return Build(stepsThatCanWait(State.Steps,
                                    cheapRelinks(State.Steps, State.Original)));
    }));
    // A later part starts from the units and steps as they are numbered here.
    const bool IsLast =
        llvm::none_of(State.Steps, std::mem_fn(&Step::Postponed));
    std::vector<Step> Steps = IsLast ? std::move(State.Steps) : State.Steps;
    if (llvm::none_of(Steps,
                      [](const Step &Step) { return Step.Unit.has_value(); }))
      return fail("the build in '{0}' compiles none of the files in '{1}'; "
                  "configure it again with its tests on, or pass --build-cmd",
                  Setup.Proj.BuildDir, Setup.Proj.Database);
    Setup.Proj.Units = IsLast ? std::move(Units) : Units;
    Setup.Proj.Programs.clear();
    describePrograms(Setup.Proj, Steps, Setup.Tools.Env);
    for (const Step &Step : Steps)
      if (Step.Unit)
        Setup.setReads(*Step.Unit, Step.Reads);
    Unbuilt = postponedPrograms(Steps, Setup.Proj);
    return makeStepBuilder(std::move(Steps), Setup);
  }

  std::vector<size_t> unbuilt() const override { return Unbuilt; }

private:
  Error makeSteps(const BuilderSetup &Setup, const BuildContext &Ctx) {
    auto Expand = [&](const std::string &Directory, const std::string &Text) {
      return expandInShell(Ctx, Directory, Text);
    };
    State.Steps = TRY(makePlan(
        {*Rules, Setup.Proj, Setup.Baseline, Setup.Tools.Paths, Expand}));
    Rules.reset();
    return Error::success();
  }

  /// Until the first part has made steps of them.
  std::optional<RuleSet> Rules;
  UpdateState State;
  std::vector<Unit> Units;
  std::vector<size_t> Unbuilt;
};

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

Expected<std::unique_ptr<StepUpdater>>
StepUpdater::open(const BuilderSetup &Setup) {
  auto Updater = std::make_unique<PlannedUpdater>();
  TRY(Updater->plan(Setup));
  return Updater;
}

} // namespace repair
