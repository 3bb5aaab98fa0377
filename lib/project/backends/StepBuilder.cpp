// An incremental build by propagating changes along the dependency graph.
//
// A patch to fee.h makes the steps that read it due; each step that runs makes
// the users of its outputs due: fee.o, libfee.a, the test program. A generator
// that writes the same bytes again stops there (early cutoff, Ninja's
// `restat`). Steps are in topological order and the baseline is up to date, so
// a step that is not reached would make what it made before. No time stamp is
// consulted.
#include "project/backends/StepBuilder.h"

#include "project/backends/StepGraph.h"
#include "project/database/LlvmTools.h"
#include "support/Files.h"

namespace repair {
namespace {

/// For a command that nothing is compiled from, and that may be a test.
constexpr Seconds MostForExtras{60};

bool hasPrefixed(ArrayRef<std::string> Args, StringRef Prefix) {
  return llvm::any_of(Args,
                      [&](StringRef Arg) { return Arg.starts_with(Prefix); });
}

/// Coverage is read through the debug information that this would remove.
bool stripsInPlace(const StepCommand &Cmd) {
  if (Cmd.Role != StepCommand::Extra || Cmd.Words.empty())
    return false;
  const StringRef Tool = StringRef(Cmd.Words[0]).rtrim("0123456789-");
  if (Tool.ends_with("strip"))
    return !hasPrefixed(Cmd.Words, "-o");
  const auto IsFile = [](StringRef Word) { return !Word.starts_with("-"); };
  return Tool.ends_with("objcopy") && hasPrefixed(Cmd.Words, "--strip-") &&
         llvm::count_if(llvm::drop_begin(Cmd.Words), IsFile) == 1;
}

class StepBuilder final : public Builder {
public:
  StepBuilder(std::vector<Step> Built, const BuilderSetup &Setup)
      : Steps(std::move(Built)), Proj(Setup.Proj), Baseline(Setup.Baseline),
        StepOfUnit(Proj.Units.size()), Makers(Steps.size()),
        LinksQuickly(Steps.size()) {
    llvm::StringMap<size_t> MakerOf;
    for (size_t Index = 0; Index < Steps.size(); ++Index) {
      const Step &Step = Steps[Index];
      if (Step.Unit)
        StepOfUnit[*Step.Unit] = Index;
      if (Step.Kind == Step::Link)
        StepOfProgram.push_back(Index);
      if (!isReplayed(Step))
        continue;
      for (const std::string &Path :
           llvm::concat<const std::string>(Step.Inputs, Step.Reads)) {
        if (!isWithin(Setup.Tools.Trees, Path))
          continue;
        const auto Maker = MakerOf.find(Path);
        if (Maker != MakerOf.end())
          Makers[Index].push_back(Maker->second);
        Users[Maker != MakerOf.end()
                  ? Path
                  : Setup.Tools.Paths.real(Baseline, "/", Path)]
            .push_back(Index);
      }
      // CMake states a source as the output of a rule that does nothing.
      if (!Step.Actions.empty() || !Step.Inputs.empty())
        for (const std::string &Path : Step.Outputs)
          MakerOf[Path] = Index;
    }
  }

  Expected<ToolResult> rebuild(const BuildRequest &Request,
                               const BuildContext &Ctx) const override;

  ArrayRef<size_t> usersOf(StringRef Path) const {
    const auto Found = Users.find(Path);
    return Found == Users.end() ? ArrayRef<size_t>() : ArrayRef(Found->second);
  }

  const std::vector<Step> Steps;
  const Project &Proj;
  const Layers Baseline;
  std::vector<size_t> StepOfUnit, StepOfProgram;
  /// For each step, those that make what it takes in.
  std::vector<std::vector<size_t>> Makers;
  /// For each step, whether the faster linker has been seen to do it.
  mutable std::vector<std::atomic<bool>> LinksQuickly;

private:
  /// A patch changes nothing through a target that makes no file, or through
  /// CMake's scan for modules.
  bool isReplayed(const Step &Step) const {
    return Step.Kind != Step::Custom || Step.Actions.empty() ||
           (!StringRef(Step.Outputs[0]).ends_with(".ddi") &&
            llvm::any_of(Step.Outputs, [&](const std::string &Path) {
              return Baseline.stamp(Path).has_value();
            }));
  }

