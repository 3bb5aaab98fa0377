// Reading what tests print and what things are called.
#pragma once

#include "localize/coverage/Trace.h"
#include <set>

namespace repair {

using WordSet = std::set<std::string>;

/// The parts of the names in a text, in lower case and without their endings:
/// "parseEmptyStrings" and "parsing_empty_string" give the same.
WordSet wordsOf(StringRef Text);

/// A line of a traced file that an output names.
struct Mention {
  LineId Where;
  size_t Offset = 0;
};

/// Each "file:line" and "file(line)", in order.
std::vector<Mention> mentionsIn(StringRef Output, const FileTable &Files);

} // namespace repair
