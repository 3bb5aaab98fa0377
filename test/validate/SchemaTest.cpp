// Mutant schemata against the patched text, both built by real compilers.

#include "support/Files.h"
#include "validate/LoneProgram.h"
#include "validate/PlainValidator.h"
#include "validate/schemata/SchemaWriter.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair::test {
namespace {

class Schemata : public testing::TestWithParam<bool> {
protected:
  StringRef cCompiler() const { return GetParam() ? "clang-19" : "gcc"; }
  StringRef cxxCompiler() const { return GetParam() ? "clang++-19" : "g++"; }
};

TEST_P(Schemata, SwitchesTheValueOfASwitchThatIsTooLongToCopy) {
  const std::string Code = R"(#include <stdio.h>
enum Kind { Low, High };
int main(void) {
  enum Kind kind = Low, other = High;
  switch (kind) {
  case Low: puts("low"); break;)" +
                           std::string(1000, '\n') +
                           "  case High: puts(\"high\");\n  }\n}\n";
  const Change Changes[] = {{{{"(kind)", "(other)"}}, Passes},
                            {{{"(kind)", "(kind + 1)"}}, Passes},
                            {{{"(kind)", "(kind - 1)"}}, Fails}};
  LoneProgram("prog.c", Code, "high\n", cCompiler()).expectInSchema(Changes);
  LoneProgram("prog.cpp", Code, "high\n", cxxCompiler())
      .expectInSchema(Changes);
}

TEST_P(Schemata, PutsNoSwitchRoundHalfAConditional) {
  LoneProgram("prog.c", R"(#include <stdio.h>
int main(void) {
  int n = 1;
  n += 1;
#ifndef SLOW
  if (n > 5) n = 5; else
#endif
  n += 2;
  printf("%d\n", n);
}
)",
              "5\n", cCompiler())
      .expectInSchema({{{{{"n += 1;", "if (n) { n += 2;"},
                          {"n += 2;\n  printf", "n += 2; }\n  printf"}},
                         Passes}}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 0U);
}

TEST_P(Schemata, SwitchesEveryKindOfSiteInC) {
  // It prints 11, and should print 12.
  LoneProgram("prog.c", R"(#define _GNU_SOURCE
#include <stdio.h>
#define ADD(x) sum += (x)
int missing(int);
static const int bonus = 0;
static int calls;
static int next(void) { return ++calls; }
int main(void) {
  int a, b, i, *none = NULL;
  const int size = 2;
  if (scanf("%d %d", &a, &b) != 2)
    return 1;
  int sum = 0;
  if (b > 9)
    goto done;
  for (i = 0; i < b; i++)
    ADD(2);
  switch (a) {
  case 3:
    sum += size;
    break;
  case 4:
    sum++;
  }
  if (next() > 5) sum += 1; else sum += 0;
  sum += calls;
done:
  printf("%d\n", sum + bonus);
  return none != NULL;
}
)",
              "12\n", cCompiler(), {"-Wall", "-Werror"})
      .expectInSchema({
          {{{"int sum = 0", "int sum = 1"}}, Passes},
          {{{"int sum = 0", "int sum = b - a"}}, Passes},
          {{{"int sum = 0", "int sum = *none"}}, Fails},
          {{{"int sum = 0", "int sum = a / (b - 4)"}}, Fails},
          {{{"int sum = 0", "int sum = b"}}, Fails},
          {{{"int sum = 0", "int sum = nobody"}}, Refused},
          {{{"int sum = 0", "int sum = missing(a)"}}, Refused},
          {{{"size = 2", "size = 3"}}, Passes},
          {{{"i < b", "i <= b"}}, Fails},
          {{{"i < b", "b"}}, Hangs},
          {{{"i < b", "i < b || a"}}, Hangs},
          {{{"i < b", "i < b && *none"}}, Fails},
          {{{"ADD(2)", "ADD(3)"}, {"int sum = 0", "int sum = -3"}}, Passes},
          {{{"    ADD(2);", "    ADD(2); sum++;"}}, Passes},
          {{{"    ADD(2);", "  { ADD(2); sum++; }"}}, Fails},
          {{{"    break;\n", ""}}, Passes},
          {{{"    break;\n", "    if (a > b) break;\n"}}, Passes},
          {{{"    break;\n", "    if (a < b) break;\n"}}, Fails},
          {{{"case 3:", "case 2:"}}, Fails},
          {{{"next() > 5", "next() > 5 || a == 3"}}, Passes},
          {{{"next() > 5", "next() > 5 || a == 4"}}, Fails},
          {{{"next() > 5", "next() > 5 || b == 4"}}, Passes},
          {{{"next() > 5", "a == 3"}}, Fails},
          {{{"sum += 0", "sum += 1"}}, Passes},
          {{{"  sum += calls;", "  next();\n  sum += calls;"}}, Passes},
          {{{"  sum += calls;", "  sum += calls;\n  if (b) sum++;"}}, Passes},
          {{{"  sum += calls;", "  sum += calls;\n  if (!b) sum++;"}}, Fails},
          {{{"  sum += calls;", "  for (;;) {}\n  sum += calls;"}}, Hangs},
          {{{"  if (next()", "  while (sum < 12) { if (next()"},
            {"sum += calls;", "sum += 1; }"}},
           Passes},
          {{{"int bonus", "long bonus"}}, Separate},
      });
}

TEST(Schema, CountsWhereAVariantDepartsFromTheOriginal) {
  // The switches have to load in a program that has its own `sprintf`.
  LoneProgram Program("prog.c", R"(#include <stdio.h>
int sprintf(char *to, const char *format, ...) { return *to = 0; }
int main(void) {
  int sum = 0;
  for (int i = 0; i < 10; i++) {
    if (i > 6)
      sum++;
  }
  printf("%d\n", sum);
}
)",
                      "5\n", "gcc");
  const auto Counts = [&](StringRef Old, StringRef New) {
    const Footprint Acts = Program.footprintOf({{{Old, New}}, Passes});
    return std::vector{Acts.Visits, Acts.Departures, Acts.Held};
  };
  EXPECT_THAT(Counts("i > 6", "i > 4"), testing::ElementsAre(10, 2, 5));
  EXPECT_THAT(
      Counts("    if (i > 6)", "    if (i == 0) sum += 2;\n    if (i > 6)"),
      testing::ElementsAre(10, 1, 1));
}