  llvm::StringMap<std::vector<size_t>> Users;
};

/// One request. A step runs if it is wanted and something it takes in changed.
class IncrementalBuild {
public:
  IncrementalBuild(const StepBuilder &Graph, const BuildRequest &Request,
                   const BuildContext &Ctx)
      : Graph(Graph), Steps(Graph.Steps), Request(Request), Ctx(Ctx),
        Wanted(Steps.size(), Request.Programs.empty()), Due(Steps.size()) {}

  Expected<ToolResult> run() {
    chooseWanted();
    for (const auto &[File, Text] : Request.Files)
      for (const size_t User : Graph.usersOf(joinPath(Graph.Proj.Root, File)))
        Due[User] = true;
    for (const size_t Unit : Request.Units.value_or(std::vector<size_t>()))
      Due[Graph.StepOfUnit[Unit]] = true;
    StepGraph Reached;
    for (size_t Index = 0; Index < Steps.size(); ++Index)
      if (Wanted[Index] &&
          (Due[Index] || llvm::any_of(Graph.Makers[Index], [&](size_t Maker) {
             return Reached.contains(Maker);
           })))
        Reached[Index] = Graph.Makers[Index];
    const auto Failed =
        TRY(runSteps(Reached, Ctx.Tools.Jobs,
                     [&](size_t Index) { return runIfDue(Index); }));
    ToolResult Result{.Succeeded = Failed.empty()};
    for (const auto &[Index, Text] : Outputs)
      Result.Output += Text;
    return Result;
  }

private:
  void chooseWanted() {
    std::vector<bool> Linked(Graph.Proj.Programs.size());
    for (const Program &Program : Graph.Proj.Programs)
      for (const size_t Library : Program.Libraries)
        Linked[Library] = true;
    // A library that nothing links is there to be loaded at run time.
    for (size_t Index = 0; Index < Linked.size(); ++Index)
      if (llvm::is_contained(Request.Programs, Index) ||
          (Graph.Proj.Programs[Index].IsLibrary && !Linked[Index]))
        Wanted[Graph.StepOfProgram[Index]] = true;
    for (size_t Index = Steps.size(); Index-- > 0;)
      if (Wanted[Index])
        for (const size_t Maker : Graph.Makers[Index])
          Wanted[Maker] = true;
    for (size_t Index = 0; Index < Steps.size(); ++Index) {
      const Step &Step = Steps[Index];
      if (Step.Kind == Step::Custom)
        Wanted[Index] = !Step.Postponed;
      else if (Step.Postponed ||
               (Step.isPrecompiledHeader() && Request.UseClang))
        Wanted[Index] = false;
      // An importer must match the BMIs that it loads, chosen or not.
      else if (Step.Unit && Request.Units && !Step.importsModule())
        Wanted[Index] =
            Wanted[Index] && llvm::is_contained(*Request.Units, *Step.Unit);
    }
  }

  Expected<bool> runIfDue(size_t Index) {
    if (!Due[Index])
      return true;
    const Step &Step = Steps[Index];
    ToolResult Result =
        TRY(Step.Kind == Step::Compile ? compile(Step) : runActions(Index));
    const bool Generates = Step.Kind == Step::Custom && !Step.Actions.empty() &&
                           Step.Actions[0].Role == StepCommand::Needed;
    // A program finds a rebuilt library when it starts, so relinking it only
    // proves that it links.
    const bool Relinks = !Request.Quick || !Request.LinkFlags.empty();
    for (const std::string &Output : Step.Outputs)
      if (!Generates || differs(Output, Graph.Baseline, Ctx))
        for (const size_t User : Graph.usersOf(Output))
          if (Relinks || Steps[User].Kind != Step::Link ||
              Step.Kind == Step::Compile || Step.Kind == Step::Archive ||
              Generates)
            Due[User] = true;
    const std::lock_guard Guard(Lock);
    Outputs[Index] = std::move(Result.Output);
    return Result.Succeeded;
  }

