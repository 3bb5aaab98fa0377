#include "config/Commands.h"

#include "llvm/Config/llvm-config.h"

namespace repair {

static std::string joinWords(ArrayRef<StringRef> Words) {
  return llvm::join(llvm::make_filter_range(
                        Words, [](StringRef Word) { return !Word.empty(); }),
                    " ");
}

const CommandInfo &ProgramInfo::takeCommand(ParsedArguments &Args) const {
  for (const CommandInfo &Known : Commands.drop_front())
    if (!Args.Operands.empty() && Args.Operands.front() == Known.Name) {
      Args.Operands.erase(Args.Operands.begin());
      return Known;
    }
  return Commands.front();
}

std::string ProgramInfo::nearestCommand(StringRef Word) const {
  std::vector<std::string> Names;
  for (const CommandInfo &Known : Commands.drop_front())
    Names.push_back(Known.Name.str());
  return nearestSpelling(Word, Names);
}

Error ProgramInfo::checkFlags(const CommandInfo &Subcommand,
                              const ParsedArguments &Args) const {
  for (const Flag &Used : Args.Flags) {
    if (Used.Row->Subcommands & Subcommand.Bit)
      continue;
    std::vector<std::string> Takers;
    for (const CommandInfo &Known : Commands)
      if (Used.Row->Subcommands & Known.Bit)
        Takers.push_back("'" + joinWords({Name, Known.Name}) + "'");
    return fail("'{0}' is not an option of '{1}', only of {2}", Used.Spelling,
                joinWords({Name, Subcommand.Name}), llvm::join(Takers, ", "));
  }
  return Error::success();
}

Error ProgramInfo::checkOperands(const CommandInfo &Subcommand,
                                 const ParsedArguments &Args) const {
  StringRef Shape = Subcommand.Operands;
  const std::string Usage =
      joinWords({Name, Subcommand.Name, "[options]", Shape});
  if (Args.Operands.empty() && !Shape.empty() && !Shape.starts_with("["))
    return fail("{0} is missing; usage: {1}", Shape.split(' ').first.rtrim('.'),
                Usage);
  const size_t Most = Shape.empty() ? 0 : 1;
  if (!Shape.contains("...") && Args.Operands.size() > Most)
    return fail("unexpected argument '{0}'; usage: {1}", Args.Operands[Most],
                Usage);
  return Error::success();
}

std::optional<std::string> ProgramInfo::answer(const CommandInfo &Subcommand,
                                               const ParsedArguments &Args,
                                               const OptionTable &Table) const {
  if (Args.find("version"))
    return format("{0} version {1} (LLVM {2})\n", Name, REPAIR_VERSION,
                  LLVM_VERSION_STRING);
  if (!Args.find("help"))
    return std::nullopt;
  std::string Text = format(
      "{0}\n\nUsage: {1}\n", Subcommand.Summary,
      joinWords({Name, Subcommand.Name, "[options]", Subcommand.Operands}));
  if (Subcommand.Name.empty()) {
    Text += "\nSubcommands, each with its own --help:\n";
    for (const CommandInfo &Known : Commands.drop_front())
      Text += format("  {0,-10} {1}\n", Known.Name, Known.Summary);
  }
  return Text + describeOptions(Table, Subcommand.Bit) + "\n" + Epilogue.str();
}

OptionTable helpOptions() {
  // `answer` looks for these among the flags, so they have no variable.
  const Binding Unbound{Binding::Switch, "",
                        [](StringRef, StringRef) { return Error::success(); },
                        [] { return std::vector<std::string>(); }};
  return {flagOnly({"help", Unbound, ~0U, "Print this help.", "h"}),
          flagOnly({"version", Unbound, ~0U, "Print the version."})};
}

} // namespace repair
