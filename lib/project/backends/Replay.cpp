#include "project/backends/Replay.h"

#include "project/backends/Schedule.h"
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
bool stripsInPlace(const Action &What) {
  if (What.Role != Action::Extra || What.Words.empty())
    return false;
  const StringRef Tool = StringRef(What.Words[0]).rtrim("0123456789-");
  if (Tool.ends_with("strip"))
    return !hasPrefixed(What.Words, "-o");
  const auto IsFile = [](StringRef Word) { return !Word.starts_with("-"); };
  return Tool.ends_with("objcopy") && hasPrefixed(What.Words, "--strip-") &&
         llvm::count_if(llvm::drop_begin(What.Words), IsFile) == 1;
}

class Replayer final : public Builder {
public:
  Replayer(std::vector<Step> Built, const Opening &Open)
      : Steps(std::move(Built)), Proj(Open.Proj), Baseline(Open.Baseline),
        StepOfUnit(Proj.Units.size()), Makers(Steps.size()),
        LinksQuickly(Steps.size()) {
    llvm::StringMap<size_t> MakerOf;
    for (size_t Index = 0; Index < Steps.size(); ++Index) {
      const Step &Each = Steps[Index];
      if (Each.Unit)
        StepOfUnit[*Each.Unit] = Index;
      if (Each.Kind == Step::Link)
        StepOfProgram.push_back(Index);
      if (!isReplayed(Each))
        continue;
      for (const std::string &Path :
           llvm::concat<const std::string>(Each.Inputs, Each.Reads)) {
        if (!isWithin(Open.Tools.Trees, Path))
          continue;
        const auto Maker = MakerOf.find(Path);
        if (Maker != MakerOf.end())
          Makers[Index].push_back(Maker->second);
        Users[Maker != MakerOf.end()
                  ? Path
                  : Open.Tools.Known.real(Baseline, "/", Path)]
            .push_back(Index);
      }
      // CMake states a source as the output of a rule that does nothing.
      if (!Each.Actions.empty() || !Each.Inputs.empty())
        for (const std::string &Path : Each.Outputs)
          MakerOf[Path] = Index;
    }
  }

  Expected<ToolResult> rebuild(const BuildRequest &Request,
                               const Site &At) const override;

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
  bool isReplayed(const Step &Each) const {
    return Each.Kind != Step::Custom || Each.Actions.empty() ||
           (!StringRef(Each.Outputs[0]).ends_with(".ddi") &&
            llvm::any_of(Each.Outputs, [&](const std::string &Path) {
              return Baseline.stamp(Path).has_value();
            }));
  }

  llvm::StringMap<std::vector<size_t>> Users;
};

/// One request. A step runs if it is wanted and something it takes in changed.
class Replay {
public:
  Replay(const Replayer &Graph, const BuildRequest &Request, const Site &At)
      : Graph(Graph), Steps(Graph.Steps), Request(Request), At(At),
        Wanted(Steps.size(), Request.Programs.empty()), Due(Steps.size()) {}