  Expected<ToolResult> compile(const Step &Step) const {
    const StepCommand &MainCmd = Step.main();
    Compilation Job{.Directory = MainCmd.Directory,
                    .Object = Step.Outputs[0],
                    .Known = Step.Reads,
                    .Hidden = hiddenReads(Steps, Step),
                    .WritesModule = Step.writesModule()};
    if (Step.Unit) {
      const Unit &Unit = Graph.Proj.Units[*Step.Unit];
      Job.Args = argumentsFor(Request, Graph.Proj, Unit, MainCmd.Args);
      if (Request.UseClang)
        Job.Directory = Unit.Directory;
    } else {
      Job.Args = withoutOutputs(MainCmd.Args);
      if (Step.isPrecompiledHeader())
        llvm::append_range(Job.Args, Request.CompileFlags);
    }
    // GCC uses no precompiled header while modules are on.
    if (Request.Recurring && !Step.writesModule() && !Step.importsModule())
      Job.Args = withoutModuleScanning(std::move(Job.Args));
    if (Job.Args == withoutOutputs(MainCmd.Args))
      Job.ViaCcache = Step.ViaCcache;
    return Ctx.compile(Job);
  }

  Expected<ToolResult> runActions(size_t Index) const {
    const Step &Step = Steps[Index];
    ToolResult Total;
    // Nothing is built from such a step, so it may well be a test.
    const bool IsLast =
        Step.Kind == Step::Custom && !Step.PrecedesCompile &&
        llvm::none_of(Step.Outputs, [&](const std::string &Path) {
          return llvm::any_of(Graph.usersOf(Path), [&](size_t User) {
            return Steps[User].Kind != Step::Custom;
          });
        });
    for (const StepCommand &Cmd : Step.Actions) {
      if (Cmd.Role == StepCommand::Once || Cmd.Role == StepCommand::Test ||
          (Request.Quick && stripsInPlace(Cmd)))
        continue;
      const ToolResult Result =
          TRY(Cmd.Role == StepCommand::Main ? link(Index)
                                            : runAction(Step, Cmd, Ctx));
      if (!Result.Succeeded && IsLast && !Ctx.Until.expired()) {
        Arguments Remove = {"rm", "-rf"};
        llvm::append_range(Remove, Step.Outputs);
        return Ctx.run("/", Remove);
      }
      Total.Output += Result.Output;
      Total.Succeeded = Result.Succeeded;
      if (!Total.Succeeded)
        break;
    }
    return Total;
  }

  /// Tries the request's wishes first, since the plain command surely links.
  Expected<ToolResult> link(size_t Index) const {
    const StepCommand &MainCmd = Steps[Index].main();
    Arguments Plain =
        Request.Quick ? withoutStripping(MainCmd.Args) : MainCmd.Args;
    llvm::append_range(Plain, Request.LinkFlags);
    // AddressSanitizer needs the dynamic loader.
    if (hasPrefixed(Request.LinkFlags, "-fsanitize=address"))
      llvm::erase_if(Plain, [](StringRef Arg) {
        return Arg == "-static" || Arg == "-static-pie";
      });
    std::vector<Arguments> Tries = {withChosenFirst(Index, Plain, true),
                                    withChosenFirst(Index, Plain, false)};
    const bool Quick = Request.Quick && !hasPrefixed(Plain, "-fuse-ld") &&
                       !hasPrefixed(Plain, "-flto") &&
                       stampOf(llvmToolsDir() + "/ld.lld");
    if (Quick) {
      Tries.insert(Tries.begin(), Tries[0]);
      Tries[0].insert(Tries[0].end(), {"-B" + llvmToolsDir(), "-fuse-ld=lld"});
    }
    Tries.erase(std::unique(Tries.begin(), Tries.end()), Tries.end());
    ToolResult Last;
    for (auto [Try, Args] : llvm::enumerate(Tries)) {
      Last = TRY(Ctx.run(MainCmd.Directory, std::move(Args)));
      const bool WasQuick = Quick && Try == 0;
      if (Last.Succeeded && WasQuick)
        Graph.LinksQuickly[Index] = true;
      // A slower linker would miss what new code calls just the same.
      if (Last.Succeeded ||
          (WasQuick && Request.Recurring && Graph.LinksQuickly[Index] &&
           StringRef(Last.Output).contains("undefined symbol: ")))
        break;
    }
    return Last;
  }

