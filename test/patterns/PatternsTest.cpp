#include "generate/Matching.h"
#include "harness/Folder.h"
#include "harness/Paths.h"
#include "patterns/Samples.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <set>

namespace repair::test {
namespace {

std::string withoutSpace(std::string Text) {
  std::erase_if(Text, llvm::isSpace);
  return Text;
}

/// What the pattern makes of the code, for each of its candidates on a line.
std::set<std::string> proposedAt(const ParsedFile &File, unsigned Line,
                                 const std::string &Pattern) {
  std::set<std::string> Texts;
  for (const Candidate &Proposed : generate(File, Line, {{Pattern}}).Candidates)
    Texts.insert(withoutSpace(applyEdits(File.source().Text, Proposed.Change)));
  return Texts;
}

void expectFixes(const Sample &Bug) {
  ASSERT_NE(Bug.broken(), Bug.fixed());
  const auto File = must(parseSnippet(Bug.broken(), Bug.fileName(), Bug.Flags));
  must(parseSnippet(Bug.fixed(), Bug.fileName(), Bug.Flags));
  std::set<std::string> Proposed;
  for (unsigned Line = 1; Line <= File->source().Index.count(); ++Line)
    Proposed.merge(proposedAt(*File, Line, Bug.Pattern));
  EXPECT_THAT(Proposed, testing::Contains(withoutSpace(Bug.fixed())));
}

void expectRefuses(const Sample &Miss) {
  const StringRef Code = Miss.Code;
  ASSERT_TRUE(Code.contains("// here"));
  const auto File = must(parseSnippet(Code, Miss.fileName(), Miss.Flags));
  EXPECT_THAT(proposedAt(*File, Code.split("// here").first.count('\n') + 1,
                         Miss.Pattern),
              testing::IsEmpty());
}

/// Those that have rules, and so can be tried on a snippet.
std::vector<std::string> patternNames() {
  std::vector<std::string> Names;
  for (const fix::RegisteredPattern &Pattern : fix::registeredPatterns())
    Names.push_back(Pattern.Info.Name.str());
  return Names;
}

class Pattern : public testing::TestWithParam<std::string> {};

TEST_P(Pattern, FixesItsBugsAndRefusesItsNearMisses) {
  std::set<bool> Refuses;
  for (Sample Snippet : allSamples()) {
    if (Snippet.Pattern != GetParam())
      continue;
    SCOPED_TRACE(testing::PrintToString(Snippet) + ": " + Snippet.Description);
    Refuses.insert(Snippet.Verb == "refuses");
    if (Snippet.Verb == "repairs")
      Snippet = Snippet.asProgram();
    (Snippet.Verb == "refuses" ? expectRefuses : expectFixes)(Snippet);
  }
  EXPECT_EQ(Refuses.size(), 2U)
      << "it needs a bug and a near miss; see Samples.h";
}

INSTANTIATE_TEST_SUITE_P(Each, Pattern, testing::ValuesIn(patternNames()),
                         [](const auto &Named) {
                           return llvm::join(llvm::split(Named.param, '-'),
                                             "_");
                         });

TEST(Patterns, EachSampleIsOfOne) {
  for (const Sample &Snippet : allSamples())
    EXPECT_THAT(patternNames(), testing::Contains(Snippet.Pattern));
}

TEST(Patterns, SeldomOrderACharacterThatStartsNoRun) {
  const auto PriorAgainst = [](StringRef Literal) {
    const auto File = must(parseSnippet(
        format("int f(char c) {{\n  return c == {0};\n}\n", Literal),
        "input.c"));
    for (const Candidate &Proposed :
         generate(*File, 2, {{"relational-operator"}}).Candidates)
      if (StringRef(Proposed.Message).ends_with("'<='"))
        return Proposed.Prior;
    return 0.0;
  };
  EXPECT_GT(PriorAgainst("'*'"), 0);
  EXPECT_LT(PriorAgainst("'*'") * 2, PriorAgainst("'9'"));
}

TEST(Patterns, FavourANullTestAtTheLineOfACrash) {
  const auto File = must(parseSnippet(
      "int f(int *p, int n) {\n  if (*p > n)\n    return 1;\n  return 0;\n}\n",
      "input.c"));
  const auto PriorOf = [&](const char *Pattern, unsigned CrashLine) {
    return generate(
               *File, 2,
               {.Patterns = {Pattern}, .Crashes = {{"input.c", CrashLine}}})
        .Candidates.at(0)
        .Prior;
  };
  EXPECT_GT(PriorOf("null-return", 2), 2 * PriorOf("null-return", 3));
  EXPECT_EQ(PriorOf("relational-operator", 2),
            PriorOf("relational-operator", 3));
}

TEST(Patterns, DoNotPassAFlagForAnObjectThatIsAlsoTested) {
  const auto File = must(parseSnippet(R"(struct In { operator bool() const; };
template <class T> bool ends(const T &in) { return in[0]; }
template <> bool ends(const In &);
bool f(In in, In other, bool flag) {
  if (in && !ends(in))
    return flag;
  return other;
}
)",
                                      "input.cpp"));
  std::string Messages;
  for (const Candidate &Proposed :
       generate(*File, 5, {must(selectPatterns("*"))}).Candidates)
    Messages += Proposed.Message + "\n";
  EXPECT_THAT(Messages, testing::HasSubstr("other && !ends(other)"));
  EXPECT_THAT(Messages,
              testing::Not(testing::HasSubstr("flag && !ends(flag)")));
}

TEST(Patterns, TakeATruthValueOutsideAnyFunctionAndALibrarysOperators) {
  const auto File = must(parseSnippet(R"(#include <string>
int level();
bool on = level();
constexpr bool known = sizeof(long);
struct Settings { bool quiet = level(); };
bool same(std::string a, std::string b) {
  level();
  return a == b;
}
)",
                                      "input.cpp"));
  for (const unsigned Line : {3, 4, 5, 7})
    EXPECT_THAT(generate(*File, Line, {must(selectPatterns("*"))}).Candidates,
                testing::Not(testing::IsEmpty()))
        << Line;
}