  Expected<ToolResult> run() {
    chooseWanted();
    for (const auto &[File, Text] : Request.Files)
      for (const size_t User : Graph.usersOf(joinPath(Graph.Proj.Root, File)))
        Due[User] = true;
    for (const size_t Unit : Request.Units.value_or(std::vector<size_t>()))
      Due[Graph.StepOfUnit[Unit]] = true;
    Schedule Reached;
    for (size_t Index = 0; Index < Steps.size(); ++Index)
      if (Wanted[Index] &&
          (Due[Index] || llvm::any_of(Graph.Makers[Index], [&](size_t Maker) {
             return Reached.contains(Maker);
           })))
        Reached[Index] = Graph.Makers[Index];
    const auto Failed = TRY(runSchedule(
        Reached, At.Tools.Jobs, [&](size_t Index) { return runIfDue(Index); }));
    ToolResult Result{.Succeeded = Failed.empty()};
    for (const auto &[Index, Text] : Said)
      Result.Said += Text;
    return Result;
  }

private:
  void chooseWanted() {
    std::vector<bool> Linked(Graph.Proj.Programs.size());
    for (const Program &Each : Graph.Proj.Programs)
      for (const size_t Library : Each.Libraries)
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
      const Step &Each = Steps[Index];
      if (Each.Kind == Step::Custom)
        Wanted[Index] = true;
      else if (Each.isPrecompiledHeader() && Request.UseClang)
        Wanted[Index] = false;
      else if (Each.Unit && Request.Units)
        Wanted[Index] =
            Wanted[Index] && llvm::is_contained(*Request.Units, *Each.Unit);
    }
  }

  Expected<bool> runIfDue(size_t Index) {
    if (!Due[Index])
      return true;
    const Step &Each = Steps[Index];
    ToolResult Result =
        TRY(Each.Kind == Step::Compile ? compile(Each) : runActions(Index));
    const bool Generates = Each.Kind == Step::Custom && !Each.Actions.empty() &&
                           Each.Actions[0].Role == Action::Needed;
    // A program finds a rebuilt library when it starts, so relinking it only
    // proves that it links.
    const bool Relinks = !Request.Quick || !Request.LinkFlags.empty();
    for (const std::string &Output : Each.Outputs)
      if (!Generates || differs(Output, Graph.Baseline, At))
        for (const size_t User : Graph.usersOf(Output))
          if (Relinks || Steps[User].Kind != Step::Link ||
              Each.Kind == Step::Compile || Each.Kind == Step::Archive ||
              Generates)
            Due[User] = true;
    const std::lock_guard Guard(Lock);
    Said[Index] = std::move(Result.Said);
    return Result.Succeeded;
  }

  Expected<ToolResult> compile(const Step &Each) const {
    const Action &Own = Each.main();
    Compilation What{.Directory = Own.Directory,
                     .Object = Each.Outputs[0],
                     .Known = Each.Reads,
                     .Hidden = hiddenReads(Steps, Each)};
    if (Each.Unit) {
      const Unit &Of = Graph.Proj.Units[*Each.Unit];
      What.Args = argumentsFor(Request, Graph.Proj, Of, Own.Args);
      if (Request.UseClang)
        What.Directory = Of.Directory;
    } else {
      What.Args = withoutOutputs(Own.Args);
      if (Each.isPrecompiledHeader())
        llvm::append_range(What.Args, Request.CompileFlags);
    }
    return At.compile(What);
  }

  Expected<ToolResult> runActions(size_t Index) const {
    const Step &Each = Steps[Index];
    ToolResult All;
    // Nothing is built from such a step, so it may well be a test.
    const bool IsLast =
        Each.Kind == Step::Custom && !Each.PrecedesCompile &&
        llvm::none_of(Each.Outputs, [&](const std::string &Path) {
          return llvm::any_of(Graph.usersOf(Path), [&](size_t User) {
            return Steps[User].Kind != Step::Custom;
          });
        });
    for (const Action &Next : Each.Actions) {
      if (Next.Role == Action::Once || Next.Role == Action::Test ||
          (Request.Quick && stripsInPlace(Next)))
        continue;
      const ToolResult One = TRY(
          Next.Role == Action::Main ? link(Index) : runAction(Each, Next, At));
      if (!One.Succeeded && IsLast && !At.Until.expired()) {
        Arguments Remove = {"rm", "-rf"};
        llvm::append_range(Remove, Each.Outputs);
        return At.run("/", Remove);
      }
      All.Said += One.Said;
      All.Succeeded = One.Succeeded;
      if (!All.Succeeded)
        break;
    }
    return All;
  }

  /// Tries the request's wishes first, since the plain command surely links.
  Expected<ToolResult> link(size_t Index) const {
    const Action &Own = Steps[Index].main();
    Arguments Plain = Request.Quick ? withoutStripping(Own.Args) : Own.Args;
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
                       stampOf(REPAIR_LLVM_BINARY_DIR "/ld.lld");
    if (Quick) {
      Tries.insert(Tries.begin(), Tries[0]);
      Tries[0].insert(Tries[0].end(),
                      {"-B" REPAIR_LLVM_BINARY_DIR, "-fuse-ld=lld"});
    }
    Tries.erase(std::unique(Tries.begin(), Tries.end()), Tries.end());
    ToolResult Last;
    for (auto [Try, Args] : llvm::enumerate(Tries)) {
      Last = TRY(At.run(Own.Directory, std::move(Args)));
      const bool WasQuick = Quick && Try == 0;
      if (Last.Succeeded && WasQuick)
        Graph.LinksQuickly[Index] = true;
      // A slower linker would miss what new code calls just the same.
      if (Last.Succeeded ||
          (WasQuick && Request.Recurring && Graph.LinksQuickly[Index] &&
           StringRef(Last.Said).contains("undefined symbol: ")))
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
      const Unit &Of = Graph.Proj.Units[Chosen];
      if (!Of.IsCxx || !llvm::is_contained(*Request.Units, Chosen))
        continue;
      const size_t Named = std::erase_if(Args, [&](StringRef Arg) {
        return IsObject(Arg) &&
               At.Tools.Known.entry(At.Files, Directory, Arg) == Of.Object;
      });
      if (Named || FromArchives)
        Ahead.push_back(Of.Object);
    }
    Args.insert(Args.begin() + First, Ahead.begin(), Ahead.end());
    return Args;
  }

  const Replayer &Graph;
  const std::vector<Step> &Steps;
  const BuildRequest &Request;
  const Site &At;
  std::vector<bool> Wanted;
  std::vector<std::atomic<bool>> Due;
  std::mutex Lock;
  std::map<size_t, std::string> Said;
};

