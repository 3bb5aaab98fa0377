// What a failing test says that a fix might spell out.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair::fix {

/// Each list is short, without repeats, and in the order of the text. None has
/// a part of a secret.
struct Hints {
  explicit Hints(StringRef FailureText);
  Hints(const Hints &) = delete;

  /// Whether a word holds the member's name, as that of its setter would.
  bool mentions(StringRef Member) const;

  /// Whole numbers, with their sign.
  std::vector<StringRef> Numbers;
  /// Runs of letters, digits, `_` and inner apostrophes.
  std::vector<StringRef> Words;
  /// What stands in double quotes, and short lines, ready to go in a literal.
  std::vector<std::string> Phrases;
  /// The punctuation in the phrases.
  std::string Marks;

private:
  /// What the lists refer to.
  std::string Text;
};

} // namespace repair::fix