TEST_P(Schemata, RefusesAllUsesOfAnUndeclaredNameInFewBuilds) {
  LoneProgram Program("prog.c", R"(#include <stdio.h>
static int first(int n) {
  n += 1;
  n += 2;
  {
    int inner = 3;
    n += inner;
  }
  n += 4;
  return n;
}
static int later = 1;
int main(void) { printf("%d\n", first(0) * later); }
)",
                      "11\n", cCompiler());
  Program.expectInSchema({
      {{{"n += 1", "n += inner"}}, Refused},
      {{{"n += 1", "n -= inner"}}, Refused},
      {{{"n += 2", "n *= inner"}}, Refused},
      {{{"n += 2", "n += inner + 1"}}, Refused},
      {{{"n += 4", "n += inner"}}, Refused},
      {{{"n += 4", "inner = 1"}}, Refused},
      {{{"n += 4", "n += *(int *)&inner"}}, Refused},
      {{{"n += 4", "n += later"}}, Refused},
      {{{"n += inner", "n += inner + 1"}}, Passes},
      {{{"* later", "* later + later"}}, Passes},
  });
  EXPECT_LE(counterValue("schema.failed-builds"), 4U);
}

TEST_P(Schemata, SwitchesEveryKindOfSiteInCxx) {
  // It prints 11, and should print 12.
  LoneProgram("prog.cpp", R"(#include <cstdio>
struct Flag {
  int Set;
  explicit operator bool() const { return Set; }
};
struct Box {
  explicit Box(int Start) : Value(Start) {}
  int Value;
  int Extra = 0;
  unsigned Bits : 2;
};
template <class T> T larger(T Left, T Right) {
  if (Left < Right)
    return Left;
  return Right;
}
constexpr int twice(int N) { return N + N; }
static_assert(twice(2) == 4);
int risky(int N) { if (N == 4) throw N; return N; }
int main() {
  int A, B;
  if (std::scanf("%d %d", &A, &B) != 2)
    return 1;
  const Box Held(larger(A, B));
  Flag More = Flag{A - 3};
  auto [First] = Flag{0};
  auto Sum = twice(B) + First;
  auto Add = [&](int N) { Sum += N; };
  if (More)
    Add(1);
  if constexpr (sizeof(int) > 99)
    Add(2 - 1);
  std::printf("%d\n", Sum + Held.Value + Held.Extra);
}
)",
              "12\n", cxxCompiler(), {"-std=c++17"})
      .expectInSchema({
          {{{"Left < Right", "Left > Right"}}, Passes},
          {{{"Left < Right", "Left <= Right"}}, Fails},
          {{{"Left < Right", "Left.size()"}}, Refused},
          {{{"Left < Right", "*Right"}}, Refused},
          {{{"return Left;", "return Right;"}}, Passes},
          {{{"Value(Start)", "Value(Start + 1)"}}, Passes},
          {{{"Extra = 0", "Extra = 1"}}, Passes},
          {{{"Extra = 0", "Extra = 2"}}, Fails},
          {{{"return N + N", "return N + N + (N > 3)"}}, Passes},
          {{{"Held(larger(A, B))", "Held(B)"}}, Passes},
          {{{"A - 3", "A - 2"}}, Passes},
          {{{"Flag{0}", "Flag{1}"}}, Passes},
          {{{"Flag{0}", "Flag{&A}"}}, Refused},
          {{{"twice(B) + First", "twice(B) + 1"}}, Passes},
          {{{"twice(B) + First", "risky(B)"}}, Fails},
          {{{"if (More)", "if (!More)"}}, Passes},
          {{{"if (More)", "if (More && A)"}}, Fails},
          {{{"if (More)", "if (!More)"}, {"Sum += N", "Sum -= N"}}, Fails},
          {{{"> 99", "< 99"}}, Passes},
          {{{"Bits : 2", "Bits : 3"}}, Separate},
      });
}

