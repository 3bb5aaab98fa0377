#include "support/Shell.h"

#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

class ShellReader {
public:
  ShellReader(StringRef Script, bool Splits) : Rest(Script), Splits(Splits) {}

  bool done() const { return Rest.empty(); }
  bool sawControlFlow() const { return ControlFlow; }

  ShellCommand next() {
    Read = {};
    const StringRef Start = Rest;
    while (!Rest.empty() && !atSeparator())
      step();
    endWord();
    Read.Text = Start.drop_back(Rest.size()).ltrim().str();
    if (!Rest.consume_front("&&"))
      Rest.consume_front("\n");
    // An assignment comes before the program.
    if (!Read.Words.empty() && StringRef(Read.Words[0]).contains('=') &&
        Read.Words[0][0] != '/')
      Read.NeedsShell = true;
    return std::move(Read);
  }

private:
  bool atSeparator() const {
    return Splits && Depth == 0 && (Rest.starts_with("&&") || Rest[0] == '\n');
  }

  char take() {
    const char Next = Rest.front();
    Rest = Rest.drop_front();
    return Next;
  }

  void add(StringRef Text) { Word = Word.value_or("").append(Text); }
  void add(char Byte) { (Word ? *Word : Word.emplace()) += Byte; }

  void endWord() {
    if (Word)
      Read.Words.push_back(*std::exchange(Word, std::nullopt));
  }

  void step() {
    const char Next = take();
    if (llvm::isSpace(Next)) {
      endWord();
    } else if (Next == '\\' && !Rest.empty()) {
      if (const char Escaped = take(); Escaped != '\n')
        add(Escaped);
    } else if (Next == '\'') {
      const auto [Quoted, After] = Rest.split('\'');
      add(Quoted);
      Rest = After;
    } else if (Next == '"') {
      readDoubleQuoted();
    } else {
      Depth += (Next == '(') - (Next == ')' && Depth > 0);
      ControlFlow |=
          Depth == 0 && (Next == ';' || (Next == '|' && Rest.starts_with("|")));
      Read.NeedsShell |= StringRef("$`<>|&;()*?").contains(Next) ||
                         (!Word && (Next == '~' || Next == '#'));
      add(Next);
    }
  }

  void readDoubleQuoted() {
    if (!Word)
      Word.emplace();
    while (!Rest.empty()) {
      char Next = take();
      if (Next == '"')
        return;
      if (Next == '\\' && !Rest.empty() &&
          StringRef("$`\"\\").contains(Rest[0]))
        Next = take();
      else
        Read.NeedsShell |= Next == '$' || Next == '`';
      add(Next);
    }
  }

  StringRef Rest;
  const bool Splits;
  ShellCommand Read;
  std::optional<std::string> Word;
  int Depth = 0;
  bool ControlFlow = false;
};

} // namespace

std::vector<ShellCommand> splitShell(StringRef Script) {
  std::vector<ShellCommand> Chain;
  ShellReader Reader(Script, /*Splits=*/true);
  while (!Reader.done())
    if (ShellCommand Cmd = Reader.next(); !Cmd.Words.empty())
      Chain.push_back(std::move(Cmd));
  if (Reader.sawControlFlow())
    return {ShellReader(Script, /*Splits=*/false).next()};
  return Chain;
}

std::vector<std::string> shellWords(StringRef Text) {
  return ShellReader(Text, /*Splits=*/false).next().Words;
}

std::string quoteShell(ArrayRef<std::string> Words) {
  std::string Text;
  for (const std::string &Word : Words) {
    if (!Text.empty())
      Text += ' ';
    if (!Word.empty() && llvm::all_of(Word, [](char Byte) {
          return llvm::isAlnum(Byte) || StringRef("_-+=/.,:@%").contains(Byte);
        })) {
      Text += Word;
      continue;
    }
    Text += '\'';
    for (const char Byte : Word)
      Text += Byte == '\'' ? std::string("'\\''") : std::string(1, Byte);
    Text += '\'';
  }
  return Text;
}

} // namespace repair
