// Reads a Ninja manifest. `ninja -t compdb` and `-t query` cannot stand in:
// they leave out the command of an edge without inputs, do not say which
// outputs share an edge, and give a link joined to its POST_BUILD commands.
#include "project/backends/Rule.h"

#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

using Bindings = llvm::StringMap<std::string>;
using Lookup = llvm::function_ref<std::string(StringRef)>;

/// Replaces escapes and variables.
std::string evaluateNinja(StringRef Text, Lookup Value) {
  std::string Out;
  for (size_t Sign = 0; (Sign = Text.find('$')) != StringRef::npos;) {
    Out += Text.take_front(Sign);
    Text = Text.substr(Sign + 1);
    const StringRef Name = Text.take_while([](char Byte) {
      return llvm::isAlnum(Byte) || Byte == '_' || Byte == '-';
    });
    if (Text.consume_front("{")) {
      Out += Value(Text.split('}').first);
      Text = Text.split('}').second;
    } else if (Text.consume_front("\n") || Text.consume_front("\r\n")) {
      Text = Text.ltrim(' ');
    } else {
      Out += Name.empty() ? Text.take_front().str() : Value(Name);
      Text = Text.substr(std::max<size_t>(Name.size(), 1));
    }
  }
  return Out += Text;
}

/// Takes the text up to the first of `Stops` that is not escaped.
StringRef takeUntil(StringRef &Text, StringRef Stops) {
  size_t Pos = 0;
  while (Pos < Text.size() && !Stops.contains(Text[Pos]))
    Pos += Text[Pos] == '$' ? 2 : 1;
  const StringRef Taken = Text.take_front(Pos);
  Text = Text.substr(Pos);
  return Taken;
}

/// As Ninja quotes `$in` and `$out`.
std::string quotePaths(ArrayRef<std::string> Paths, StringRef Separator) {
  std::vector<std::string> Quoted;
  for (const StringRef Path : Paths) {
    const bool Plain = llvm::all_of(Path, [](char Byte) {
      return llvm::isAlnum(Byte) || StringRef("_+-./").contains(Byte);
    });
    Quoted.push_back(
        Plain ? Path.str()
              : "'" + llvm::join(llvm::split(Path, '\''), "'\\''") + "'");
  }
  return llvm::join(Quoted, Separator);
}

class NinjaReader {
public:
  NinjaReader(const Layers &Files, RuleSet &Out) : Files(Files), Out(Out) {}

  Error read(StringRef Name, int Depth = 0) {
    const std::string Path = joinPath(Out.Directory, Name);
    if (Depth > 32)
      return fail("'{0}' includes itself", Path);
    const std::string Text = TRY(Files.read(Path));
    for (StringRef Rest = Text; !Rest.empty();) {
      StringRef Line = takeLine(Rest);
      if (Line.empty())
        continue;
      const Bindings Block = takeBlock(Rest);
      const StringRef Word = takeUntil(Line, " =");
      Line = Line.ltrim(' ');
      if (Line.consume_front("="))
        Variables[Word] = evaluate(Line.ltrim(' '));
      else if (Word == "rule")
        Rules[Line.trim()] = Block;
      else if (Word == "build")
        addEdge(Line, Block);
      else if (Word == "default")
        llvm::append_range(Out.Defaults, takePaths(Line));
      else if (Word == "include")
        TRY(read(evaluate(Line), Depth + 1));
      else if (Word == "subninja")
        TRY(NinjaReader(*this).read(evaluate(Line), Depth + 1));
    }
    return Error::success();
  }

private:
  /// A comment counts as an empty line.
  static StringRef takeLine(StringRef &Rest) {
    if (Rest.ltrim(' ').starts_with("#")) {
      Rest = Rest.split('\n').second;
      return "";
    }
    const StringRef Line = takeUntil(Rest, "\n");
    Rest = Rest.substr(1);
    return Line.rtrim('\r').ltrim(' ');
  }

  static Bindings takeBlock(StringRef &Rest) {
    Bindings Block;
    while (Rest.starts_with(" ")) {
      const auto [Name, Value] = takeLine(Rest).split('=');
      Block[Name.trim()] = Value.ltrim(' ');
    }
    return Block;
  }

  std::string evaluate(StringRef Text) const {
    return evaluateNinja(
        Text, [&](StringRef Name) { return Variables.lookup(Name); });
  }