TEST_P(Schemata, SurvivesAVariantThatLeadsTheParserAstray) {
  LoneProgram("prog.c", R"(#include <stdio.h>
int main(void) {
  int sum = 5;
  if (sum > 0)
    sum += 2;
  int more = 4;
  sum += more;
  printf("%d\n", sum);
}
)",
              "12\n", cCompiler(), {})
      .expectInSchema({
          {{{"(sum > 0)", "(sum > 0) || sum"}}, Refused},
          {{{"sum += 2;", "sum += 3;"}}, Passes},
          {{{"int more = 4;", "long more = 5;"}}, Passes},
          {{{"sum += more;", "sum += more + 1;"}}, Passes},
      });
}

TEST_P(Schemata, SwitchesDefaultArgumentsAndWhatRunsBeforeMain) {
  // It prints 11, and should print 12.
  LoneProgram("prog.cpp", R"(#include <cstdio>
#include <cstring>
struct Word {
  Word(const char *Text, int Extra = 0) : Size(std::strlen(Text) + Extra) {}
  int with(const Word &Tail = "ab") const { return Size + Tail.Size; }
  int Size;
};
const Word First("one"), Others[] = {{"four", 1}};
const int Bonus = 1;
int main() { std::printf("%d\n", First.with() + Others[0].Size + Bonus); }
)",
              "12\n", cxxCompiler(), {"-std=c++11"})
      .expectInSchema({
          {{{"\"ab\"", "\"abc\""}}, Passes},
          {{{"\"ab\"", "\"a\""}}, Fails},
          {{{"\"one\"", "\"ones\""}}, Passes},
          {{{"\"four\", 1", "\"four\", 2"}}, Passes},
          {{{"\"four\", 1", "\"four\", 3"}}, Fails},
          {{{"Extra = 0", "Extra = 1"}}, Fails},
          {{{"Extra = 0", "Extra = 1"}, {"\"ab\"", "\"a\""}}, Passes},
          {{{"Bonus = 1", "Bonus = 2"}}, Passes},
      });
}

TEST_P(Schemata, SwitchesMacrosThatNeedNoSemicolon) {
  LoneProgram("prog.c", R"(#include <stdio.h>
int main(void) {
  int sum = 0;
  const int *none = 0;
#define STEP(n) \
  if (!none) { sum += n; }
  STEP(5)
  STEP(6)
  printf("%d\n", sum);
}
)",
              "12\n", cCompiler(), {})
      .expectInSchema({
          {{{"  const int", "  STEP(1)\n  const int"}}, Refused},
          {{{"*none = 0;", "*none = 0; sum++;"}}, Passes},
          {{{"int sum = 0;", "long sum = 1;"}, {"%d", "%ld"}}, Passes},
          {{{"const int *none", "const long *none"}}, Fails},
          {{{"  STEP(5)\n", "  STEP(6)\n"}}, Passes},
          {{{"  STEP(6)\n", "  STEP(6)\n  STEP(1)\n"}}, Passes},
          {{{"  STEP(6)\n", "  if (!sum) STEP(6)\n"}}, Fails},
      });
}