Expected<ToolResult> Replayer::rebuild(const BuildRequest &Request,
                                       const Site &At) const {
  return Replay(*this, Request, At).run();
}

} // namespace

std::unique_ptr<Builder> makeReplayer(std::vector<Step> Steps,
                                      const Opening &Open) {
  return std::make_unique<Replayer>(std::move(Steps), Open);
}

Expected<ToolResult> runAction(const Step &Of, const Action &What,
                               const Site &At) {
  Command Run = At.command(What.Directory, What.Args);
  if (Of.Kind != Step::Custom &&
      (What.Role == Action::Main || What.Role == Action::Needed))
    return At.run(Run);
  // The project's own commands may depend on the locale, and may be missing.
  Run.Env = At.Tools.Env;
  if (Run.Args[0] != "/bin/sh")
    Run.Args.insert(Run.Args.begin(), {"/bin/sh", "-c", R"(exec "$@")", "sh"});
  if (!Of.PrecedesCompile || What.Role != Action::Needed)
    Run.Limit.Wall = MostForExtras;
  ToolResult Result = TRY(At.run(Run));
  return What.Role == Action::Needed || At.Until.expired() ? Result
                                                           : ToolResult();
}

std::vector<std::string> hiddenReads(ArrayRef<Step> Steps, const Step &Of) {
  for (const size_t Earlier : llvm::concat<const size_t>(Of.Needs, Of.After))
    if (Steps[Earlier].isPrecompiledHeader())
      return Steps[Earlier].Reads;
  return {};
}

bool differs(const std::string &Path, const Layers &Before, const Site &At) {
  const std::optional<Stamp> Old = Before.stamp(Path);
  const std::optional<Stamp> New = At.Files.stamp(Path);
  if (!Old || !New || Old->Size != New->Size)
    return Old || New;
  return Old->Modified != New->Modified && Old->isFile() &&
         expectedToOptional(Before.read(Path)) !=
             expectedToOptional(At.Files.read(Path));
}

} // namespace repair
