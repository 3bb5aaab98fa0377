// Reads the Makefiles that CMake writes. They use only plain variables and
// explicit rules, so this knows no more of make's language than that. CMake's
// file API cannot stand in: it has no custom or POST_BUILD commands, gives a
// link only in fragments, and answers only by configuring the project again.
#include "project/backends/Rule.h"

#include "support/Files.h"
#include "support/Shell.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

/// Splits at white space, and undoes make's escapes.
std::vector<std::string> makeWords(StringRef Text) {
  std::vector<std::string> Words(1);
  for (size_t Pos = 0; Pos < Text.size(); ++Pos) {
    const StringRef Pair = Text.substr(Pos, 2);
    if (Pair == "\\ " || Pair == "\\#" || Pair == "\\:" || Pair == "$$")
      Words.back() += Text[++Pos];
    else if (!llvm::isSpace(Text[Pos]) && Pair != "\\\n")
      Words.back() += Text[Pos];
    else if (!Words.back().empty())
      Words.emplace_back();
  }
  if (Words.back().empty())
    Words.pop_back();
  return Words;
}

bool mentions(const Rule &Rule, StringRef Text) {
  return llvm::any_of(Rule.Scripts,
                      [&](StringRef Script) { return Script.contains(Text); });
}

class MakefileReader {
public:
  MakefileReader(const Layers &Files, const std::string &Directory)
      : Files(Files), Directory(Directory) {}

  Expected<std::vector<Rule>> read(StringRef Name) {
    TRY(parse(Name));
    for (Rule &Rule : Rules)
      for (std::string &Script : Rule.Scripts)
        Script = TRY(inlineLinkScript(expand(Script)));
    return std::move(Rules);
  }

private:
  Error parse(StringRef Name) {
    const std::string Text = llvm::join(
        llvm::split(TRY(Files.read(joinPath(Directory, Name))), "\\\n"), " ");
    for (StringRef Line : llvm::split(Text, '\n')) {
      const auto [Variable, Value] = Line.split(" =");
      if (Line.consume_front("\t")) {
        if (Current && !Line.contains(" -E cmake_echo_color ") &&
            !Line.contains(" -E cmake_depends "))
          Rules[*Current].Scripts.push_back(Line.ltrim('@').str());
      } else if (Line.starts_with("#") || Line.starts_with(".PHONY")) {
        continue;
      } else if (Line.consume_front("include ")) {
        if (Line.ends_with("/flags.make") && !Name.ends_with("/flags.make"))
          TRY(parse(makeWords(Line).front()));
      } else if (Variable != Line && !Variable.contains(':')) {
        Variables[Variable] =
            llvm::join(llvm::split(Value.ltrim(), "\\#"), "#");
      } else {
        addRule(Line);
      }
    }
    return Error::success();
  }

  void addRule(StringRef Line) {
    const size_t Colon =
        Line.ends_with(":") ? Line.size() - 1 : Line.find(": ");
    if (Colon == StringRef::npos)
      return;
    const std::vector<std::string> Targets =
        makeWords(expand(Line.take_front(Colon)));
    if (Targets.empty())
      return;
    const auto [Found, IsNew] = Index.try_emplace(Targets[0], Rules.size());
    if (IsNew)
      Rules.push_back({.Outputs = {Targets[0]}});
    Current = Found->second;
    llvm::append_range(Rules[*Current].Inputs,
                       makeWords(expand(Line.substr(Colon + 1))));
  }