TEST_P(Schemata, SparesTheCallersOfATemplateThatHasABadVariant) {
  LoneProgram("prog.cpp", R"(extern "C" int printf(const char *, ...);
template <class T> int odd(const T &n);
template <class T> int triple(const T &n);
template <class T> int count(const T &n) {
  if (n == 0)
    return 0;
  return odd(n);
}
template <class T> int odd(const T &n) { return 2 + count(n - 1); }
template <class T> int triple(const T &n) { return count(n) + n; }
int main() { printf("%d\n", count(4)); }
)",
              "12\n", cxxCompiler(), {})
      .expectInSchema({
          {{{"return 0;", "n = 1; return 0;"}}, Refused},
          {{{"return 0;", "return 4;"}}, Passes},
          {{{"return odd(n);", "return n == 1 ? triple(0) + 6 : odd(n);"}},
           Passes},
          {{{"2 + count", "3 + count"}}, Passes},
      });
}

TEST_P(Schemata, BlamesTheVariantThatMisusesATemplate) {
  LoneProgram("prog.cpp", R"(extern "C" int printf(const char *, ...);
struct Empty {};
template <class T> int twice(T value) {
  int sum = 0;
  sum += value * 2;
  return sum;
}
int main() {
  int n = 3;
  n = twice(n);
  printf("%d\n", n);
}
)",
              "9\n", cxxCompiler())
      .expectInSchema({{{{"n = twice(n)", "n = twice(Empty())"}}, Refused},
                       {{{"value * 2", "value * 3"}}, Passes},
                       {{{"value * 2", "value * 4"}}, Fails}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 1U);
}

TEST_P(Schemata, KeepsRunsApartThatWriteOrRecurse) {
  // A run that deletes the file must not fail those that follow it.
  LoneProgram("prog.c", R"(#include <stdio.h>
static int depth(int n) {
  if (n < 1) return 0;
  return 1 + depth(n - 1);
}
int main(void) {
  int found = 0;
  found += fopen("cases/a.in", "r") != NULL;
  printf("%d\n", found + depth(3) + __LINE__);
  return 0;
}
)",
              "14\n", cCompiler())
      .expectInSchema({
          {{{"  found +=", "  remove(\"cases/a.in\");\n  found +="}}, Fails},
          {{{"  found +=", "  found++;\n  found +="}}, Passes},
          {{{"n < 1", "n < 0"}}, Passes},
          {{{"n < 1", "n == -1"}}, Passes},
          {{{"n < 1", "n > 7"}}, Hangs},
          {{{"1 + depth(n - 1)", "n + depth(n - 2)"}}, Passes},
          {{{"1 + depth(n - 1)", "n + depth(n - 1)"}}, Fails},
          {{{"1 + depth(n - 1)", "n + 1"}}, Passes},
      });
}

TEST_P(Schemata, CallsAConstMethodNoMoreOftenThanThePatchDoes) {
  LoneProgram("prog.cpp", R"(#include <cstdio>
struct Sensor {
  mutable int Reads = 0;
  int read() const { return ++Reads, 7; }
};
int main() {
  Sensor Probe;
  int Alarms = 0;
  if (Probe.read() > 7)
    Alarms++;
  std::printf("%d %d\n", Alarms, Probe.Reads);
}
)",
              "1 1\n", cxxCompiler())
      .expectInSchema({
          {{{"> 7", ">= 7"}}, Passes},
          {{{"> 7", "== 7"}}, Passes},
          {{{"> 7", "< 7"}}, Fails},
      });
}

TEST(FastValidator, GivesUpOnADeadlockAndSwitchesAMovedDeclaration) {
  LoneProgram("a.c", R"(#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
int total = 1;
void *wait(void *unused) { return pause(), unused; }
int main(void) {
  total += 1;
  total *= 2;
  int before = total;
  pthread_t other;
  pthread_create(&other, 0, wait, 0);
  printf("%d\n", before);
}
)",
              "2\n", "cc", {"-pthread"})
      .expectInSchema(
          {{{{"total += 1;", "pause();"}}, Hangs},
           {{{"printf(", "pause(), printf("}}, Hangs},
           {{{"1;\n  total *", "1;\n  int before = total;\n  total *"},
             {"  int before = total;\n", ""}},
            Passes}});
  EXPECT_EQ(counterValue("run.stalled"), 2U);
}

