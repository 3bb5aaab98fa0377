#include "ast/Document.h"

#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Lexer.h"

namespace repair::fix {

std::vector<Span> tokenize(StringRef Text, const LangOptions &Lang) {
  Lexer Raw(SourceLocation(), Lang, Text.begin(), Text.begin(), Text.end());
  std::vector<Span> Tokens;
  Token Part;
  for (Raw.LexFromRawLexer(Part); Part.isNot(tok::eof);
       Raw.LexFromRawLexer(Part)) {
    const unsigned End = Raw.getBufferLocation() - Text.begin();
    Tokens.push_back({End - Part.getLength(), End});
  }
  return Tokens;
}

Document::Document(std::string Name, ASTUnit &Ast, FileID Id)
    : Written(Ast.getSourceManager(), Ast.getLangOpts(), Id),
      Name(std::move(Name)),
      Start(Ast.getSourceManager().getLocForStartOfFile(Id)),
      Lang(Ast.getLangOpts()) {}

ArrayRef<Span> Document::tokensIn(Span Bytes) const {
  const auto First = llvm::partition_point(
      Tokens, [&](Span Word) { return Word.Begin < Bytes.Begin; });
  const auto Last = std::partition_point(
      First, Tokens.end(), [&](Span Next) { return Next.End <= Bytes.End; });
  return ArrayRef(Tokens).slice(First - Tokens.begin(), Last - First);
}

Span Document::tokenBefore(unsigned Offset) const {
  const ArrayRef<Span> Earlier = tokensIn({0, Offset});
  return Earlier.empty() ? Span() : Earlier.back();
}

StringRef Document::indentAt(unsigned Offset) const {
  return Index.text(lineOf(Offset)).take_while([](char C) {
    return C == ' ' || C == '\t';
  });
}

bool Document::startsLine(unsigned Offset) const {
  return Index.columnOf(Offset) == indentAt(Offset).size() + 1;
}

std::optional<unsigned> Document::lineEndAfter(unsigned Offset) const {
  const unsigned Line = lineOf(Offset);
  const unsigned End = Index.startOf(Line) + Index.text(Line).size();
  const StringRef Rest = text({Offset, End}).trim();
  const bool BlockComment =
      Rest.starts_with("/*") && Rest.find("*/") == Rest.size() - 2;
  if (End < text().size() && !Rest.ends_with("\\") &&
      (Rest.empty() || Rest.starts_with("//") || BlockComment))
    return End;
  return std::nullopt;
}

bool Document::isMovable(Span Bytes) const {
  return !text(Bytes).contains('\n') ||
         llvm::none_of(tokensIn(Bytes), [&](Span Word) {
           return text(Word) == "#" || text(Word).contains('\n');
         });
}

std::string Document::excerpt(Span Bytes, ArrayRef<Edit> Changes) const {
  std::string Raw = applyEdits(text(Bytes), Changes, Bytes.Begin);
  if (Raw.find('\n') == std::string::npos)
    return Raw;
  const StringRef Indent = indentAt(Bytes.Begin);
  std::string Result;
  unsigned Copied = 0;
  for (Span Word : tokenize(Raw, Lang)) {
    StringRef Between = StringRef(Raw).slice(Copied, Word.Begin);
    if (Between.contains('\n')) {
      Between = Between.rsplit('\n').second;
      Between.consume_front(Indent);
      Result += '\n';
    }
    Result += Between.trim().empty() ? Between : " ";
    Result += StringRef(Raw).slice(Word.Begin, Word.End);
    Copied = Word.End;
  }
  return Result;
}

} // namespace repair::fix
