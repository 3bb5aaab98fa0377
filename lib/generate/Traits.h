// Facts that any edit has, whichever pattern made it: its tokens, its names,
// and how like the file's other code it is. They have no weights, and only the
// ranker reads them.
#pragma once

#include "generate/SuspectLine.h"

namespace repair::fix {

class Traits {
public:
  using Visitor = llvm::function_ref<void(StringRef Name, double Size)>;

  explicit Traits(const SuspectLine &Line);

  void of(const Patch &Change, Visitor State) const;

private:
  void ofPlace(const Edit &Main, Visitor State) const;
  void ofNames(ArrayRef<StringRef> Added, ArrayRef<StringRef> Dropped,
               unsigned Where, Visitor State) const;

  const SuspectLine &Line;
  const Usage &Tokens;
  /// The kind of statement that the line has.
  StringRef Kind;
  /// The first and the last line of its function.
  unsigned First = 0, Last = 0;
  /// Most edits share their place with many others.
  mutable std::map<Span, Usage::Echo> OldEchoes;
};

} // namespace repair::fix
