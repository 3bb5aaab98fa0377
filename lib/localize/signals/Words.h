// Reading what tests print and what things are called.
#pragma once

#include "localize/coverage/Trace.h"
#include <set>

namespace repair {

using WordSet = std::set<std::string>;

/// The parts of the names in a text, in lower case and without their endings:
/// "parseEmptyStrings" and "parsing_empty_string" give the same.
WordSet wordsOf(StringRef Text);

/// A place that an output names: "file:line", "file(line)" or XML's attributes.
struct PrintedPlace {
  StringRef Path;
  unsigned Line = 0;
};

std::vector<PrintedPlace> placesIn(StringRef Output);

/// Those of the places that are in traced files.
std::vector<LineId> mentionsIn(StringRef Output, const FileTable &Files);

} // namespace repair