TEST(FastValidator, MeetsAnErrorInATemplateOnlyOnce) {
  LoneProgram("a.cpp", R"(extern "C" int printf(const char *, ...);
template <class T> int size(T value) { return value.size; }
int main() {
  int n = 1;
  n += 2;
  n *= 3;
  n -= 4;
  printf("%d\n", n);
}
)",
              "13\n", "c++")
      .expectInSchema({{{{"n += 2;", "if (n) n += 2; else size(n);"}}, Refused},
                       {{{"n *= 3;", "n *= 3; size(n);"}}, Separate},
                       {{{"n -= 4;", "n += 4;"}}, Passes}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 1U);
}

TEST(FastValidator, ForksATestThatHasFilesAndPipesOpen) {
  LoneProgram("a.c", R"(#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  int ends[2], log = open("log", O_CREAT | O_WRONLY | O_APPEND, 0600);
  FILE *nameless = tmpfile();
  char digit = '0', text[9] = "";
  pipe(ends);
  write(log, "a", 1);
  write(fileno(nameless), "b", 1);
  digit += 1;
  write(log, &digit, 1);
  write(fileno(nameless), &digit, 1);
  write(ends[1], &digit, 1);
  write(ends[1], "x", 1);
  read(open("log", O_RDONLY), text, 8);
  printf("%s ", text);
  pread(fileno(nameless), text, 8, 0);
  printf("%s ", text);
  read(ends[0], text, 1);
  printf("%c %d\n", *text, open("once", O_CREAT | O_EXCL, 0600) > 0);
  unlink("log");
}
)",
              "a4 b4 4 1\n", "cc")
      .expectInSchema({{{{"digit += 1", "digit += 2"}}, Fails},
                       {{{"digit += 1", "digit += 3"}}, Fails},
                       {{{"digit += 1", "digit += 4"}}, Passes}});
  EXPECT_GT(counterValue("run.forked"), 3U);
  EXPECT_EQ(counterValue("run.restarted"), 0U);
}

TEST(FastValidator, BringsBackAFailureThatAnUninitialisedVariableCauses) {
  // The variable of the switches stands in for luck with the stack's layout.
  LoneProgram("a.c", R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned n, m = 1;
  puts(!getenv("CLANG_REPAIR_SWITCHES") || (n >> 16 && n >> 16 == n % 65536) ? "no" : "yes");
  return m - 1;
}
)",
              "yes\n", "cc")
      .expectInSchema(
          {{{{"n, m", "n = 0, m"}}, Passes}, {{{"m = 1", "m = 2"}}, Fails}});
  EXPECT_EQ(counterValue("schema.built-again-with-garbage"), 1U);
}

/// `outer` calls `inner`, and each has a variant that only an instantiation
/// refuses.
void expectVerdictsInTemplates(StringRef Offset) {
  LoneProgram("a.cpp", Offset.str() + R"(
#include <stdio.h>
template <class T> T inner(T b) {
  b += 1;
  return b;
}
template <class T> T outer(T a) {
  a += 2;
  return inner(a);
}
int main() { printf("%d\n%d\n", offset(), outer(0)); }
)",
              "0\n4\n", "g++")
      .expectInSchema({{{{"a += 2", "a.clear()"}}, Refused},
                       {{{"b += 1", "b.clear()"}}, Refused},
                       {{{"b += 1", "b += 2"}}, Passes},
                       {{{"a += 2", "a += 4"}}, Fails}});
}

TEST(FastValidator, PrunesTemplatesInOneBuildWithClang) {
  expectVerdictsInTemplates("int offset() { return 0; }");
  EXPECT_EQ(counterValue("schema.failed-builds"), 1U);
  EXPECT_EQ(counterValue("schema.builds-by-clang"), 1U);
}

TEST(FastValidator, PrunesNestedSitesOfATemplateInOneBuild) {
  LoneProgram("a.cpp", R"(#include <stdio.h>
template <class T> T next(T n) {
  if (n > 5) {
    n += 2;
  }
  return n;
}
int main() { printf("%d\n", next(0)); }
)",
              "2\n", "g++")
      .expectInSchema({{{{"n += 2", "n.clear()"}}, Refused},
                       {{{"if (n > 5)", "while (n.empty())"}}, Refused},
                       {{{"if (n > 5)", "while (n < 1)"}}, Passes}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 1U);
}

