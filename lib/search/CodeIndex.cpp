#include "search/CodeIndex.h"

#include "llvm/ADT/StringSet.h"
#include <set>

namespace repair {

CodeText::CodeText(const SourceFile &Source)
    : Source(Source), Tokens(lexemesOf(Source).Code) {
  auto IndexOf = [&](const Lexeme &Token) -> std::optional<size_t> {
    const size_t Index = tokenAfter(Token.Text.data() - Source.Text.data());
    if (Index < Tokens.size() && Tokens[Index].Text.data() == Token.Text.data())
      return Index;
    return std::nullopt;
  };
  const SourceOutline Shape(Source);
  std::map<unsigned, TokenRange> Functions;
  std::vector<std::optional<unsigned>> Owners;
  for (const Construct &Written : Shape.constructs()) {
    // A macro's definition is not among the tokens.
    if (Written.Tokens.empty() || !IndexOf(Written.Tokens.front()))
      continue;
    TokenRange Range{*IndexOf(Written.Tokens.front()),
                     *IndexOf(Written.Tokens.back()) + 1};
    Range.End += Written.Is == Construct::Statement &&
                 Range.End < Tokens.size() && Tokens[Range.End].Text == ";";
    Statements.push_back({Written.Is, Range, Range});
    Owners.push_back(Written.Within);
    if (Written.Within) {
      TokenRange &Whole =
          Functions.try_emplace(*Written.Within, Range).first->second;
      Whole.End = std::max(Whole.End, Range.End);
    }
  }
  for (auto [Stmt, Owner] : llvm::zip(Statements, Owners))
    if (Owner)
      Stmt.Within = Functions[*Owner];
  std::ranges::stable_sort(
      Statements, {}, [](const Statement &Stmt) { return Stmt.Range.First; });
}

size_t CodeText::tokenAfter(unsigned Offset) const {
  return llvm::partition_point(Tokens,
                               [&](const Lexeme &Token) {
                                 return Token.Text.end() <=
                                        Source.Text.data() + Offset;
                               }) -
         Tokens.begin();
}

TokenRange CodeText::onLine(unsigned Line) const {
  return {tokenAfter(Source.Index.startOf(Line)),
          tokenAfter(Source.Index.startOf(Line + 1))};
}

StringRef CodeText::indentOf(unsigned Line) const {
  return Source.Index.text(Line).take_while(
      [](char Next) { return Next == ' ' || Next == '\t'; });
}

bool CodeText::isVariable(size_t Token) const {
  static const llvm::StringSet<> Keywords = {
#define KEYWORD(Name, Flags) #Name,
#include "clang/Basic/TokenKinds.def"
  };
  const StringRef Text = Tokens[Token].Text;
  const StringRef Next =
      Token + 1 < Tokens.size() ? Tokens[Token + 1].Text : "";
  return Tokens[Token].Is == Lexeme::Name && !Keywords.contains(Text) &&
         Text != Text.upper() && Next != "(" && Next != "::";
}

std::optional<StringRef> CodeText::typeOf(StringRef Variable,
                                          TokenRange Among) const {
  for (size_t Pos = Among.First + 1; Pos < Among.End; ++Pos) {
    if (Tokens[Pos].Text != Variable ||
        llvm::is_contained({".", "->"}, Tokens[Pos - 1].Text))
      continue;
    while (--Pos > Among.First &&
           llvm::is_contained({"*", "&", "const"}, Tokens[Pos].Text)) {
    }
    const StringRef Word = Tokens[Pos].Text;
    const bool Declares =
        Tokens[Pos].Is == Lexeme::Name &&
        !llvm::is_contained({"return", "else", "do", "case", "goto", "sizeof",
                             "throw", "delete"},
                            Word);
    return Declares ? Word : "";
  }
  return std::nullopt;
}

const CodeText *CodeIndex::of(const std::string &File) {
  const auto [Found, IsNew] = Files.try_emplace(File);
  if (IsNew)
    if (const auto Source = llvm::expectedToOptional(Sources.get(File)))
      Found->second.emplace(**Source);
  return Found->second ? &*Found->second : nullptr;
}

} // namespace repair
