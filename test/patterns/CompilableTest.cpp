// Each candidate that the compiler refuses costs its round one more build.
#include "generate/Matching.h"
#include "harness/Results.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

/// There are candidates for the line that has `// here`, and each compiles.
void expectAllCompile(StringRef Code, const std::string &Pattern,
                      StringRef Name = "input.cpp") {
  const auto File = must(parseSnippet(Code, Name));
  const unsigned Line = Code.split("// here").first.count('\n') + 1;
  const std::vector<Candidate> All =
      generate(*File, Line, {{Pattern}}).Candidates;
  EXPECT_FALSE(All.empty());
  for (const Candidate &Proposed : All)
    if (auto Edited = parseSnippet(applyEdits(Code, Proposed.Change), Name);
        !Edited)
      ADD_FAILURE() << Proposed.Message << ": " << toString(Edited.takeError());
}

TEST(Compilable, APointerToConstIsNotFreed) {
  expectAllCompile(R"(extern "C" void free(void *);
struct Item {};
const Item *first();
void use(const Item *);
int f() {
  const Item *item = first();
  use(item);
  return 0; // here
}
)",
                   "insert-release");
}

TEST(Compilable, AStringIsNotSubtractedFrom) {
  expectAllCompile(R"(struct basic_string {
  void operator=(const char *);
  void operator+=(char);
};
void f(basic_string &text, bool more) {
  if (more) // here
    text += ';';
}
)",
                   "add-else");
}

TEST(Compilable, AnOverloadGivesTheSameKindOfValue) {
  expectAllCompile(R"(struct Whole {};
struct Bucket {};
struct Table { Whole end(); Bucket end(int); Whole end(int *); };
Whole f(Table &table, int n, int *hint) {
  return table.end(); // here
}
)",
                   "add-argument");
}

TEST(Compilable, AMemberOfATemporaryIsNotAssigned) {
  expectAllCompile(R"(struct Mark { int line; };
struct Node {
  Mark mark() const;
  int size;
  int f(int line) {
    size = mark().line; // here
    return line;
  }
};
)",
                   "insert-assignment");
}

TEST(Compilable, ACopyAssignsOnlyWhatTheVariableTakes) {
  expectAllCompile(R"(struct Scope { const Scope *outer; int depth; };
int up(const Scope *scope) {
  int steps = 0;
  scope = scope->outer;
  steps += scope->depth;
  return steps;
}
int f(Scope *scope, int steps) {
  return steps; // here
}
)",
                   "copy-statement");
}

TEST(Compilable, ALocalTypeStaysInItsScope) {
  expectAllCompile(R"(int f(int n, int m) {
  if (n > 1) // here
    return 1;
  if (m > 0) {
    using Wide = long;
    enum { Most = 9 };
    if (n > static_cast<Wide>(m) || m == Most)
      return 2;
  }
  return 0;
}
)",
                   "copy-clause");
}

TEST(Compilable, ATemplatesParameterStaysInItsTemplate) {
  expectAllCompile(
      R"(template <class T> bool isWide(int n) { return n > T::Bits; }
struct Word { static const int Bits = 8; };
int f(int n) {
  if (n < 0) // here
    return 0;
  if (n > 99)
    return 1;
  return isWide<Word>(n);
}
)",
      "copy-clause");
}

TEST(Compilable, AMacroGetsAsManyArgumentsAsItTakes) {
  expectAllCompile(R"(#define CHECK_GOTO(r, l) if (r) goto l
#define CHECK_GOTO1(r) if (r) return 1
#define CHECK_GOTO_NOT(r, l) if (!r) goto l
int f(int r) {
  CHECK_GOTO(r, end); // here
  r = 2;
end:
  return r;
}
)",
                   "replace-callee", "input.c");
}

TEST(Compilable, AMacroGetsTheRecordThatItsUsesShow) {
  expectAllCompile(R"(struct Link { struct Link *next; };
struct Box { int size, used; };
#define UNLINK(l) ((l)->next = 0)
#define EMPTY(b) ((b)->used = 0)
#define SHRINK(b) ((b)->size = 0)
void g(struct Link *link, struct Box *box) {
  UNLINK(link);
  SHRINK(box);
}
void f(struct Box *box) {
  EMPTY(box); // here
}
)",
                   "replace-callee", "input.c");
}

TEST(Compilable, AnUnusedMacroNeedsTheSameParameters) {
  expectAllCompile(R"(struct Log { int errors; };
#define CHECK_RET(result) if (result) return 1
#define CHECK_RET0(result) if (result) return 0
#define CHECK_LOG_RET(log) return ++(log)->errors
int f(int r) {
  CHECK_RET(r); // here
  return 0;
}
)",
                   "replace-callee", "input.c");
}

TEST(Compilable, AHiddenMethodIsNotCalled) {
  expectAllCompile(R"(struct Writer {
  void out();
  void flush();
  int write(int out) {
    return out; // here
  }
};
)",
                   "insert-call");
}

TEST(Compilable, TwoStringLiteralsAreNotAdded) {
  expectAllCompile(R"(struct basic_string {
  basic_string(const char *);
  const char *c_str() const;
};
basic_string operator+(const char *, const basic_string &);
basic_string operator+(const basic_string &, const char *);
basic_string f(const basic_string &name) {
  return "<" + name + ">"; // here
}
)",
                   "drop-operand");
}

TEST(Compilable, AReturnedReferenceNeedsAnObject) {
  for (const char *Pattern : {"off-by-one", "add-operand"})
    expectAllCompile(R"(int &f(int &count, int step) {
  count = 2 * step; return count; // here
}
)",
                     Pattern);
}

TEST(Compilable, ABitFieldHasNoAddress) {
  expectAllCompile(R"(struct Line { unsigned begin, end, kind : 4; };
void scan(unsigned *);
void f(struct Line *line) {
  scan(&line->begin); // here
}
)",
                   "replace-field", "input.c");
}

TEST(Compilable, AZeroThatIsAPointerGetsNoNumber) {
  for (const char *Pattern : {"copy-statement", "replace-argument"})
    expectAllCompile(R"(void fail(int code, const char *why);
int f(int line, int column, const char *name) {
  fail(line + column, 0); // here
  return line - column;
}
)",
                     Pattern);
}

TEST(Compilable, APrivateMethodWithNoBodyIsNotCalled) {
  const auto File = must(parseSnippet(R"(class Reader {
  void skipSpace();
  void skipComment();
  int read();
  int at;
};
void Reader::skipSpace() { ++at; }
int Reader::read() {
  return at;
}
)"));
  std::string Messages;
  for (const Candidate &Proposed :
       generate(*File, 9, {{"insert-call"}}).Candidates)
    Messages += Proposed.Message;
  EXPECT_THAT(Messages, testing::HasSubstr("skipSpace"));
  EXPECT_THAT(Messages, testing::Not(testing::HasSubstr("skipComment")));
}

TEST(Compilable, ADependentArrayIsNoQuantity) {
  const auto File = must(parseSnippet(R"(template <class T> struct Store {
  T items[4];
  int f(int n) { return use(items, n); }
};
)"));
  std::string Messages;
  for (const Candidate &Proposed :
       generate(*File, 3, {{"off-by-one", "add-operand"}}).Candidates)
    Messages += applyEdits(File->source().Text, Proposed.Change);
  EXPECT_THAT(Messages, testing::HasSubstr("n + 1"));
  EXPECT_THAT(Messages, testing::Not(testing::HasSubstr("items *")));
}

} // namespace
} // namespace repair::test