  /// The paths up to the next `:` or `|`.
  std::vector<std::string> takePaths(StringRef &Line) const {
    std::vector<std::string> Paths;
    while (!(Line = Line.ltrim(' ')).empty() && Line[0] != ':' &&
           Line[0] != '|')
      if (std::string Path = evaluate(takeUntil(Line, " :|")); !Path.empty())
        Paths.push_back(std::move(Path));
    return Paths;
  }

  void addEdge(StringRef Line, const Bindings &Block) {
    Rule Edge{.Outputs = takePaths(Line)};
    Bindings EdgeVariables;
    EdgeVariables["out"] = quotePaths(Edge.Outputs, " ");
    if (Line.consume_front("|"))
      llvm::append_range(Edge.Outputs, takePaths(Line));
    Line = Line.ltrim(": ");
    const Bindings &Template = Rules[takeUntil(Line, " |$")];
    Edge.Inputs = takePaths(Line);
    EdgeVariables["in"] = EdgeVariables["in_newline"] =
        quotePaths(Edge.Inputs, " ");
    if (!Line.starts_with("||") && !Line.starts_with("|@") &&
        Line.consume_front("|"))
      llvm::append_range(Edge.Inputs, takePaths(Line));
    if (Line.consume_front("||"))
      Edge.OrderOnly = takePaths(Line);
    for (const auto &[Name, Value] : Block)
      EdgeVariables[Name] = evaluate(Value);
    Edge.Dyndep = valueIn("dyndep", EdgeVariables, Template);
    if (Template.contains("command"))
      addScripts(Edge, EdgeVariables, Template);
    if (!Edge.Outputs.empty())
      Out.Rules.push_back(std::move(Edge));
  }

  std::string valueIn(StringRef Name, const Bindings &EdgeVariables,
                      const Bindings &Template, int Depth = 0) const {
    if (EdgeVariables.contains(Name))
      return EdgeVariables.at(Name);
    if (!Template.contains(Name) || Depth > 8)
      return Variables.lookup(Name);
    return evaluateNinja(Template.at(Name), [&](StringRef Inner) {
      return valueIn(Inner, EdgeVariables, Template, Depth + 1);
    });
  }

  void addScripts(Rule &Edge, Bindings &EdgeVariables,
                  const Bindings &Template) const {
    Edge.Shown = valueIn("command", EdgeVariables, Template);
    // CMake joins the project's own commands to the link's. Part them again.
    const std::string Before = std::exchange(EdgeVariables["PRE_LINK"], ":");
    const std::string After = std::exchange(EdgeVariables["POST_BUILD"], ":");
    std::string Script = valueIn("command", EdgeVariables, Template);
    if (const std::string File = valueIn("rspfile", EdgeVariables, Template);
        !File.empty())
      Script = llvm::join(llvm::split(Script, "@" + File),
                          valueIn("rspfile_content", EdgeVariables, Template));
    for (const std::string &Part : {Before, Script, After})
      if (!Part.empty() && Part != ":")
        Edge.Scripts.push_back(Part);
  }

  const Layers &Files;
  RuleSet &Out;
  Bindings Variables;
  llvm::StringMap<Bindings> Rules;
};

} // namespace

Expected<RuleSet> readNinjaFile(const Layers &Files,
                                const std::string &Directory, StringRef Name) {
  RuleSet Read{.Directory = Directory};
  TRY(NinjaReader(Files, Read).read(Name));
  if (Read.Defaults.empty())
    Read.Defaults = {"all"};
  return Read;
}

Error readDyndepFiles(const Layers &Files, RuleSet &Rules) {
  std::set<std::string> Names;
  llvm::StringMap<Rule *> ByOutput;
  for (Rule &Edge : Rules.Rules)
    if (!Edge.Dyndep.empty()) {
      Names.insert(Edge.Dyndep);
      ByOutput[Edge.Outputs[0]] = &Edge;
    }
  // Each has lines such as `build a.o | a.pcm: dyndep | b.pcm`.
  RuleSet Additions{.Directory = Rules.Directory};
  for (const std::string &Name : Names)
    if (Files.stamp(joinPath(Rules.Directory, Name)))
      TRY(NinjaReader(Files, Additions).read(Name));
  for (const Rule &Addition : Additions.Rules)
    if (Rule *Edge = ByOutput.lookup(Addition.Outputs[0])) {
      llvm::append_range(Edge->Outputs, llvm::drop_begin(Addition.Outputs));
      llvm::append_range(Edge->Inputs, Addition.Inputs);
    }
  return Error::success();
}

} // namespace repair
