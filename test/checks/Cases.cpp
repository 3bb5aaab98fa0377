#include "checks/Cases.h"

#include "harness/Results.h"
#include "lint/Checks.h"
#include <gtest/gtest.h>

namespace repair::test {

constexpr StringRef Prelude = R"(#include <cassert>
#include <map>
#include <memory>
#include <string>
#include <vector>
using std::size_t;
using Ints = std::vector<int>;
using Table = std::map<int, int>;
struct Item { int n; Item *next; void set(int v) { n = v; } void send(); };
template <class... T> bool use(const T &...);
)";

/// The piece before the fix-it, or after it.
static std::string sideOf(StringRef Piece, bool Fixed) {
  std::string Text;
  while (Piece.contains("[[")) {
    auto [Head, Rest] = Piece.split("[[");
    const size_t End = Rest.find("]]");
    auto [Old, New] = Rest.take_front(End).split("=>");
    Text += (Head + (Fixed ? New : Old)).str();
    Piece = Rest.substr(End + 2);
  }
  return Text + Piece.str();
}

namespace {

struct Program {
  Program(const Cases &Given, bool Fixed) {
    const bool Cxx = !Given.File.ends_with(".c");
    std::string Text = Cxx ? Prelude.str() : "";
    for (StringRef Piece :
         llvm::concat<const StringRef>(Given.Faulty, Given.Sound)) {
      Text += Cxx ? format("namespace n{0} {{\n", Pieces.size()) : "";
      Starts.push_back(Text.size());
      Pieces.push_back(sideOf(Piece, Fixed));
      Text += Pieces.back() + (Cxx ? "\n}\n" : "\n");
    }
    const auto File = must(parseSnippet(Text, Given.File));
    Findings.resize(Pieces.size());
    for (Fix &Each : findingsIn(File, "-*," + Given.Check.str())) {
      const size_t Offset = File->source().Index.startOf(Each.Where.Line);
      Findings[llvm::upper_bound(Starts, Offset) - Starts.begin() - 1]
          .push_back(std::move(Each));
    }
  }

  std::vector<std::string> Pieces;
  std::vector<unsigned> Starts;
  std::vector<std::vector<Fix>> Findings;
};

} // namespace

void expectFindings(const Cases &Given) {
  const Program Before(Given, false), After(Given, true);
  for (size_t Index = 0; Index < Before.Pieces.size(); ++Index) {
    SCOPED_TRACE(Before.Pieces[Index]);
    const std::vector<Fix> &Found = Before.Findings[Index];
    EXPECT_EQ(Found.size(), Index < Given.Faulty.size() ? 1U : 0U);
    if (Found.size() != 1)
      continue;
    EXPECT_EQ(
        applyEdits(Before.Pieces[Index], Found[0].Change, Before.Starts[Index]),
        After.Pieces[Index]);
    EXPECT_EQ(After.Findings[Index].empty(), !Found[0].Change.empty());
  }
}

} // namespace repair::test
