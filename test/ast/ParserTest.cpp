#include "ast/Parser.h"

#include "ast/Written.h"
#include "harness/Folder.h"
#include "gmock/gmock.h"
#include <filesystem>

namespace repair::test {
namespace {

using testing::HasSubstr;

class ParserTest : public testing::Test {
protected:
  void addUnit(StringRef Name, StringRef Code,
               std::vector<std::string> Reads = {}) {
    Dir.write(Name, Code);
    Proj.Units.push_back({.File = Dir.path(Name),
                          .Directory = Dir.path(),
                          .ClangArgs = {"clang", "-c", Name.str()},
                          .Reads = std::move(Reads)});
  }
  std::unique_ptr<Parser> parser(std::vector<size_t> Preferred = {}) {
    return Parser::create(Proj, Sources, nullptr, std::move(Preferred));
  }

  Folder Dir;
  Project Proj{.Root = Dir.path()};
  SourceFiles Sources{Dir.path()};
};

TEST_F(ParserTest, SkipsOnlyTheStatementThatWouldOverflowItsStack) {
  std::string Chain = "n";
  for (int Term = 0; Term < 500'000; ++Term)
    Chain += "|n";
  addUnit("a.c", "int f(int n) { return " + Chain + "; }\n", {"a.c"});
  const auto Files = parser();
  EXPECT_EQ(must(Files->parse("a.c"))->omitted().count("a.c"), 1U);
}

TEST_F(ParserTest, DoesNotHoldADeadlineAgainstAFile) {
  addUnit("a.c", "int n;\n", {"a.c"});
  const auto Files = parser();
  EXPECT_THAT(errorOf(Files->parse("a.c", Deadline().within({}))),
              HasSubstr("the time ran out"));
  EXPECT_EQ(must(Files->parse("a.c"))->errors(), "");
}

TEST_F(ParserTest, GivesACopyOfAFileWhileAnotherIsLocked) {
  addUnit("a.c", "int n;\n", {"a.c"});
  const auto Files = parser();
  const auto First = must(Files->parse("a.c"));
  const auto Guard = First->lock();
  const auto Second = must(Files->parseCopy("a.c", 1, {}));
  EXPECT_NE(&First->ast(), &Second->ast());
  EXPECT_EQ(Second, must(Files->parseCopy("a.c", 1, {})));
}

TEST_F(ParserTest, SharesOneAstAmongTheFilesOfAUnit) {
  Dir.write("a.h", "#include <stddef.h>\nsize_t n;\n");
  addUnit("a.c", "#include \"a.h\"\n", {"a.c", "a.h"});
  const auto Files = parser();
  const auto Source = must(Files->parse("a.c"));
  const auto Header = must(Files->parse("a.h"));
  EXPECT_EQ(&Source->ast(), &Header->ast());
  EXPECT_EQ(Header, must(Files->parse("a.h")));
  EXPECT_EQ(Source->nameOf(Header->id()), "a.h");
  EXPECT_EQ(Written(*Header).text(), Dir.read("a.h"));
}

TEST_F(ParserTest, SeesTheBytesThatTheRunKeeps) {
  Dir.write("a.h", "int on_disk;");
  std::filesystem::create_symlink("a.h", Dir.path("link.h"));
  addUnit("a.c", "#include \"link.h\"\n");
  Sources.add("a.h", "int in_editor = 1;");
  const auto Files = parser();
  must(Files->parse("a.c"));
  EXPECT_EQ(Written(*must(Files->parse("a.h"))).text(), "int in_editor = 1;");
}

TEST_F(ParserTest, ParsesAHeaderInThePreferredUnit) {
  Dir.write("a.h", "int n;");
  addUnit("a.c", "#include \"a.h\"\n", {"a.h"});
  addUnit("b.c", "#include \"a.h\"\n", {"a.h"});
  const auto Files = parser({1});
  EXPECT_EQ(&must(Files->parse("a.h"))->ast(),
            &must(Files->parse("b.c"))->ast());
}

TEST_F(ParserTest, GoesOnPastCodeThatClangRejects) {
  addUnit("a.c", "int f(void) { int g(void) { return 1; } return old(); }");
  EXPECT_THAT(must(parser()->parse("a.c"))->errors(),
              HasSubstr("a.c:1:27: error: function definition is not allowed"));
}

class ModulesTest : public ParserTest {
protected:
  void addModule(StringRef Name, StringRef Code) {
    addUnit(Name, Code, {Name.str()});
    Proj.Units.back().IsCxx = true;
    Proj.Units.back().ClangArgs = {"clang++", "-std=c++20", "-x",
                                   "c++",     "-c",         Name.str()};
  }
};

TEST_F(ModulesTest, MakesTheModulesThatAUnitImports) {
  addModule("main.cpp", "import shop.fee;\nstatic_assert(fee(2) == 7);\n");
  addModule("body.cpp", "module shop.fee;\nstatic_assert(Hidden == 1);\n");
  addModule("fee.cppm", "module;\n#include <stddef.h>\n"
                        "export module shop.fee [[]];\nexport import :rate;\n"
                        "import :hidden;\nexport constexpr size_t fee(int n) "
                        "{ return n * Rate + Hidden; }\n");
  addModule("rate.cpp", "// export module shop.fee;\nexport module shop.fee : "
                        "rate;\nexport constexpr int Rate = 3;\n");
  addModule("hidden.cpp",
            "module shop.fee:hidden;\nconstexpr int Hidden = 1;\n");
  const auto Files = parser();
  for (const StringRef Name : {"main.cpp", "body.cpp", "fee.cppm"})
    EXPECT_EQ(must(Files->parse(Name))->errors(), "") << Name.str();
}

TEST_F(ModulesTest, NamesTheModuleThatFailsAndGoesOnWithOtherFiles) {
  addModule("broken.cppm", "export module broken;\nint n = missing;\n");
  addModule("a.cppm", "export module a;\nimport b;\n");
  addModule("b.cppm", "export module b;\nimport a;\n");
  addModule("user.cpp", "import broken;\nint m = n;\n");
  addModule("cycle.cpp", "import a;\nint m = n;\n");
  addModule("lost.cpp", "import nowhere;\nint m = n;\n");
  addModule("plain.cpp", "int n;\n");
  const auto Files = parser();
  EXPECT_THAT(errorOf(Files->parse("user.cpp")), HasSubstr("broken.cppm:2:9"));
  EXPECT_THAT(errorOf(Files->parse("cycle.cpp")), HasSubstr("b.cppm:2"));
  EXPECT_THAT(errorOf(Files->parse("lost.cpp")), HasSubstr("'nowhere'"));
  EXPECT_EQ(must(Files->parse("plain.cpp"))->errors(), "");
}

TEST_F(ParserTest, SaysWhyItCannotParse) {
  addUnit("a.c", "#include \"gone.h\"\n", {"a.c"});
  Dir.write("stray.h", "");
  EXPECT_THAT(errorOf(parser()->parse("a.c")),
              HasSubstr("'gone.h' file not found"));
  EXPECT_THAT(errorOf(parser()->parse("stray.h")),
              HasSubstr("no entry of the compilation database reads"));
  EXPECT_THAT(errorOf(parseSnippet("int n = ;")),
              HasSubstr("expected expression"));
}

} // namespace
} // namespace repair::test
