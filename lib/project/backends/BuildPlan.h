// The steps of a build, sorted by kind, that we can run ourselves.
#pragma once

#include "project/Project.h"
#include "project/backends/Rule.h"
#include "project/database/Flags.h"
#include "project/database/PathCache.h"

namespace repair {

/// One command of a step.
struct StepCommand {
  enum Purpose {
    /// The compiler or the linker.
    Main,
    /// The step fails without it.
    Needed,
    /// The project's own, before or after a link. It may fail.
    Extra,
    /// As `Extra`, but its result does not depend on a patch.
    Once,
    /// It runs tests, so we do not.
    Test,
  };
  Purpose Role = Needed;
  std::string Directory;
  Arguments Args;
  /// The words of `Args`, or of the script in them.
  Arguments Words;
};

struct Step {
  enum Type { Compile, Archive, Link, Custom };
  Type Kind = Custom;
  /// Canonical, but that an output that is a link is named as itself.
  std::vector<std::string> Outputs, Inputs;
  std::vector<StepCommand> Actions;
  /// Earlier steps: those that make its inputs, and those it only waits for.
  std::vector<size_t> Needs, After;
  /// As `Rule::Shown`.
  std::string Shown;
  /// Whether the default build has it.
  bool Required = false;
  /// Whether some compiler runs after it.
  bool PrecedesCompile = false;
  /// It is not up to date, or follows one that is not, and no build runs it.
  bool Postponed = false;

  std::optional<size_t> Unit;
  /// All that the compiler read, once that is known.
  std::vector<std::string> Reads;
  /// The project's own command, if it compiles through ccache.
  Arguments ViaCcache;

  const StepCommand &main() const {
    return *llvm::find_if(Actions, [](const StepCommand &Cmd) {
      return Cmd.Role == StepCommand::Main;
    });
  }
  bool isLibrary() const {
    return Kind == Link && llvm::is_contained(main().Args, "-shared");
  }
  bool isExecutable() const { return Kind == Link && !isLibrary(); }
  /// It only names other steps, or runs tests.
  bool makesNothing() const {
    return Kind == Custom && llvm::all_of(Actions, [](const StepCommand &Cmd) {
             return Cmd.Role == StepCommand::Test;
           });
  }
  /// A C++ module's interface, which is compiled to an object and a BMI.
  bool writesModule() const {
    return Kind == Compile && Outputs.size() > 1 &&
           isModuleFile(Outputs.back());
  }
  bool importsModule() const {
    return Kind == Compile && llvm::any_of(Inputs, isModuleFile);
  }

  bool isPrecompiledHeader() const {
    return Kind == Compile && (StringRef(Outputs[0]).ends_with(".gch") ||
                               StringRef(Outputs[0]).ends_with(".pch"));
  }
};

/// Gives the words that the shell makes of a command with expansions in it.
using ExpandWords = llvm::function_ref<Expected<Arguments>(
    const std::string &Directory, const std::string &Text)>;

struct PlanInput {
  const RuleSet &Rules;
  const Project &Proj;
  const Layers &Files;
  PathCache &Paths;
  ExpandWords Expand;
};

/// Tells a rule's kind and its actions. `Compilers` are the database's.
Expected<Step> makeStep(const Rule &Source, const PlanInput &Input,
                        const std::set<std::string> &Compilers);

/// The steps of the default build and of the test programs that it leaves
/// out, each after those that it needs.
Expected<std::vector<Step>> makePlan(const PlanInput &Input);

/// Fills in the programs, and drops the units that no step has built.
void describePrograms(Project &Proj, std::vector<Step> &Steps,
                      const Environment &Env);

} // namespace repair
