#include "validate/schemata/Purity.h"
#include "ast/Parser.h"
#include "harness/Results.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

void expectPurity(StringRef Declarations, ArrayRef<StringRef> Pure,
                  ArrayRef<StringRef> Unproven) {
  const schemata::PureNames Names =
      schemata::findPureNames(must(parseSnippet(Declarations))->ast());
  for (StringRef Code : Pure)
    EXPECT_TRUE(schemata::Snippet(Code).isPure(Names)) << Code.str();
  for (StringRef Code : Unproven)
    EXPECT_FALSE(schemata::Snippet(Code).isPure(Names)) << Code.str();
}

TEST(Purity, IsProvenFromBodiesAndNotFromConst) {
  expectPurity(R"(
struct Guard { Guard(); ~Guard(); };
struct Point { int X; Point(int X) : X(X) {} };
int draw();
struct Meter {
  int Value;
  mutable int Reads;
  int plain() const { return Value; }
  int twice() { int Sum = plain(); Sum += Point(Value).X; return Sum; }
  int counted() const { return ++Reads; }
  int unseen() const;
  int indirect() const { return unseen(); }
  int locked() const { Guard Held; return Value; }
  int cached() const { static int Once = draw(); return Once; }
  int defaulted(int Seed = draw()) const { return Seed; }
  virtual int open() const { return Value; }
  virtual int sealed() const final { return Value; }
};
template <class T> T larger(T A, T B) { return A < B ? B : A; }
int Most = larger(1, 2);
int (*max)(int, int);
)",
               {"M.plain() > 1", "M.twice()", "M.sealed()", "larger(A, B)"},
               {"M.counted()", "M.unseen()", "M.indirect()", "M.locked()",
                "M.cached()", "M.defaulted()", "M.open()", "max(1, 2)"});
}

TEST(Purity, SeesOperatorsAndConversions) {
  expectPurity(
      R"(
struct Flag { int Set; operator bool() const; };
struct Price { int Cents; };
bool operator<(const Price &, const Price &);
struct Size { int N; bool operator<(Size Other) const { return N < Other.N; } };
Flag Ready;
Price Low, High, *Best, All[2];
Size Small, Large;
volatile int Port;
)",
      {"Ready.Set", "Low.Cents < 3", "Best && Best->Cents", "Small < Large"},
      {"Ready", "Low < High", "*Best < *Best", "All[0] < All[1]", "Port > 0"});
}

TEST(Purity, TellsTheStandardLibraryFromItsNamesakes) {
  expectPurity(R"(#include <map>
#include <vector>
struct Queue { unsigned size() const; };
struct Shelf {
  std::vector<int> Items;
  std::map<int, int> Index;
  Queue Waiting;
  int total() const { int Sum = 0; for (int N : Items) Sum += N; return Sum; }
  int first() { return Items[0]; }
  int slot() { return Index[0]; }
};
)",
               {"Items.size()", "Index.count(1)", "total()", "first()"},
               {"Waiting.size()", "Index[1]", "slot()"});
}

} // namespace
} // namespace repair::test
