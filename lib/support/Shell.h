// Reading and writing the shell commands that build tools make.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

using Arguments = std::vector<std::string>;

/// One link of a chain such as `a && b`.
struct ShellCommand {
  std::string Text;
  /// Without their quotes.
  std::vector<std::string> Words;
  /// It has an expansion, a redirection or the like, so that running `Words`
  /// would not do the same.
  bool NeedsShell = false;
};

/// Splits at each `&&` and newline that is outside quotes and brackets. A
/// script with other control flow stays whole.
std::vector<ShellCommand> splitShell(StringRef Script);

/// The words of a command, however it is joined.
std::vector<std::string> shellWords(StringRef Text);

/// Words as the shell would read them back.
std::string quoteShell(ArrayRef<std::string> Words);

} // namespace repair
