#include "patterns/Samples.h"

#include "harness/Paths.h"
#include "harness/Results.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <regex>

namespace repair::test {

static std::string keepSide(const std::string &Code, const char *Side) {
  return std::regex_replace(Code, std::regex("«(.*?)→(.*?)»"), Side);
}

std::string Sample::broken() const { return keepSide(Code, "$1"); }
std::string Sample::mended() const { return keepSide(Code, "$2"); }

void PrintTo(const Sample &Shown, std::ostream *Out) {
  for (char Letter :
       Shown.Pattern + (Shown.Place.empty() ? "" : " ") + Shown.Place)
    *Out << (llvm::isAlnum(Letter) ? Letter : '_');
}

std::vector<Sample> samplesThat(const std::string &Verb) {
  std::vector<Sample> All;
  for (StringRef Topic :
       {"arithmetic", "conditions", "control", "objects", "places", "values"}) {
    const std::string Text = must(
        readFile(sourcePath(format("test/patterns/samples/{0}.txt", Topic))));
    bool Wanted = false;
    for (StringRef Line : llvm::split(Text, '\n')) {
      if (Line.consume_front("  ")) {
        if (Wanted)
          All.back().Code += Line.str() + "\n";
        continue;
      }
      Wanted = Line.consume_front(Verb + " ");
      if (Wanted)
        All.push_back(
            {Line.split(' ').first.str(), Line.split(' ').second.str()});
    }
  }
  return All;
}

} // namespace repair::test
