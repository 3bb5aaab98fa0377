#include "support/Lines.h"

#include "llvm/ADT/STLExtras.h"

namespace repair {

Lines::Lines(StringRef Text) : Text(Text), Starts{0} {
  for (size_t Pos = Text.find('\n'); Pos != StringRef::npos;
       Pos = Text.find('\n', Pos + 1))
    Starts.push_back(Pos + 1);
}

unsigned Lines::count() const {
  return Starts.size() - (Starts.back() == Text.size() ? 1 : 0);
}

unsigned Lines::lineOf(size_t Offset) const {
  return llvm::upper_bound(Starts, Offset) - Starts.begin();
}

unsigned Lines::columnOf(size_t Offset) const {
  return Offset - startOf(lineOf(Offset)) + 1;
}

size_t Lines::startOf(unsigned Line) const {
  return Line - 1 < Starts.size() ? Starts[Line - 1] : Text.size();
}

StringRef Lines::text(unsigned Line) const {
  StringRef Whole = Text.slice(startOf(Line), startOf(Line + 1));
  if (Whole.consume_back("\n"))
    Whole.consume_back("\r");
  return Whole;
}

StringRef lineEndOf(StringRef Text) {
  return Text.count("\r\n") * 2 > Text.count('\n') ? "\r\n" : "\n";
}

} // namespace repair
