#include "change/Undoing.h"
#include "change/donors/Repetitions.h"
#include "change/donors/Restorations.h"
#include "harness/Results.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>
#include <random>

namespace repair::change {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A change of "a.c", all of which is taken for the culprit.
struct Changed {
  Changed(StringRef Old, StringRef New) : Known(treeOf(Old, New)), Text(New) {
    Sources.add("a.c", Text);
    Known.Found = Blame::Guilty;
    Known.Involved = Known.Culprit = Known.code().all();
  }

  static TreeChange treeOf(StringRef Old, StringRef New) {
    TreeChange Tree;
    Tree.Code.addFile("a.c", Old, New.str());
    return Tree;
  }

  /// The text without the part that wrote `Token`, and all that needs.
  std::string without(StringRef Token) const {
    for (const auto [Index, Each] : llvm::enumerate(Known.code().parts()))
      if (llvm::is_contained(Each.newTokens(), Token))
        return applyEdits(Text, Known.code().revertOf(Known.Needs.withUnused(
                                    Known.Needs.closureOf({unsigned(Index)}))));
    return "";
  }

  Relation relationTo(StringRef Old, StringRef New) const {
    const size_t Offset = Text.rfind(Old);
    EXPECT_NE(Offset, std::string::npos);
    return relationOf(
        {{"a.c", unsigned(Offset), unsigned(Old.size()), New.str()}}, Known,
        Sources);
  }

  std::vector<std::string> donations() const {
    std::vector<std::string> Texts;
    for (const Candidate &Each : donationsOf(Known))
      Texts.push_back(applyEdits(Text, Each.Change));
    return Texts;
  }