  std::string expand(StringRef Text, int Depth = 0) const {
    std::string Out;
    for (size_t Sign = 0; (Sign = Text.find('$')) != StringRef::npos;) {
      Out += Text.take_front(Sign);
      Text = Text.substr(Sign + 1);
      if (!Text.starts_with("(") && !Text.starts_with("{")) {
        Out += Text.starts_with("$") ? "$" : "";
        Text = Text.substr(1);
        continue;
      }
      const auto [Name, After] =
          Text.substr(1).split(Text[0] == '(' ? ')' : '}');
      if (Variables.contains(Name) && Depth < 8)
        Out += expand(Variables.at(Name), Depth + 1);
      else if (llvm::all_of(Name, [](char Byte) {
                 return llvm::isAlnum(Byte) || Byte == '_';
               }))
        Out += ("${" + Name + "}").str();
      Text = After;
    }
    return Out += Text;
  }

  Expected<std::string> inlineLinkScript(const std::string &Script) const {
    if (!StringRef(Script).contains(" -E cmake_link_script "))
      return Script;
    const std::vector<ShellCommand> Chain = splitShell(Script);
    const bool Moves = Chain.size() > 1 && Chain[0].Words.size() == 2;
    const std::string Folder = Moves ? Chain[0].Words[1] : Directory;
    if (Chain.back().Words.size() < 4)
      return Script;
    return "cd " + quoteShell(Folder) + "\n" +
           TRY(Files.read(joinPath(Folder, Chain.back().Words[3])));
  }

  const Layers &Files;
  const std::string &Directory;
  llvm::StringMap<std::string> Variables = {{"MAKE", "make"}};
  llvm::StringMap<size_t> Index;
  std::vector<Rule> Rules;
  std::optional<size_t> Current;
};

/// Make has no rule with two outputs, so CMake has the second touched after
/// the first.
void joinSecondOutputs(std::vector<Rule> &Rules) {
  for (Rule &Second : Rules) {
    if (Second.Scripts.size() != 1 || !mentions(Second, " -E touch_nocreate "))
      continue;
    for (Rule &First : Rules)
      if (!First.Outputs.empty() && &First != &Second &&
          !Second.Inputs.empty() && First.Outputs[0] == Second.Inputs[0]) {
        First.Outputs.push_back(Second.Outputs[0]);
        Second = {};
        break;
      }
  }
  std::erase_if(Rules, [](const Rule &Rule) { return Rule.Outputs.empty(); });
}

/// Replaces the rule that runs make for one CMake target by that target's own.
Error addTarget(Rule &Target, const Layers &Files, RuleSet &Out) {
  const std::string Folder =
      StringRef(Target.Outputs[0]).rsplit('/').first.str();
  std::vector<Rule> Rules =
      TRY(MakefileReader(Files, Out.Directory).read(Folder + "/build.make"));
  joinSecondOutputs(Rules);
  for (Rule &Rule : Rules) {
    Rule.OrderOnly = Target.Inputs;
    if (llvm::is_contained(Rule.Inputs, Folder + "/flags.make"))
      Rule.OrderOnly.push_back(Folder + "/depend");
    Out.Rules.push_back(std::move(Rule));
  }
  Target.Inputs.insert(Target.Inputs.end(),
                       {Folder + "/depend", Folder + "/build"});
  return Error::success();
}

} // namespace

Expected<RuleSet> readCMakeMakefiles(const Layers &Files,
                                     const std::string &Directory) {
  RuleSet Read{.Directory = Directory, .Defaults = {"all"}};
  for (Rule &Rule :
       TRY(MakefileReader(Files, Directory).read("CMakeFiles/Makefile2"))) {
    const StringRef Name = Rule.Outputs[0];
    if (Name != "all" && !Name.ends_with("/all"))
      continue;
    if (mentions(Rule, "/build.make"))
      TRY(addTarget(Rule, Files, Read));
    Rule.Scripts.clear();
    Read.Rules.push_back(std::move(Rule));
  }
  return Read;
}

std::vector<std::string> readDepFile(StringRef Text) {
  // The first target may have a space that is not escaped.
  std::vector<std::string> Words = makeWords(Text.split(": ").second);
  std::erase_if(Words, [](StringRef Word) { return Word.ends_with(":"); });
  return Words;
}

} // namespace repair
