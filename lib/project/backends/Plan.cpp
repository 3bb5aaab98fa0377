#include "project/backends/Plan.h"

#include "support/Files.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

class Planner {
public:
  explicit Planner(const PlanInput &In)
      : In(In), Placed(In.Rules.Rules.size()), Seen(Placed.size()) {
    for (size_t Index = 0; Index < In.Rules.Rules.size(); ++Index)
      for (const std::string &Output : In.Rules.Rules[Index].Outputs)
        Makers.try_emplace(name(Output), Index);
    for (size_t Index = 0; Index < In.Proj.Units.size(); ++Index) {
      Compilers.insert(In.Proj.Units[Index].Args[0]);
      Units.try_emplace(In.Proj.Units[Index].Object, Index);
    }
  }

  Expected<std::vector<Step>> plan() {
    TRY(place(In.Rules.Defaults));
    for (Step &Each : Steps)
      Each.Required = true;
    for (size_t Index = 0; Index < Seen.size(); ++Index)
      if (!Seen[Index] && isWantedToo(In.Rules.Rules[Index]))
        TRY(place(In.Rules.Rules[Index].Outputs));
    for (const Step &Each : llvm::reverse(Steps))
      if (Each.Kind == Step::Compile || Each.PrecedesCompile)
        for (const size_t Earlier :
             llvm::concat<const size_t>(Each.Needs, Each.After))
          Steps[Earlier].PrecedesCompile = true;
    return std::move(Steps);
  }

private:
  std::string name(StringRef Path) const {
    return In.Known.entry(In.Files, In.Rules.Directory, Path);
  }

  /// Whether it links a program outside the default build that the user has
  /// built, or that seems to be a test.
  bool isWantedToo(const Rule &Each) const {
    const StringRef Output = Each.Outputs[0];
    if (Output == "meson-test-prereq")
      return true;
    if (llvm::none_of(Each.Inputs, [&](StringRef Input) {
          return Input.ends_with(".o") && Units.contains(name(Input));
        }))
      return false;
    const bool IsTest =
        !Output.contains("_deps/") && (Output.contains_insensitive("test") ||
                                       Output.contains_insensitive("check"));
    if (!IsTest && !In.Files.stamp(name(Output)))
      return false;
    const auto Made = expectedToOptional(makeStep(Each, In, Compilers));
    return Made && Made->Kind == Step::Link;
  }

  /// Places the steps that make the paths, and gives their indices. It leaves
  /// out one that would close a cycle.
  Expected<std::vector<size_t>> place(ArrayRef<std::string> Paths) {
    std::vector<size_t> Indices;
    for (const std::string &Path : Paths) {
      const auto Maker = Makers.find(name(Path));
      if (Maker == Makers.end())
        continue;
      if (!Seen[Maker->second])
        TRY(placeRule(Maker->second));
      if (Placed[Maker->second])
        Indices.push_back(*Placed[Maker->second]);
    }
    return Indices;
  }

  Error placeRule(size_t Index) {
    Seen[Index] = true;
    const Rule &From = In.Rules.Rules[Index];
    Step Made = TRY(makeStep(From, In, Compilers));
    Made.After = TRY(place(From.OrderOnly));
    Made.Needs = TRY(place(From.Inputs));
    if (Made.Kind == Step::Compile && Units.contains(Made.Outputs[0]))
      Made.Unit = Units.at(Made.Outputs[0]);
    Placed[Index] = Steps.size();
    Steps.push_back(std::move(Made));
    return Error::success();
  }

  const PlanInput &In;
  llvm::StringMap<size_t> Makers, Units;
  std::set<std::string> Compilers;
  std::vector<std::optional<size_t>> Placed;
  std::vector<bool> Seen;
  std::vector<Step> Steps;
};

bool handlesFiles(const Action &Each) {
  const StringRef Tool = llvm::sys::path::filename(Each.Words[0]);
  if (Tool == "cmake" && Each.Words.size() > 2 && Each.Words[1] == "-E")
    return !llvm::is_contained({"env", "chdir", "time"}, Each.Words[2]);
  return Tool.contains("strip") || Tool.contains("obj") ||
         llvm::is_contained({"cp", "mv", "ln", "rm", "chmod", "install", "echo",
                             "patchelf", "size", "nm", "ls"},
                            Tool);
}

/// The executables that a command starts, by the index of their link step.
class Starts {
public:
  explicit Starts(ArrayRef<Step> Steps) {
    for (size_t Index = 0; Index < Steps.size(); ++Index)
      if (Steps[Index].isExecutable())
        Executables[Steps[Index].Outputs[0]] = Index;
  }