  /// Puts the chosen C++ objects before the others; with `FromArchives`, also
  /// those that the link takes from a static library.
  Arguments withChosenFirst(size_t Index, Arguments Args,
                            bool FromArchives) const {
    if (!Request.Units)
      return Args;
    const Program &Linked =
        Graph.Proj.Programs[llvm::find(Graph.StepOfProgram, Index) -
                            Graph.StepOfProgram.begin()];
    const std::string &Directory = Steps[Index].main().Directory;
    auto IsObject = [](StringRef Arg) {
      return !Arg.starts_with("-") &&
             (Arg.ends_with(".o") || Arg.ends_with(".a"));
    };
    const size_t First = llvm::find_if(Args, IsObject) - Args.begin();
    Arguments Ahead;
    for (const size_t Chosen : Linked.Units) {
      const Unit &Unit = Graph.Proj.Units[Chosen];
      if (!Unit.IsCxx || !llvm::is_contained(*Request.Units, Chosen))
        continue;
      const size_t Named = std::erase_if(Args, [&](StringRef Arg) {
        return IsObject(Arg) &&
               Ctx.Tools.Paths.entry(Ctx.Files, Directory, Arg) == Unit.Object;
      });
      if (Named || FromArchives)
        Ahead.push_back(Unit.Object);
    }
    Args.insert(Args.begin() + First, Ahead.begin(), Ahead.end());
    return Args;
  }

  const StepBuilder &Graph;
  const std::vector<Step> &Steps;
  const BuildRequest &Request;
  const BuildContext &Ctx;
  std::vector<bool> Wanted;
  std::vector<std::atomic<bool>> Due;
  std::mutex Lock;
  std::map<size_t, std::string> Outputs;
};

Expected<ToolResult> StepBuilder::rebuild(const BuildRequest &Request,
                                          const BuildContext &Ctx) const {
  return IncrementalBuild(*this, Request, Ctx).run();
}

} // namespace

std::unique_ptr<Builder> makeStepBuilder(std::vector<Step> Steps,
                                         const BuilderSetup &Setup) {
  return std::make_unique<StepBuilder>(std::move(Steps), Setup);
}

Expected<ToolResult> runAction(const Step &Step, const StepCommand &Cmd,
                               const BuildContext &Ctx) {
  Command Invocation = Ctx.command(Cmd.Directory, Cmd.Args);
  if (Step.Kind != Step::Custom &&
      (Cmd.Role == StepCommand::Main || Cmd.Role == StepCommand::Needed))
    return Ctx.run(Invocation);
  // The project's own commands may depend on the locale, and may be missing.
  Invocation.Env = Ctx.Tools.Env;
  if (Invocation.Args[0] != "/bin/sh")
    Invocation.Args.insert(Invocation.Args.begin(),
                           {"/bin/sh", "-c", R"(exec "$@")", "sh"});
  if (!Step.PrecedesCompile || Cmd.Role != StepCommand::Needed)
    Invocation.Limit.Wall = MostForExtras;
  ToolResult Result = TRY(Ctx.run(Invocation));
  return Cmd.Role == StepCommand::Needed || Ctx.Until.expired() ? Result
                                                                : ToolResult();
}

std::vector<std::string> hiddenReads(ArrayRef<Step> Steps, const Step &Step) {
  std::set<std::string> Reads;
  for (const size_t Earlier :
       llvm::concat<const size_t>(Step.Needs, Step.After))
    if (Steps[Earlier].isPrecompiledHeader() && Reads.empty())
      Reads.insert(Steps[Earlier].Reads.begin(), Steps[Earlier].Reads.end());
  for (const size_t Earlier : Step.Needs)
    if (Steps[Earlier].writesModule()) {
      Reads.insert(Steps[Earlier].Outputs.back());
      for (const std::string &Path : Steps[Earlier].Reads)
        if (isModuleFile(Path))
          Reads.insert(Path);
    }
  return {Reads.begin(), Reads.end()};
}

bool differs(const std::string &Path, const Layers &Before,
             const BuildContext &Ctx) {
  const std::optional<Stamp> Old = Before.stamp(Path);
  const std::optional<Stamp> New = Ctx.Files.stamp(Path);
  if (!Old || !New || Old->Size != New->Size)
    return Old || New;
  return Old->Modified != New->Modified && Old->isFile() &&
         expectedToOptional(Before.read(Path)) !=
             expectedToOptional(Ctx.Files.read(Path));
}

} // namespace repair
