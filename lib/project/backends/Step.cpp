#include "project/backends/BuildPlan.h"

#include "support/Files.h"
#include "support/Shell.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

using llvm::sys::path::filename;

struct PlacedCommand : ShellCommand {
  std::string Directory;
  /// Which of the rule's scripts it is from.
  size_t Script = 0;

  bool isCMakeTool(StringRef Tool) const {
    return Words.size() > 2 && Words[1] == "-E" && Words[2] == Tool;
  }
  StepCommand as(StepCommand::Purpose Role) const {
    const bool Direct = !NeedsShell && (Role == StepCommand::Needed ||
                                        StringRef(Words[0]).contains('/'));
    return {Role, Directory, Direct ? Words : Arguments{"/bin/sh", "-c", Text},
            Words};
  }
};

bool isObjectName(StringRef Path) {
  return Path.ends_with(".o") || Path.ends_with(".obj");
}

/// `CTEST_USE_LAUNCHERS` and CMake's instrumentation run every command as
/// `ctest --launch ... -- COMMAND`.
ShellCommand withoutCTestLauncher(ShellCommand Cmd) {
  if (Cmd.Words.size() < 2 || filename(Cmd.Words[0]) != "ctest" ||
      !llvm::is_contained({"--launch", "--instrument"}, Cmd.Words[1]))
    return Cmd;
  std::vector<ShellCommand> Inner =
      splitShell(StringRef(Cmd.Text).split(" -- ").second);
  return Inner.size() == 1 ? withoutCTestLauncher(std::move(Inner[0])) : Cmd;
}

class StepMaker {
public:
  StepMaker(const Rule &Source, const PlanInput &Input,
            const std::set<std::string> &Compilers)
      : Source(Source), Input(Input), Compilers(Compilers) {}

  Expected<Step> make() {
    for (const std::string &Path : Source.Outputs)
      if (std::string Name = name(Input.Rules.Directory, Path);
          !llvm::is_contained(Result.Outputs, Name))
        Result.Outputs.push_back(std::move(Name));
    for (const std::string &Path : Source.Inputs)
      Result.Inputs.push_back(name(Input.Rules.Directory, Path));
    Result.Shown = Source.Shown;
    splitScripts();
    const auto Driver = llvm::find_if(
        Chain, [&](const PlacedCommand &Cmd) { return drivesCompiler(Cmd); });
    if (Driver != Chain.end())
      TRY(makeCompileOrLink(*Driver));
    if (Result.Kind == Step::Custom)
      makeOther();
    return std::move(Result);
  }

private:
  std::string name(StringRef Directory, StringRef Path) const {
    return Input.Paths.entry(Input.Files, Directory, Path);
  }

  void splitScripts() {
    for (size_t Script = 0; Script < Source.Scripts.size(); ++Script) {
      std::string Directory = Input.Rules.Directory;
      for (ShellCommand &Cmd : splitShell(Source.Scripts[Script]))
        if (Cmd.Words[0] == "cd" && Cmd.Words.size() == 2 && !Cmd.NeedsShell)
          Directory = Input.Paths.real(Input.Files, Directory, Cmd.Words[1]);
        else if (Cmd.Words != Arguments{":"})
          Chain.push_back(
              {withoutCTestLauncher(std::move(Cmd)), Directory, Script});
    }
  }

  bool drivesCompiler(const PlacedCommand &Cmd) const {
    const StringRef Output = valueOfFlag(Cmd.Words, "-o");
    const bool UsesFile = Cmd.Words.size() == 2 && Cmd.Words[1][0] == '@';
    if (!UsesFile &&
        (Output.empty() || name(Cmd.Directory, Output) != Result.Outputs[0]))
      return false;
    const std::string Program = withoutLaunchers(Cmd.Words)[0];
    return isCompiler(Program) || Compilers.contains(Program);
  }