  std::optional<size_t> program(const Action &Each) const {
    if (Each.Words.empty() || handlesFiles(Each))
      return std::nullopt;
    for (const std::string &Word : Each.Words)
      if (const auto Found =
              Executables.find(canonicalPath(Each.Directory, Word));
          Found != Executables.end())
        return Found->second;
    return std::nullopt;
  }

  /// Whether the action is there to run tests, and not to make anything.
  bool runsTests(const Step &In, const Action &Each) const {
    // A target of CMake's that makes no file has this in its place.
    const bool IsUtility =
        In.Outputs.size() == 1 &&
        StringRef(In.Outputs[0]).rsplit('/').first.contains("/CMakeFiles");
    if (Each.Role != Action::Extra && !(In.Kind == Step::Custom && IsUtility))
      return false;
    return program(Each) || llvm::any_of(Each.Words, [](StringRef Word) {
             return llvm::sys::path::filename(Word) == "ctest";
           });
  }

private:
  llvm::StringMap<size_t> Executables;
};

/// Adds what the link or archive step takes in.
void collectParts(ArrayRef<Step> Steps, size_t Index, bool WithUnits,
                  std::set<size_t> &Units, std::set<size_t> &Libraries) {
  for (const size_t Earlier : Steps[Index].Needs) {
    const Step &Part = Steps[Earlier];
    if (Part.Unit && WithUnits)
      Units.insert(*Part.Unit);
    else if (Part.isLibrary() && Libraries.insert(Earlier).second)
      collectParts(Steps, Earlier, false, Units, Libraries);
    else if (Part.Kind == Step::Archive ||
             (Part.Kind == Step::Custom &&
              (Part.Actions.empty() || Part.Actions[0].Role == Action::Once)))
      collectParts(Steps, Earlier, WithUnits, Units, Libraries);
  }
}

void dropUnbuiltUnits(Project &Proj, std::vector<Step> &Steps) {
  std::map<size_t, Step *> Built;
  for (Step &Each : Steps)
    if (Each.Unit)
      Built[*Each.Unit] = &Each;
  std::vector<Unit> Kept;
  for (const auto &[Index, By] : Built) {
    By->Unit = Kept.size();
    Kept.push_back(std::move(Proj.Units[Index]));
  }
  Proj.Units = std::move(Kept);
}

} // namespace

Expected<std::vector<Step>> makePlan(const PlanInput &In) {
  std::vector<Step> Steps = TRY(Planner(In).plan());
  const Starts Started(Steps);
  for (Step &Each : Steps)
    for (Action &Run : Each.Actions)
      if (Started.runsTests(Each, Run)) {
        // A program that runs before a compiler does may be writing its input.
        const bool Generates = Each.PrecedesCompile && Started.program(Run) &&
                               !Each.isLibrary() && Each.Kind != Step::Archive;
        Run.Role = Generates ? Action::Extra : Action::Test;
      }
  return Steps;
}

void describePrograms(Project &Proj, std::vector<Step> &Steps,
                      const Environment &Env) {
  dropUnbuiltUnits(Proj, Steps);
  std::map<size_t, size_t> ProgramOf;
  for (size_t Index = 0; Index < Steps.size(); ++Index) {
    if (Steps[Index].Kind != Step::Link)
      continue;
    std::set<size_t> Units;
    std::set<size_t> Libraries;
    collectParts(Steps, Index, true, Units, Libraries);
    Program Made{.Path = Steps[Index].Outputs[0],
                 .IsLibrary = Steps[Index].isLibrary(),
                 .Units = {Units.begin(), Units.end()}};
    for (const size_t Library : Libraries)
      Made.Libraries.push_back(ProgramOf.at(Library));
    ProgramOf[Index] = Proj.Programs.size();
    Proj.Programs.push_back(std::move(Made));
  }
  const Starts Started(Steps);
  for (const Step &Each : Steps)
    for (const Action &Run : Each.Actions)
      if (const auto Link =
              Run.Role == Action::Test ? Started.program(Run) : std::nullopt) {
        Command Post{.Args = Run.Args, .Directory = Run.Directory, .Env = Env};
        Post.Args[0] = StringRef(Post.Args[0]).contains('/')
                           ? joinPath(Run.Directory, Post.Args[0])
                           : Post.Args[0];
        Proj.Programs[ProgramOf.at(*Link)].PostBuildRuns.push_back(
            std::move(Post));
      }
}

} // namespace repair