  Blame Known;
  std::string Text;
  SourceFiles Sources{"/nowhere"};
};

std::string inFunction(StringRef Body) {
  return "int f(int a, int b) {\n  " + Body.str() + "\n}\n";
}

TEST(Version, SplitsIntoStatements) {
  const Version Code(
      "#define N 3\nint t[] = {\n 1, 2,\n 3 };\nint f(int a) {\n"
      "  for (;;) if (a) g({1, 2}); else { h([] { return 1; }); }\n"
      "  switch (a) { case N: break; }\n}\n");
  EXPECT_THAT(Code.keysOf({0, Code.size()}),
              ElementsAre("# define N 3", "int t [ ] = {", "1 , 2 ,", "3",
                          "} ;", "int f ( int a ) {", "for ( ; ; )", "if ( a )",
                          "g ( { 1 , 2 } ) ;", "else {", "h ( [ ] {",
                          "return 1 ;", "}", ") ;", "}", "switch ( a ) {",
                          "case N :", "break ;", "}", "}"));
  EXPECT_EQ(Code.functionOf(8), "f");
  EXPECT_EQ(Code.extentOf(7), (Span{7, 15}));
}

TEST(CodeChange, LayoutAndCommentsAreNoPartOfIt) {
  EXPECT_THAT(
      Changed("int f(int a) { return a + 1; }\n",
              "// Adds.\r\nint f(int a)\r\n{\r\n  return a+1; // one\r\n}\r\n")
          .Known.code()
          .parts(),
      IsEmpty());
}

TEST(CodeChange, TakingBackEveryPartGivesTheOldTokens) {
  constexpr const char *Pieces[] = {"int f(int a) {\n",
                                    "}\n",
                                    "if (a > 1)\n",
                                    "if (b) {\n",
                                    "else ",
                                    "a++;",
                                    "g(a, b); // c\n",
                                    "return a;\n",
                                    "#if X\n",
                                    "#endif\n",
                                    "\n#define Y 1\n",
                                    "case 1:",
                                    "int t[] = {\n",
                                    "1, 2,\n",
                                    "/* c */",
                                    "(",
                                    ")",
                                    "\"}\"",
                                    "do ",
                                    "[] {"};
  std::mt19937 Random(1);
  const auto Draw = [&] {
    const StringRef Piece = Pieces[Random() % std::size(Pieces)];
    return (Piece.starts_with("#") ? "\n" : " ") + Piece.str();
  };
  for (int Round = 0; Round < 400; ++Round) {
    std::string Old, New;
    for (unsigned Count = Random() % 16; Count > 0; --Count) {
      const std::string Piece = Draw();
      Old += Random() % 5 ? Piece : "";
      New += Random() % 5 ? Piece : Draw();
    }
    const Changed Pair(Old, New);
    const Version Was(Old),
        Reverted(
            applyEdits(New, Pair.Known.code().revertOf(Pair.Known.Culprit)));
    ASSERT_EQ(joined(Reverted.tokensOf({0, Reverted.size()})),
              joined(Was.tokensOf({0, Was.size()})))
        << Old << "\n=====\n"
        << New;
    Pair.donations();
  }
}

TEST(Dependencies, KeepTogetherWhatMustCompile) {
  const std::string Old =
      inFunction("int sum = a;\n  g(b);\n  h(1);\n  return sum;");
  EXPECT_EQ(
      Changed(Old,
              inFunction("int total = a;\n  g(b);\n  h(2);\n  return total;"))
          .without("total"),
      inFunction("int sum = a;\n  g(b);\n  h(2);\n  return sum;"));
  EXPECT_EQ(Changed(Old, inFunction("int sum = a;\n  if (ok) {\n  g(b);\n  }\n "
                                    " h(1);\n  return sum;"))
                .without("ok"),
            Old);
}

TEST(Relation, TellsARepairFromAnUndoing) {
  const Changed Alone(inFunction("if (a >= 50)\n    g();"),
                      inFunction("if (a > 50)\n    g();"));
  EXPECT_EQ(Alone.relationTo(">", ">="), Relation::Reverts);
  EXPECT_EQ(Alone.relationTo("50", "49"), Relation::Overwrites);
  EXPECT_EQ(Alone.relationTo("g()", "h()"), Relation::Outside);

  const Changed Rewritten(inFunction("if (a >= 50)\n    g();"),
                          inFunction("if (b && a > 50)\n    g();"));
  EXPECT_EQ(Rewritten.relationTo(">", ">="), Relation::Restores);
  EXPECT_EQ(Rewritten.relationTo("b && ", ""), Relation::Reverts);

  const Changed Reworded(inFunction("say(\"%d left\", a);"),
                         inFunction("say(\"%d left: %s\", a, name(b));"));
  EXPECT_EQ(Reworded.relationTo(": %s", ""), Relation::Overwrites);

  const Changed Added(inFunction("g();"), inFunction("a += 2;\n  g();"));
  EXPECT_EQ(Added.relationTo("a += 2;", ""), Relation::Reverts);
  EXPECT_EQ(Added.relationTo("2", "0"), Relation::InAddition);

  const Changed Deleted(inFunction("a += 2;\n  g();"), inFunction("g();"));
  EXPECT_EQ(Deleted.relationTo("g();", "a += 2; g();"), Relation::Reverts);
}

TEST(Relation, AnOldNameInPlaceOfNewCodeRestoresNothing) {
  const Changed Passes(inFunction("load(a, &b);\n  g(a);"),
                       inFunction("load(a, b->line, b->column, &b);\n  g(a);"));
  EXPECT_NE(Passes.relationTo("b->line", "a"), Relation::Restores);
}

TEST(Donors, SpeakInTheNewNames) {
  EXPECT_THAT(
      Changed(inFunction("int n = a;\n  if (n > 0 && b != n)\n    g();"),
              inFunction("int count = a;\n  if (count > 0)\n    g();"))
          .donations(),
      Contains(HasSubstr("if (count > 0 && b != count)")));
}

TEST(Donors, RestoreTheOperatorOfAConditionInOtherWords) {
  const std::vector<std::string> Donated =
      Changed(
          inFunction("if (g(a) >= 50) {\n    h();\n  }"),
          inFunction("int sum = g(a);\n  if (sum > LIMIT) {\n    h();\n  }"))
          .donations();
  EXPECT_THAT(Donated, Contains(HasSubstr("if (sum >= LIMIT) {")));
  EXPECT_THAT(Donated,
              testing::Each(testing::Not(testing::AllOf(
                  HasSubstr("g(a) >= 50"), HasSubstr("sum > LIMIT")))));
}

TEST(Donors, RepeatAnEditWhereItWasMissed) {
  const Changed Pair(inFunction("wait(a);\n  g();\n  wait(b);"),
                     inFunction("wait(a * 1000);\n  g();\n  wait(b);"));
  std::vector<std::string> Texts;
  for (const Candidate &Each : repetitionsAt(
           Pair.Known, {"a.c", 4}, *test::must(Pair.Sources.get("a.c"))))
    Texts.push_back(applyEdits(Pair.Text, Each.Change));
  EXPECT_THAT(Texts, Contains(HasSubstr("wait(b * 1000);")));
  EXPECT_EQ(Pair.relationTo("(b)", "(b * 1000)"), Relation::Completes);
}

} // namespace
} // namespace repair::change
