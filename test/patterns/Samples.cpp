#include "patterns/Samples.h"

#include "harness/Paths.h"
#include "harness/Results.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <filesystem>
#include <regex>
#include <set>

namespace repair::test {

static std::string keepSide(const std::string &Code, const char *Side) {
  return std::regex_replace(Code, std::regex("«(.*?)→(.*?)»"), Side);
}

std::string Sample::broken() const { return keepSide(Code, "$1"); }
std::string Sample::fixed() const { return keepSide(Code, "$2"); }

Sample Sample::asProgram() const {
  Sample Whole = *this;
  Whole.Code =
      (IsCxx ? "extern \"C\" {\n" : "") +
      std::string(R"(int printf(const char *, ...), scanf(const char *, ...);
int snprintf(char *, unsigned long, const char *, ...);
void *memset(void *, int, unsigned long);
)") + (IsCxx ? "}\n" : "") +
      Code + R"(// NOLINTBEGIN(repair-*)
int main() {
  int first, second;
  while (scanf("%d %d", &first, &second) == 2)
    printf("%d\n", f(first, second));
}
// NOLINTEND(repair-*)
)";
  return Whole;
}

void PrintTo(const Sample &Shown, std::ostream *Out) {
  for (char Letter : format("{0} {1} {2} line {3}", Shown.Pattern, Shown.Verb,
                            Shown.IsCxx ? "cxx" : "c", Shown.Line))
    *Out << (llvm::isAlnum(Letter) ? Letter : '_');
}

static void readSamples(const std::filesystem::path &Path,
                        std::vector<Sample> &To) {
  std::string Pattern = llvm::convertToSnakeFromCamelCase(Path.stem().string());
  std::ranges::replace(Pattern, '_', '-');
  const std::string Text = must(readFile(Path.string()));
  size_t First = To.size();
  unsigned Number = 0;
  for (StringRef Line : llvm::split(Text, '\n')) {
    ++Number;
    if (Line.consume_front("  ") || Line.empty()) {
      for (Sample &Open : llvm::drop_begin(To, First))
        Open.Code += Line.str() + "\n";
      continue;
    }
    First = To.size();
    const auto [Verb, Rest] = Line.split(':').first.split(' ');
    for (StringRef Word : llvm::split(Rest, ' '))
      if (Word == "c" || Word == "c++")
        To.push_back({Pattern,
                      Verb.str(),
                      Line.str(),
                      "",
                      Word == "c++",
                      {Word == "c" ? "-std=c17" : "-std=c++20"},
                      Number});
      else
        for (Sample &Open : llvm::drop_begin(To, First))
          Open.Flags.push_back(Word.str());
    if (First == To.size() ||
        !llvm::is_contained({"fixes", "refuses", "repairs"}, Verb))
      throw std::runtime_error(
          format("{0}:{1}: not a heading", Path.string(), Number));
  }
}

const std::vector<Sample> &allSamples() {
  static const std::vector<Sample> All = [] {
    const std::filesystem::recursive_directory_iterator Files(
        sourcePath("test/patterns"));
    std::vector<Sample> Found;
    for (const auto &Path :
         std::set<std::filesystem::path>(begin(Files), end(Files)))
      if (Path.extension() == ".txt" && Path.stem() != "CMakeLists")
        readSamples(Path, Found);
    return Found;
  }();
  return All;
}

} // namespace repair::test
