// Byte offsets against lines and columns.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

/// The lines of a text, which must outlive this. A line ends at LF, as in git.
/// Lines and columns count from 1, and columns count bytes.
class Lines {
public:
  explicit Lines(StringRef Text);

  /// A final LF starts no further line.
  unsigned count() const;
  unsigned lineOf(size_t Offset) const;
  unsigned columnOf(size_t Offset) const;
  /// Where the line starts; the text's size for a line past the last.
  size_t startOf(unsigned Line) const;
  /// The line without its LF or CRLF.
  StringRef text(unsigned Line) const;

private:
  StringRef Text;
  std::vector<size_t> Starts;
};

/// "\r\n" if most of the text's lines end so, else "\n".
StringRef lineEndOf(StringRef Text);

} // namespace repair
