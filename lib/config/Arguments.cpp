#include "config/Arguments.h"

namespace repair {

const Flag *ParsedArguments::find(StringRef Name) const {
  for (const Flag &Given : llvm::reverse(Flags))
    if (Given.Row->Name == Name)
      return &Given;
  return nullptr;
}

static bool looksLikeFlag(StringRef Word) {
  return Word.size() > 1 && Word.starts_with("-");
}

static StringRef withoutDashes(StringRef Spelling) {
  return Spelling.drop_front(Spelling.starts_with("--") ? 2 : 1);
}

static const Option *findFlag(const OptionTable &Table, StringRef Spelling) {
  StringRef Name = withoutDashes(Spelling);
  for (const Option &Row : Table)
    if (!Name.empty() && (Row.Name == Name || Row.Letter == Name))
      return &Row;
  return nullptr;
}

static Error unknownFlag(const OptionTable &Table, StringRef Spelling) {
  std::vector<std::string> Names;
  for (const Option &Row : Table)
    Names.push_back(Row.Name.str());
  std::string Nearest = nearestSpelling(withoutDashes(Spelling), Names);
  if (Nearest.empty())
    return fail("unknown option '{0}'; --help lists the options", Spelling);
  return fail("unknown option '{0}'; did you mean '--{1}'?", Spelling, Nearest);
}

/// A value may start with a dash, as in `--patterns -foo`, unless it is a flag.
static bool canBeValue(const OptionTable &Table, StringRef Word) {
  return !looksLikeFlag(Word) ||
         (!Word.starts_with("--") && !findFlag(Table, Word.split('=').first));
}

/// Takes one flag, with its value, off the front of `Words`.
static Expected<Flag> takeFlag(ArrayRef<std::string> &Words,
                               const OptionTable &Table) {
  StringRef Word = Words.front();
  Words = Words.drop_front();
  auto [Spelling, Value] = Word.split('=');
  bool HasValue = Spelling != Word;
  if (Word.size() > 2 && llvm::isDigit(Word[2]) &&
      findFlag(Table, Word.take_front(2))) {
    Spelling = Word.take_front(2);
    Value = Word.drop_front(2);
    HasValue = true;
  }

  const Option *Row = findFlag(Table, Spelling);
  if (!Row)
    return unknownFlag(Table, Spelling);
  if (HasValue)
    return Flag{Row, Spelling.str(), Value.str()};
  if (Row->Value.Kind == Binding::Switch)
    return Flag{Row, Spelling.str(), "true"};
  if (Words.empty() || !canBeValue(Table, Words.front()))
    return fail("'{0}' needs a value: {0}={1}", Spelling,
                Row->Value.Placeholder);
  Value = Words.front();
  Words = Words.drop_front();
  return Flag{Row, Spelling.str(), Value.str()};
}

Expected<ParsedArguments> splitArguments(ArrayRef<std::string> Words,
                                         const OptionTable &Table) {
  ParsedArguments Split;
  while (!Words.empty()) {
    if (Words.front() == "--") {
      Split.Rest = Words.drop_front().vec();
      break;
    }
    if (looksLikeFlag(Words.front())) {
      Split.Flags.push_back(TRY(takeFlag(Words, Table)));
      continue;
    }
    Split.Operands.push_back(Words.front());
    Words = Words.drop_front();
  }
  return Split;
}

Error applyFlags(ArrayRef<Flag> Flags, StringRef Directory) {
  for (const Flag &Given : Flags)
    if (Given.Row->Value.Kind == Binding::List)
      Given.Row->Value.Clear();
  for (const Flag &Given : Flags)
    if (Error Wanted = Given.Row->Value.Set(Given.Value, Directory))
      return fail("'{0}' takes {1}, not '{2}'", Given.Spelling,
                  toString(std::move(Wanted)), Given.Value);
  return Error::success();
}

static std::string describeOption(const Option &Row) {
  constexpr size_t Indent = 28, Width = 80;
  std::string Line = "  ";
  if (!Row.Letter.empty())
    Line += "-" + Row.Letter.str() + ", ";
  Line += "--" + Row.Name.str();
  if (Row.Value.Kind != Binding::Switch)
    Line += "=" + Row.Value.Placeholder;

  std::string Help = Row.Help.str();
  if (Row.Value.Kind == Binding::List)
    Help += " May repeat.";
  for (const std::string &Default : Row.Value.Get())
    if (Default != "false")
      Help += " Default: " + Default + ".";

  std::string Text;
  bool Full = Line.size() >= Indent;
  for (StringRef Word : llvm::split(Help, ' ')) {
    if (Full || Line.size() + 1 + Word.size() > Width)
      Text += std::exchange(Line, "") + "\n";
    Full = false;
    Line.resize(std::max(Line.size(), Indent), ' ');
    Line += " " + Word.str();
  }
  return Text + Line + "\n";
}

std::string describeOptions(const OptionTable &Table, unsigned Subcommands) {
  std::string Text;
  StringRef Section;
  for (const Option &Row : Table) {
    if (!(Row.Subcommands & Subcommands))
      continue;
    if (std::exchange(Section, Row.Section) != Row.Section)
      Text += "\n" + Section.str() + ":\n";
    Text += describeOption(Row);
  }
  return Text;
}

} // namespace repair