  Error makeCompileOrLink(const PlacedCommand &Driver) {
    const bool Compiles = llvm::is_contained(Driver.Words, "-c");
    if (Compiles ? Chain.size() > 1
                 : isObjectName(Result.Outputs[0]) ||
                       llvm::none_of(Result.Inputs, [](StringRef Input) {
                         return isObjectName(Input) || Input.ends_with(".a");
                       }))
      return Error::success();
    Result.Kind = Compiles ? Step::Compile : Step::Link;
    Arguments Words = Driver.Words;
    if (Driver.NeedsShell &&
        StringRef(Driver.Text).find_first_of("$`") != StringRef::npos)
      Words = TRY(Input.Expand(Driver.Directory, Driver.Text));
    if (Compiles && runsCcache(Words))
      Result.ViaCcache = Words;
    Words = TRY(expandResponseFiles(withoutLaunchers(Words), Driver.Directory,
                                    Input.Files));
    std::erase_if(Words, [](StringRef Word) {
      return Word.starts_with("-fdiagnostics-color");
    });
    for (const PlacedCommand &Cmd : Chain)
      Result.Actions.push_back(
          &Cmd == &Driver ? StepCommand{StepCommand::Main, Cmd.Directory, Words}
                          : sideCommand(Cmd));
    return Error::success();
  }

  /// A command that comes with a link, but is not the link.
  static StepCommand sideCommand(const PlacedCommand &Cmd) {
    // `gtest_discover_tests` before and since CMake 4.4.
    const bool ListsTests =
        StringRef(Cmd.Text).contains("TEST_EXECUTABLE=") ||
        valueOfFlag(Cmd.Words, "-P").ends_with("_discovery.cmake");
    const bool MakesLinks = Cmd.isCMakeTool("cmake_symlink_library") ||
                            Cmd.isCMakeTool("cmake_symlink_executable");
    return Cmd.as(ListsTests || MakesLinks ? StepCommand::Once
                                           : StepCommand::Extra);
  }

  static bool archives(const PlacedCommand &Cmd) {
    const Arguments Words = withoutLaunchers(Cmd.Words);
    const StringRef Tool =
        filename(Words.empty() ? StringRef() : StringRef(Words[0]))
            .rtrim("0123456789")
            .rtrim('-');
    return Tool == "ar" || Tool.ends_with("-ar");
  }

  void makeArchive(size_t Script) {
    Result.Kind = Step::Archive;
    // `ar` adds to what is there, and CMake's own ways to remove it are slow.
    Result.Actions.push_back({StepCommand::Needed,
                              Input.Rules.Directory,
                              {"rm", "-f", Result.Outputs[0]}});
    for (const PlacedCommand &Cmd : Chain)
      if (Cmd.Script != Script) {
        if (!StringRef(Cmd.Text).contains("cmake_clean_target.cmake"))
          Result.Actions.push_back(sideCommand(Cmd));
      } else if (!Cmd.isCMakeTool("rm") && Cmd.Words[0] != "rm") {
        Result.Actions.push_back(Cmd.as(StepCommand::Needed));
      }
  }

  void makeOther() {
    if (Chain.empty())
      return;
    if (const auto Archiver = llvm::find_if(Chain, archives);
        Archiver != Chain.end() &&
        StringRef(Result.Outputs[0]).ends_with(".a") &&
        llvm::any_of(Result.Inputs, isObjectName))
      return makeArchive(Archiver->Script);
    // These only give a library another name, or list its symbols.
    if (sideCommand(Chain[0]).Role == StepCommand::Once ||
        StringRef(Result.Outputs[0]).ends_with(".symbols")) {
      for (const PlacedCommand &Cmd : Chain)
        Result.Actions.push_back(Cmd.Script == Chain[0].Script
                                     ? Cmd.as(StepCommand::Once)
                                     : sideCommand(Cmd));
      return;
    }
    for (size_t Script = 0; Script < Source.Scripts.size(); ++Script) {
      StepCommand Whole{StepCommand::Needed,
                        Input.Rules.Directory,
                        {"/bin/sh", "-c", Source.Scripts[Script]}};
      std::vector<const PlacedCommand *> Parts;
      for (const PlacedCommand &Cmd : Chain)
        if (Cmd.Script == Script) {
          Parts.push_back(&Cmd);
          llvm::append_range(Whole.Words, Cmd.Words);
        }
      const bool Simple = Parts.size() == 1 && !Parts[0]->NeedsShell;
      Result.Actions.push_back(Simple ? Parts[0]->as(StepCommand::Extra)
                                      : Whole);
      Result.Actions.back().Role = StepCommand::Needed;
    }
  }

  const Rule &Source;
  const PlanInput &Input;
  const std::set<std::string> &Compilers;
  std::vector<PlacedCommand> Chain;
  Step Result;
};

} // namespace

Expected<Step> makeStep(const Rule &Source, const PlanInput &Input,
                        const std::set<std::string> &Compilers) {
  return StepMaker(Source, Input, Compilers).make();
}

} // namespace repair
