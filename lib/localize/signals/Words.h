// Reading what tests print and what things are called.
#pragma once

#include "localize/coverage/Trace.h"
#include <set>

namespace repair {

using WordSet = std::set<std::string>;

/// The parts of the names in a text, in lower case and without their endings:
/// "parseEmptyStrings" and "parsing_empty_string" give the same.
WordSet wordsOf(StringRef Text);

/// Each "file:line" and "file(line)" of a traced file, and those of XML
/// reports.
std::vector<LineId> mentionsIn(StringRef Output, const FileTable &Files);

} // namespace repair
