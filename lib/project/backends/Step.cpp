#include "project/backends/Plan.h"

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
  Action as(Action::Purpose Role) const {
    const bool Direct = !NeedsShell && (Role == Action::Needed ||
                                        StringRef(Words[0]).contains('/'));
    return {Role, Directory, Direct ? Words : Arguments{"/bin/sh", "-c", Text},
            Words};
  }
};

bool isObjectName(StringRef Path) {
  return Path.ends_with(".o") || Path.ends_with(".obj");
}

class StepMaker {
public:
  StepMaker(const Rule &From, const PlanInput &In,
            const std::set<std::string> &Compilers)
      : From(From), In(In), Compilers(Compilers) {}

  Expected<Step> make() {
    for (const std::string &Path : From.Outputs)
      if (std::string Name = name(In.Rules.Directory, Path);
          !llvm::is_contained(Made.Outputs, Name))
        Made.Outputs.push_back(std::move(Name));
    for (const std::string &Path : From.Inputs)
      Made.Inputs.push_back(name(In.Rules.Directory, Path));
    Made.Shown = From.Shown;
    splitScripts();
    const auto Driver = llvm::find_if(
        Chain, [&](const PlacedCommand &Each) { return drivesCompiler(Each); });
    if (Driver != Chain.end())
      TRY(makeCompileOrLink(*Driver));
    if (Made.Kind == Step::Custom)
      makeOther();
    return std::move(Made);
  }

private:
  std::string name(StringRef Directory, StringRef Path) const {
    return In.Known.entry(In.Files, Directory, Path);
  }

  void splitScripts() {
    for (size_t Script = 0; Script < From.Scripts.size(); ++Script) {
      std::string Directory = In.Rules.Directory;
      for (ShellCommand &Next : splitShell(From.Scripts[Script]))
        if (Next.Words[0] == "cd" && Next.Words.size() == 2 && !Next.NeedsShell)
          Directory = In.Known.real(In.Files, Directory, Next.Words[1]);
        else if (Next.Words != Arguments{":"})
          Chain.push_back({std::move(Next), Directory, Script});
    }
  }

  bool drivesCompiler(const PlacedCommand &Each) const {
    const StringRef Output = valueOfFlag(Each.Words, "-o");
    const bool UsesFile = Each.Words.size() == 2 && Each.Words[1][0] == '@';
    if (!UsesFile &&
        (Output.empty() || name(Each.Directory, Output) != Made.Outputs[0]))
      return false;
    const std::string Program = withoutLaunchers(Each.Words)[0];
    return isCompiler(Program) || Compilers.contains(Program);
  }

  Error makeCompileOrLink(const PlacedCommand &Driver) {
    const bool Compiles = llvm::is_contained(Driver.Words, "-c");
    if (Compiles ? Chain.size() > 1
                 : isObjectName(Made.Outputs[0]) ||
                       llvm::none_of(Made.Inputs, [](StringRef Input) {
                         return isObjectName(Input) || Input.ends_with(".a");
                       }))
      return Error::success();
    Made.Kind = Compiles ? Step::Compile : Step::Link;
    Arguments Words = Driver.Words;
    if (Driver.NeedsShell &&
        StringRef(Driver.Text).find_first_of("$`") != StringRef::npos)
      Words = TRY(In.Expand(Driver.Directory, Driver.Text));
    Words = TRY(expandResponseFiles(withoutLaunchers(Words), Driver.Directory,
                                    In.Files));
    std::erase_if(Words, [](StringRef Word) {
      return Word.starts_with("-fdiagnostics-color");
    });
    for (const PlacedCommand &Each : Chain)
      Made.Actions.push_back(&Each == &Driver
                                 ? Action{Action::Main, Each.Directory, Words}
                                 : aside(Each));
    return Error::success();
  }

  /// A command that comes with a link, but is not the link.
  static Action aside(const PlacedCommand &Each) {
    const bool ListsTests = StringRef(Each.Text).contains("TEST_EXECUTABLE=");
    const bool MakesLinks = Each.isCMakeTool("cmake_symlink_library") ||
                            Each.isCMakeTool("cmake_symlink_executable");
    return Each.as(ListsTests || MakesLinks ? Action::Once : Action::Extra);
  }

  static bool archives(const PlacedCommand &Each) {
    const Arguments Words = withoutLaunchers(Each.Words);
    const StringRef Tool =
        filename(Words.empty() ? StringRef() : StringRef(Words[0]))
            .rtrim("0123456789")
            .rtrim('-');
    return Tool == "ar" || Tool.ends_with("-ar");
  }

  void makeArchive(size_t Script) {
    Made.Kind = Step::Archive;
    // `ar` adds to what is there, and CMake's own ways to remove it are slow.
    Made.Actions.push_back(
        {Action::Needed, In.Rules.Directory, {"rm", "-f", Made.Outputs[0]}});
    for (const PlacedCommand &Each : Chain)
      if (Each.Script != Script) {
        if (!StringRef(Each.Text).contains("cmake_clean_target.cmake"))
          Made.Actions.push_back(aside(Each));
      } else if (!Each.isCMakeTool("rm") && Each.Words[0] != "rm") {
        Made.Actions.push_back(Each.as(Action::Needed));
      }
  }

  void makeOther() {
    if (Chain.empty())
      return;
    if (const auto Archiver = llvm::find_if(Chain, archives);
        Archiver != Chain.end() && StringRef(Made.Outputs[0]).ends_with(".a") &&
        llvm::any_of(Made.Inputs, isObjectName))
      return makeArchive(Archiver->Script);
    // These only give a library another name, or list its symbols.
    if (aside(Chain[0]).Role == Action::Once ||
        StringRef(Made.Outputs[0]).ends_with(".symbols")) {
      for (const PlacedCommand &Each : Chain)
        Made.Actions.push_back(Each.Script == Chain[0].Script
                                   ? Each.as(Action::Once)
                                   : aside(Each));
      return;
    }
    for (size_t Script = 0; Script < From.Scripts.size(); ++Script) {
      Action Whole{Action::Needed,
                   In.Rules.Directory,
                   {"/bin/sh", "-c", From.Scripts[Script]}};
      std::vector<const PlacedCommand *> Parts;
      for (const PlacedCommand &Each : Chain)
        if (Each.Script == Script) {
          Parts.push_back(&Each);
          llvm::append_range(Whole.Words, Each.Words);
        }
      const bool Simple = Parts.size() == 1 && !Parts[0]->NeedsShell;
      Made.Actions.push_back(Simple ? Parts[0]->as(Action::Extra) : Whole);
      Made.Actions.back().Role = Action::Needed;
    }
  }

  const Rule &From;
  const PlanInput &In;
  const std::set<std::string> &Compilers;
  std::vector<PlacedCommand> Chain;
  Step Made;
};

} // namespace

Expected<Step> makeStep(const Rule &From, const PlanInput &In,
                        const std::set<std::string> &Compilers) {
  return StepMaker(From, In, Compilers).make();
}

} // namespace repair
