#include "testing/discovery/CMakeRegex.h"

namespace repair::suite {

/// Moves the rest of a bracket expression from `Pattern` to `Posix`.
static void translateBracket(StringRef &Pattern, std::string &Posix) {
  if (Pattern.consume_front("^"))
    Posix += '^';
  const StringRef Members = Pattern.take_front(Pattern.find(']', 1));
  // CMake has no classes such as [:alpha:].
  for (const char C : Members)
    Posix += C == '[' ? "[.[.]" : std::string(1, C);
  Pattern = Pattern.drop_front(Members.size());
  if (Pattern.consume_front("]"))
    Posix += ']';
}

static std::string asPosix(StringRef Pattern) {
  std::string Posix;
  // LLVM refuses an empty alternative.
  bool Empty = true;
  while (!Pattern.empty()) {
    const char C = Pattern.front();
    Pattern = Pattern.drop_front();
    if (Empty && (C == '|' || C == ')'))
      Posix += "()";
    Empty = C == '|' || C == '(';
    if (C == '\\' && !Pattern.empty()) {
      Posix += llvm::Regex::escape(Pattern.take_front());
      Pattern = Pattern.drop_front();
      continue;
    }
    if (C == '{' || C == '}')
      Posix += '\\';
    Posix += C;
    if (C == '[')
      translateBracket(Pattern, Posix);
  }
  return Empty ? Posix + "()" : Posix;
}

CMakeRegex::CMakeRegex(StringRef Pattern)
    : Compiled(std::make_shared<llvm::Regex>(asPosix(Pattern))) {}

} // namespace repair::suite
