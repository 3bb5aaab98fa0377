#include "generate/Generator.h"
#include "harness/Folder.h"
#include "harness/Paths.h"
#include "patterns/Samples.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <set>

namespace repair::test {
namespace {

std::string programOf(const std::string &Code) {
  return "extern \"C\" int printf(const char *, ...), scanf(const char *, "
         "...),\n"
         "    snprintf(char *, unsigned long, const char *, ...);\n"
         "extern \"C\" void *memset(void *, int, unsigned long);\n" +
         Code + R"(// NOLINTBEGIN(repair-*)
int main() {
  int first, second;
  while (scanf("%d %d", &first, &second) == 2)
    printf("%d\n", f(first, second));
}
// NOLINTEND(repair-*)
)";
}

std::string withoutSpace(std::string Text) {
  std::erase_if(Text, llvm::isSpace);
  return Text;
}

class Repairs : public testing::TestWithParam<Sample> {};

TEST_P(Repairs, ItsBug) {
  const Folder Project;
  Project.write("prog.cpp", programOf(GetParam().mended()));
  Project.check(R"sh(
    c++ -std=c++20 -w prog.cpp -o ../mended && mkdir cases
    for a in -2 0 1 2 3 7; do printf -- "$a %s\n" -3 -1 0 1 2 5 9; done >cases/all.in
    ../mended <cases/all.in >cases/all.out)sh");
  Project.write("prog.cpp", programOf(GetParam().broken()));
  Project.check(
      format("clang-repair prog.cpp --cases=cases --fix -j1 --search=patterns "
             "--min-confidence=low "
             "--max-fixes=1 --patterns={0} -- -std=c++20",
             GetParam().Pattern));
  const std::string Fixed = Project.read("prog.cpp");
  EXPECT_TRUE(withoutSpace(Fixed) ==
              withoutSpace(programOf(GetParam().mended())))
      << Fixed;
}

INSTANTIATE_TEST_SUITE_P(Pattern, Repairs,
                         testing::ValuesIn(samplesThat("repairs")),
                         testing::PrintToStringParamName());

TEST(Patterns, RefuseTheirNearMisses) {
  for (const Sample &Miss : samplesThat("refuses")) {
    SCOPED_TRACE(Miss.Pattern);
    const StringRef Code = Miss.Code;
    std::vector<std::string> Flags = {"-std=c++20"};
    if (StringRef First = Code.split('\n').first;
        First.consume_front("// flags: "))
      Flags.push_back(First.str());
    ASSERT_TRUE(Code.contains("// here"));
    const unsigned Line = Code.split("// here").first.count('\n') + 1;
    const auto File = must(parseSnippet(Code, "input.cpp", Flags));
    for (const Candidate &Each :
         generate(*File, Line, {{Miss.Pattern}}).Candidates)
      ADD_FAILURE() << Each.Message;
  }
}

TEST(Patterns, SeldomOrderACharacterThatStartsNoRun) {
  const auto PriorAgainst = [](StringRef Literal) {
    const auto File = must(parseSnippet(
        format("int f(char c) {{\n  return c == {0};\n}\n", Literal),
        "input.c"));
    for (const Candidate &Each :
         generate(*File, 2, {{"relational-operator"}}).Candidates)
      if (StringRef(Each.Message).ends_with("'<='"))
        return Each.Prior;
    return 0.0;
  };
  EXPECT_GT(PriorAgainst("'*'"), 0);
  EXPECT_LT(PriorAgainst("'*'") * 2, PriorAgainst("'9'"));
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
  std::string Made;
  for (const Candidate &Each :
       generate(*File, 5, {must(selectPatterns("*"))}).Candidates)
    Made += Each.Message + "\n";
  EXPECT_THAT(Made, testing::HasSubstr("other && !ends(other)"));
  EXPECT_THAT(Made, testing::Not(testing::HasSubstr("flag && !ends(flag)")));
}

TEST(Patterns, EachHasABugAndANearMiss) {
  // These need more than a line to go by, and are tested with the search.
  std::set<std::string> Named = {"revert-change", "siblings"};
  std::set<std::string> Registered;
  for (const PatternInfo &Each : listPatterns())
    Registered.insert(Each.Name);
  for (const char *Verb : {"repairs", "refuses"}) {
    std::set<std::string> Tested = Named;
    for (const Sample &Each : samplesThat(Verb))
      Tested.insert(Each.Pattern);
    EXPECT_THAT(Tested, testing::ContainerEq(Registered)) << Verb;
  }
}

TEST(Patterns, HaveAllOfTBar) {
  std::set<std::string> Ids;
  for (const PatternInfo &Each : listPatterns())
    Ids.insert(Each.TBarIds.begin(), Each.TBarIds.end());
  EXPECT_EQ(Ids.size(), 35U);
}

TEST(Patterns, TheReferencePageIsCurrent) {
  EXPECT_TRUE(Folder().check("clang-repair --list-patterns --verbose") ==
              must(readFile(sourcePath("docs/patterns.md"))))
      << "run: clang-repair --list-patterns --verbose > docs/patterns.md";
}

} // namespace
} // namespace repair::test
