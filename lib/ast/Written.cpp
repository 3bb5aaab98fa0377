#include "ast/Written.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace repair {

/// The statement that `Node` ends with, if it ends with one.
static const Stmt *trailingStatement(const Stmt &Node) {
  if (const auto *If = dyn_cast<IfStmt>(&Node))
    return If->getElse() ? If->getElse() : If->getThen();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Node))
    return Range->getBody();
  if (const auto *Case = dyn_cast<SwitchCase>(&Node))
    return Case->getSubStmt();
  if (!isa<ForStmt, WhileStmt, SwitchStmt, LabelStmt, AttributedStmt>(Node))
    return nullptr;
  const Stmt *Last = nullptr;
  for (const Stmt *Child : Node.children())
    Last = Child;
  return Last;
}

/// Whether Clang's range for the statement stops short of a final `;`.
static bool omitsSemicolon(const Stmt &Node) {
  if (const Stmt *Last = trailingStatement(Node))
    return omitsSemicolon(*Last);
  return !isa<CompoundStmt, DeclStmt, NullStmt, CXXTryStmt>(Node);
}

Written::Written(const SourceManager &Sources, const LangOptions &Lang,
                 FileID File)
    : Sources(Sources), Lang(Lang), File(File),
      Text(Sources.getBufferData(File)) {}

Written::Written(const ParsedFile &File)
    : Written(File.ast().getSourceManager(), File.ast().getLangOpts(),
              File.id()) {}

bool Written::isThisFile(FileID Other) const {
  if (Other == File)
    return true;
  const FileEntry *Entry = Sources.getFileEntryForID(Other);
  return Entry && Entry == Sources.getFileEntryForID(File);
}

std::optional<Span> Written::span(SourceRange Tokens) const {
  if (Tokens.isInvalid())
    return std::nullopt;
  const CharSourceRange Range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Tokens), Sources, Lang);
  if (Range.isInvalid())
    return std::nullopt;
  const auto [Id, Begin] = Sources.getDecomposedLoc(Range.getBegin());
  if (!isThisFile(Id))
    return std::nullopt;
  return Span{Begin, Sources.getFileOffset(Range.getEnd())};
}

std::optional<Span> Written::span(const Stmt &Node) const {
  return span(Node.getSourceRange());
}

std::optional<Span> Written::statement(const Stmt &Node) const {
  const std::optional<Span> Bytes = span(Node);
  if (!Bytes || !omitsSemicolon(Node))
    return Bytes;
  const Span Next = tokenAt(Bytes->End);
  if (text(Next) != ";")
    return std::nullopt;
  return Span{Bytes->Begin, Next.End};
}

std::optional<unsigned> Written::offset(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return std::nullopt;
  const auto [Id, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(Loc));
  return isThisFile(Id) ? std::optional(Offset) : std::nullopt;
}

Span Written::tokenAt(unsigned Offset) const {
  Lexer Raw(Sources.getLocForStartOfFile(File), Lang, Text.begin(),
            Text.begin() + Offset, Text.end());
  Token Part;
  Raw.LexFromRawLexer(Part);
  const unsigned Begin = Sources.getFileOffset(Part.getLocation());
  return {Begin, Begin + Part.getLength()};
}

} // namespace repair
