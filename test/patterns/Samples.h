// The snippets that test each pattern. FAMILY/OffByOne.txt has those of
// `off-by-one`, each a heading and then indented code:
//
//   fixes c c++: an index
//     int last(int *a, int n) { return a[«n→n - 1»]; }
//
//   refuses c++ -fno-rtti: a term of a sum
//     int sum(int a, int b) { return a + b; } // here
//
// A heading has a verb, the languages, any flags, and perhaps a description.
// - `fixes`: the pattern proposes the edits that are marked «wrong→right».
// - `refuses`: it proposes nothing for the line that has `// here`.
// - `repairs`: as `fixes`, and a whole run finds those edits. The code defines
//   `int f(int, int)`, whose results are the test.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace repair::test {

/// A snippet in one of its languages.
struct Sample {
  std::string Pattern, Verb, Description, Code;
  bool IsCxx = false;
  std::vector<std::string> Flags;
  /// Of its heading.
  unsigned Line = 0;

  std::string broken() const;
  std::string fixed() const;
  /// With the C library's functions that it may use, and a `main` that calls
  /// `f`.
  Sample asProgram() const;
  std::string fileName() const { return IsCxx ? "prog.cpp" : "prog.c"; }
};

/// As a test's name.
void PrintTo(const Sample &Shown, std::ostream *Out);

const std::vector<Sample> &allSamples();

} // namespace repair::test
