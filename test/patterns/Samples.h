// The bugs and the near misses in samples/.
//
// A sample is a line `repairs PATTERN [in PLACE]` or `refuses PATTERN`, and
// then indented C++. A bug defines `int f(int, int)` and marks its fault as
// «wrong→right». A near miss ends one line with `// here`, and may start with
// `// flags: FLAG`.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace repair::test {

struct Sample {
  std::string Pattern, Place, Code;

  std::string broken() const;
  std::string mended() const;
};

/// As a test's name.
void PrintTo(const Sample &Shown, std::ostream *Out);

/// `Verb` is "repairs" or "refuses".
std::vector<Sample> samplesThat(const std::string &Verb);

} // namespace repair::test