TEST(Patterns, TakeEmptyBracesForTheConstantThatTheyReturn) {
  const auto File = must(parseSnippet(R"(int find(int n) {
  if (!n) return {};
  return -1;
}
)"));
  std::map<std::string, bool> LosesAValue;
  for (const Candidate &Proposed :
       generate(*File, 2, {{"return-value"}}).Candidates)
    LosesAValue[Proposed.Change.front().Text] = Proposed.Smell.Constant;
  EXPECT_THAT(LosesAValue, testing::Contains(testing::Pair("-1", false)));
  EXPECT_FALSE(LosesAValue.contains("0"));
}

TEST(Patterns, DoNotReachAMemberThroughItsObjectsAddress) {
  const auto File = must(parseSnippet(R"(struct Box { int size; };
void fill(struct Box *);
int isBig(struct Box *other) { return other->size > 9; }
int f(int n) {
  struct Box box;
  fill(&box);
  if (n)
    return 1;
  return 0;
}
)",
                                      "input.c"));
  std::string Messages;
  for (const Candidate &Proposed :
       generate(*File, 7, {{"add-clause"}}).Candidates)
    Messages += Proposed.Message + "\n";
  EXPECT_THAT(Messages, testing::HasSubstr("box.size"));
  EXPECT_THAT(Messages, testing::Not(testing::HasSubstr("(&box)")));
}

TEST(Patterns, HaveAllOfTBar) {
  std::set<StringRef> Ids;
  for (const PatternInfo &Info : listPatterns())
    if (!Info.TBarId.empty())
      Ids.insert(Info.TBarId);
  EXPECT_EQ(Ids.size(), 35U);
}

TEST(Patterns, TheReferencePageIsCurrent) {
  EXPECT_TRUE(Folder().check("clang-repair --list-patterns --verbose") ==
              must(readFile(sourcePath("docs/patterns.md"))))
      << "run: clang-repair --list-patterns --verbose > docs/patterns.md";
}

} // namespace
} // namespace repair::test
