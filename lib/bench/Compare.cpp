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

Expected<std::vector<Location>> changedLines(const Patch &Change,
                                             const SourceFiles &Sources) {
  std::vector<Location> Places;
  const FileTexts Patched = TRY(applyPatch(Change, Sources));
  for (const auto &[File, Text] : Patched) {
    const SourceFile *Old = TRY(Sources.get(File));
    if (tokensOf(Old->Text) == tokensOf(Text))
      continue;
    for (const LineChange &Hunk : diffLines(Old->Text, Text)) {
      const bool Inserts = Hunk.OldCount == 0;
      const unsigned End = Hunk.OldStart + (Inserts ? 1 : Hunk.OldCount);
      for (unsigned Line = std::max(Hunk.OldStart - Inserts, 1U); Line < End;
           ++Line)
        Places.push_back({File, Line});
    }
  }
  return Places;
}

} // namespace repair::bench
