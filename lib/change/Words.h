// Comparing code token by token, and text word by word.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::change {

/// Indices from `Begin` up to `End`.
struct Span {
  unsigned Begin = 0, End = 0;

  unsigned size() const { return End - Begin; }
  bool empty() const { return Begin == End; }
  bool holds(unsigned Index) const { return Begin <= Index && Index < End; }
  template <class T> ArrayRef<T> in(ArrayRef<T> All) const {
    return All.slice(Begin, size());
  }
  auto operator<=>(const Span &) const = default;
};

/// Tokens or words. Each points into the text that it was read from.
using Words = ArrayRef<StringRef>;

/// Some of the old items, and the new ones that stand in their place.
struct Replacement {
  Span Old, New;
};

std::vector<Replacement> differences(Words Old, Words New);
/// The share of both that they have in common, from 0 to 1.
double likeness(Words Old, Words New);

/// The text from the first to the last, as it is written.
StringRef spelling(Words Some);
/// The same whatever the layout.
std::string joined(Words Some);

std::vector<StringRef> codeTokensOf(StringRef Text);
/// Runs of letters and digits, and single other characters.
std::vector<StringRef> wordsOf(StringRef Text);
/// What `New` has in place of what in `Old`, by whole words.
std::vector<std::pair<StringRef, StringRef>> wordEdits(StringRef Old,
                                                       StringRef New);

/// An identifier that is no keyword of control flow.
bool isName(StringRef Token);
bool isString(StringRef Token);
/// A literal, or a name that is written as constants are.
bool isValue(StringRef Token);

/// In quotes, on one line, and cut short if it is long.
std::string inQuotes(StringRef Text);

} // namespace repair::change