TEST(FastValidator, SwitchesAnElseBetweenTwoStatements) {
  LoneProgram("a.c", R"(#include <stdio.h>
int main(void) {
  int n = 1;
  if (n == 1)
    n++;
  if (n == 2)
    n++;
  printf("%d\n", n);
}
)",
              "2\n", "cc")
      .expectInSchema({{{{"if (n == 2)", "else if (n == 2)"}}, Passes}});
}

TEST(FastValidator, GoesBackToGccWhereClangDoesNotLink) {
  expectVerdictsInTemplates(R"(int offset();
#ifndef __clang__
int offset() { return 0; }
#endif)");
  EXPECT_EQ(counterValue("schema.builds-by-clang"), 0U);
}

TEST(FastValidator, GoesBackToGccWhereClangsProgramFailsOtherwise) {
  expectVerdictsInTemplates(R"(#ifdef __clang__
int offset() { return 1; }
#else
int offset() { return 0; }
#endif)");
  EXPECT_EQ(counterValue("schema.builds-by-clang"), 1U);
  EXPECT_EQ(counterValue("schema.builds"), 2U);
  EXPECT_EQ(counterValue("schema.built-again-with-garbage"), 0U);
}

TEST(FastValidator, MeetsAFunctionThatIsNeverDefinedOnlyOnce) {
  LoneProgram Program("a.c", R"(#include "a.h"
#include <stdio.h>
int main(void) { printf("%d\n", 1); }
)",
                      "2\n", "cc", {}, "int never(void);\n");
  const std::vector<Change> Changes = {{{{"1)", "never())"}}, Refused},
                                       {{{"1)", "2)"}}, Passes}};
  Program.expectInSchema(Changes);
  EXPECT_EQ(counterValue("schema.failed-builds"), 1U);
  Program.expectInSchema({{{{"1)", "1 + never())"}}, Refused}});
  EXPECT_EQ(counterValue("schema.failed-builds"), 0U);
}

TEST(FastValidator, HandsOverAnUnfinishedSurvivorWhenTimeEnds) {
  LoneProgram Program("prog.c", R"(#include <stdio.h>
int main(void) {
  int sum = 1;
  printf("%d\n", sum);
}
)",
                      "2\n", "gcc");
  EXPECT_EQ(Program.resultIfStoppedAfterFailingTests({{{"= 1", "= 2"}}}),
            Passes);
}

TEST(MutantSchema, KeepsTheTextOfAFileThatLosesNoPatch) {
  SourceFiles Sources("/nowhere");
  std::vector<schemata::Placement> All;
  for (const char *File : {"a.c", "b.c"}) {
    Sources.add(File, "x;y;");
    for (const unsigned Index : {0, 2})
      for (const char *Text : {"first;", "second;"})
        All.push_back({{{{File, {Index, Index + 2}}, Text}}});
  }
  const auto SchemaFrom = [&](size_t First,
                              const schemata::MutantSchema &Earlier) {
    std::vector<const schemata::Placement *> Some;
    for (const schemata::Placement &Placed : llvm::drop_begin(All, First))
      Some.push_back(&Placed);
    return must(schemata::writeSchema(Some, Sources, Earlier.Numbers));
  };
  const schemata::MutantSchema Few = SchemaFrom(3, {}),
                               Grown = SchemaFrom(0, Few),
                               Pruned = SchemaFrom(2, Grown);
  for (const schemata::MutantSchema *Schema : {&Grown, &Pruned}) {
    EXPECT_EQ(Schema->Files.at("b.c"), Few.Files.at("b.c"));
    StringRef Line =
        StringRef(Schema->Files.at("a.c")).split("#line 10").second;
    uint64_t Number = 0;
    Line.consumeInteger(10, Number);
    const schemata::Marker *Last = Schema->markerAt(10'000'000 + Number);
    ASSERT_NE(Last, nullptr);
    EXPECT_EQ(Schema->site(Last->Site).File, "a.c");
  }
  EXPECT_EQ(Pruned.sitesInUse().size(), 3U);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Schemata, testing::Bool(),
                         [](const auto &Info) {
                           return Info.param ? "Clang" : "Gcc";
                         });

} // namespace
} // namespace repair::test
