#include "config/Commands.h"

#include "llvm/Config/llvm-config.h"

namespace repair {

static std::string joinWords(ArrayRef<StringRef> Words) {
  return llvm::join(llvm::make_filter_range(
                        Words, [](StringRef Word) { return !Word.empty(); }),
                    " ");
}

const CommandInfo &ProgramInfo::takeCommand(Arguments &Given) const {
  for (const CommandInfo &Known : Commands.drop_front())
    if (!Given.Operands.empty() && Given.Operands.front() == Known.Name) {
      Given.Operands.erase(Given.Operands.begin());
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

Error ProgramInfo::checkFlags(const CommandInfo &Chosen,
                              const Arguments &Given) const {
  for (const Flag &Used : Given.Flags) {
    if (Used.Row->For & Chosen.Bit)
      continue;
    std::vector<std::string> Takers;
    for (const CommandInfo &Known : Commands)
      if (Used.Row->For & Known.Bit)
        Takers.push_back("'" + joinWords({Name, Known.Name}) + "'");
    return fail("'{0}' is not an option of '{1}', only of {2}", Used.Spelling,
                joinWords({Name, Chosen.Name}), llvm::join(Takers, ", "));
  }
  return Error::success();
}

Error ProgramInfo::checkOperands(const CommandInfo &Chosen,
                                 const Arguments &Given) const {
  StringRef Shape = Chosen.Operands;
  const std::string Usage = joinWords({Name, Chosen.Name, "[options]", Shape});
  if (Given.Operands.empty() && !Shape.empty() && !Shape.starts_with("["))
    return fail("{0} is missing; usage: {1}", Shape.split(' ').first.rtrim('.'),
                Usage);
  const size_t Most = Shape.empty() ? 0 : 1;
  if (!Shape.contains("...") && Given.Operands.size() > Most)
    return fail("unexpected argument '{0}'; usage: {1}", Given.Operands[Most],
                Usage);
  return Error::success();
}

std::optional<std::string> ProgramInfo::answer(const CommandInfo &Chosen,
                                               const Arguments &Given,
                                               const OptionTable &Table) const {
  if (Given.find("version"))
    return format("{0} version {1} (LLVM {2})\n", Name, REPAIR_VERSION,
                  LLVM_VERSION_STRING);
  if (!Given.find("help"))
    return std::nullopt;
  std::string Text =
      format("{0}\n\nUsage: {1}\n", Chosen.Summary,
             joinWords({Name, Chosen.Name, "[options]", Chosen.Operands}));
  if (Chosen.Name.empty()) {
    Text += "\nSubcommands, each with its own --help:\n";
    for (const CommandInfo &Known : Commands.drop_front())
      Text += format("  {0,-10} {1}\n", Known.Name, Known.Summary);
  }
  return Text + describeOptions(Table, Chosen.Bit) + "\n" + Epilogue.str();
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
