#include "bench/Compare.h"

#include "support/Diff.h"
#include "support/Files.h"
#include "clang/Lex/Lexer.h"

namespace repair::bench {

/// Each token's spelling, and a NUL after it.
static std::string tokensOf(const std::string &Text) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Lexer({}, Language, Text.data(), Text.data(),
                     Text.data() + Text.size());
  std::string Tokens;
  clang::Token Next;
  for (Lexer.LexFromRawLexer(Next); Next.isNot(clang::tok::eof);
       Lexer.LexFromRawLexer(Next)) {
    Tokens.append(Lexer.getBufferLocation() - Next.getLength(),
                  Next.getLength());
    Tokens += '\0';
  }
  return Tokens;
}

Expected<std::string> fixId(const Patch &Change, const SourceFiles &Sources) {
  std::string Changed;
  const FileTexts Patched = TRY(applyPatch(Change, Sources));
  for (const auto &[File, Text] : Patched)
    if (std::string Tokens = tokensOf(Text);
        Tokens != tokensOf(TRY(Sources.get(File))->Text))
      Changed += File + '\0' + hashOf(Tokens);
  return hashOf(Changed).substr(0, 12);
}

/// A line that can be no suspect, so that an insertion is next to those beyond.
static bool isFiller(StringRef Line) {
  Line = Line.trim(" \t\r\n{}");
  return Line.empty() || Line.starts_with("#") || Line.starts_with("//") ||
         Line.starts_with("/*");
}

Expected<std::vector<Location>> changedLines(const Patch &Change,
                                             const SourceFiles &Sources) {
  std::vector<Location> Places;
  const FileTexts Patched = TRY(applyPatch(Change, Sources));
  for (const auto &[File, Text] : Patched) {
    const SourceFile *Old = TRY(Sources.get(File));
    if (tokensOf(Old->Text) == tokensOf(Text))
      continue;
    for (const LineChange &Hunk : diffLines(Old->Text, Text)) {
      unsigned First = Hunk.OldStart, Last = Hunk.OldStart + Hunk.OldCount - 1;
      if (Hunk.OldCount == 0) {
        std::swap(First, Last);
        while (First > 1 && isFiller(Old->Index.text(First)))
          --First;
        while (Last < Old->Index.count() && isFiller(Old->Index.text(Last)))
          ++Last;
      }
      for (unsigned Line = std::max(First, 1U); Line <= Last; ++Line)
        Places.push_back({File, Line});
    }
  }
  return Places;
}

} // namespace repair::bench
