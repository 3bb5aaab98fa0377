#include "validate/schemata/Snippet.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

using schemata::Snippet;

TEST(Snippet, TellsWholeStatements) {
  for (StringRef Code :
       {"", "a;", "if (a) { b; }", "switch (a) { case 1: b; }",
        "f(\"}\"); // {", "#ifdef A\na;\n#else\nb;\n#endif\nc;"})
    EXPECT_TRUE(Snippet(Code).isStatements()) << Code.str();
  for (StringRef Code : {"if (a)", "else b;", "a; }", "case 1: a;", "(a;]",
                         "switch (a) {} default: b;", "a;\n#endif\nb;",
                         "#if A\na;", "a;\n#else\nb;"})
    EXPECT_FALSE(Snippet(Code).isStatements()) << Code.str();
}

TEST(Snippet, TellsEffects) {
  const schemata::PureNames Names{
      {"size", "int", "static_cast"}, {"Table"}, true};
  for (StringRef Code : {"a == b", "v.size() > 1", "(int)(a) << 2", "a > (b)",
                         "static_cast<int>(a)", "Table.size()", "p[i]"})
    EXPECT_TRUE(Snippet(Code).isPure(Names)) << Code.str();
  for (StringRef Code : {"a = b", "i++ < n", "v.pop()", "in >> x", "(*f)(a)",
                         "take<int>(a)", "Table[key]", "calls[0](a)"})
    EXPECT_FALSE(Snippet(Code).isPure(Names)) << Code.str();
}

TEST(Snippet, SplitsAtTheLoosestOperator) {
  const StringRef Code = "a && b || f(c || d)";
  const auto Clauses = Snippet(Code).clauses();
  ASSERT_EQ(Clauses.size(), 2U);
  EXPECT_EQ(Clauses[0].in(Code), "a && b");
  EXPECT_EQ(Clauses[1].in(Code), "f(c || d)");
  EXPECT_TRUE(Snippet("a || b ? c : d").clauses().empty());
}

} // namespace
} // namespace repair::test
