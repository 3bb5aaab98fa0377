#include "Editor.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

namespace repair::checks {

CharSourceRange Editor::range(SourceRange Tokens) const {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Tokens),
                                  Sources, Language);
}

CharSourceRange Editor::statementRange(const Stmt *S) const {
  CharSourceRange Range = range(S->getSourceRange());
  if (Range.isInvalid())
    return Range;
  StringRef Rest = around(Range.getEnd()).second;
  if (size_t Position = Rest.find_first_not_of(" \t\r\n");
      Rest.substr(Position).starts_with(";"))
    Range.setEnd(Range.getEnd().getLocWithOffset(Position + 1));
  return Range;
}

std::pair<StringRef, StringRef> Editor::around(SourceLocation Where) const {
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(Where);
  StringRef Text = Sources.getBufferData(File);
  return {Text.slice(Text.rfind('\n', Offset) + 1, Offset),
          Text.substr(Offset)};
}

std::string Editor::text(const Stmt *S) const {
  return Lexer::getSourceText(range(S->getSourceRange()), Sources, Language)
      .str();
}

std::string Editor::statementText(const Stmt *S) const {
  return Lexer::getSourceText(statementRange(S), Sources, Language).str();
}

std::string Editor::newLine(SourceLocation Where) const {
  auto [Start, Rest] = around(Where);
  return (Rest.detectEOL() + Start.take_while(isHorizontalWhitespace)).str();
}

std::string Editor::indentStep(const Stmt *S, const Stmt *Block) const {
  std::string Inner = newLine(S->getBeginLoc()),
              Outer = newLine(Block->getEndLoc());
  return Inner.size() > Outer.size() ? Inner.substr(Outer.size()) : "  ";
}

FixItHint Editor::replace(SourceRange Tokens, StringRef Text) const {
  return FixItHint::CreateReplacement(range(Tokens), Text);
}

FixItHint Editor::insertBefore(SourceLocation Token, StringRef Text) const {
  SourceLocation Start;
  if (Token.isMacroID() && !Sources.isMacroArgExpansion(Token) &&
      Lexer::isAtStartOfMacroExpansion(Token, Sources, Language, &Start))
    return FixItHint::CreateInsertion(Start, Text);
  return FixItHint::CreateInsertion(range(Token).getBegin(), Text);
}

FixItHint Editor::insertAfter(SourceLocation Token, StringRef Text) const {
  return FixItHint::CreateInsertion(range(Token).getEnd(), Text);
}

FixItHint Editor::prepend(const Stmt *S, StringRef Statement) const {
  return FixItHint::CreateInsertion(statementRange(S).getBegin(),
                                    Statement.str() +
                                        newLine(S->getBeginLoc()));
}

FixItHint Editor::append(const Stmt *S, StringRef Text) const {
  return FixItHint::CreateInsertion(statementRange(S).getEnd(), Text);
}

FixItHint Editor::remove(const Stmt *S) const {
  CharSourceRange Range = statementRange(S);
  if (Range.isInvalid())
    return {};
  StringRef Start = around(Range.getBegin()).first;
  StringRef Rest = around(Range.getEnd()).second.split('\n').first;
  // The line break before it goes, since Clang would widen a removal that ends
  // at the next line's indentation.
  int Lead = newLine(Range.getBegin()).size();
  if (Start.trim().empty() && Rest.trim().empty())
    Range = CharSourceRange::getCharRange(
        Range.getBegin().getLocWithOffset(-Lead),
        Range.getEnd().getLocWithOffset(Rest.rtrim('\r').size()));
  return FixItHint::CreateRemoval(Range);
}

} // namespace repair::checks
