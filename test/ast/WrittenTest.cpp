#include "ast/Written.h"

#include "harness/Results.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/ASTUnit.h"
#include "gmock/gmock.h"

namespace repair::test {
namespace {

using testing::ElementsAre;

const clang::Stmt &lastBody(const ParsedFile &File) {
  const clang::Decl *Last = nullptr;
  for (const clang::Decl *Next :
       File.ast().getASTContext().getTranslationUnitDecl()->decls())
    Last = Next;
  return *Last->getBody();
}

/// The text of each statement of the last function, or "-" where it has none.
std::vector<std::string> writtenStatements(StringRef Code) {
  const auto File = must(parseSnippet(Code));
  const Written In(*File);
  std::vector<std::string> Texts;
  for (const clang::Stmt *Node : lastBody(*File).children()) {
    const auto Bytes = In.statement(*Node);
    Texts.emplace_back(Bytes ? In.text(*Bytes) : "-");
  }
  return Texts;
}

/// The same for the binary operators in it, outermost first.
std::vector<std::string> writtenOperations(StringRef Code) {
  const auto File = must(parseSnippet(Code));
  const Written In(*File);
  std::vector<std::string> Texts;
  const std::function<void(const clang::Stmt &)> Walk =
      [&](const clang::Stmt &Node) {
        const auto Bytes = In.span(Node);
        if (isa<clang::BinaryOperator>(Node))
          Texts.emplace_back(Bytes ? In.text(*Bytes) : "-");
        for (const clang::Stmt *Child : Node.children())
          Walk(*Child);
      };
  Walk(lastBody(*File));
  return Texts;
}

TEST(Written, StatementsEndWithTheirSemicolon) {
  EXPECT_THAT(writtenStatements("#define SKIP() do {} while (0)\n"
                                "#define BOTH n++; n--\n"
                                "void f(int n) { int m; n++ /*;*/ ; SKIP();"
                                "if (n) {} ; while (n) if (m) break; BOTH; }"),
              ElementsAre("int m;", "n++ /*;*/ ;", "SKIP();", "if (n) {}", ";",
                          "while (n) if (m) break;", "-", "-"));
}

TEST(Written, MacroArgumentsAreWrittenAndBodiesAreNot) {
  EXPECT_THAT(writtenOperations("#define TWICE(x) ((x) * 2)\n"
                                "int f(int n) { return TWICE(n + 1) - 3; }"),
              ElementsAre("TWICE(n + 1) - 3", "-", "n + 1"));
}

TEST(Written, PartOfAPastedExpansionIsNotTheWholeUse) {
  EXPECT_THAT(writtenOperations("#define SUM(x) x##1 * x##2 + x##3\n"
                                "int f(int n1, int n2, int n3) {"
                                "  return SUM(n); }"),
              ElementsAre("SUM(n)", "-"));
}

} // namespace
} // namespace repair::test
