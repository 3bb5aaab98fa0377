#include "testing/Naming.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace repair::suite {

/// `XMLParser_test2` is xmlparser, test.
static std::vector<std::string> wordsOf(StringRef Name) {
  std::vector<std::string> Words;
  char Previous = ' ';
  for (const char C : Name) {
    if (llvm::isAlpha(C)) {
      if (!llvm::isAlpha(Previous) ||
          (llvm::isUpper(C) && llvm::isLower(Previous)))
        Words.emplace_back();
      Words.back() += llvm::toLower(C);
    }
    Previous = C;
  }
  return Words;
}

static bool hasWord(StringRef Name, ArrayRef<StringRef> Words) {
  return llvm::any_of(wordsOf(Name), [&](StringRef Word) {
    return llvm::is_contained(Words, Word);
  });
}

static bool anyFolder(StringRef File,
                      llvm::function_ref<bool(StringRef)> Predicate) {
  return llvm::any_of(llvm::split(llvm::sys::path::parent_path(File), '/'),
                      Predicate);
}

static bool inFolderCalled(StringRef File, ArrayRef<StringRef> Names) {
  return anyFolder(File, [&](StringRef Folder) {
    std::string Plain = Folder.lower();
    llvm::erase_if(Plain, [](char C) { return C == '_' || C == '-'; });
    return llvm::is_contained(Names, Plain);
  });
}

bool isTestName(StringRef Name) {
  static constexpr StringRef OtherWords[] = {
      "latest",   "contest",  "attest",   "protest",   "detest",   "fastest",
      "shortest", "greatest", "lightest", "brightest", "smartest", "tightest",
      "hottest",  "fittest",  "softest",  "testament", "testimony"};
  return llvm::any_of(wordsOf(llvm::sys::path::stem(Name)), [](StringRef Word) {
    // Elsewhere in a word it is chance, as in `bytestream`.
    const bool Marked = Word.starts_with("test") || Word.ends_with("test") ||
                        Word.ends_with("tests") || Word.ends_with("tester") ||
                        Word.ends_with("testrunner") ||
                        Word.ends_with("testsuite");
    return Marked && !llvm::is_contained(OtherWords, Word) &&
           !(Word.ends_with("s") &&
             llvm::is_contained(OtherWords, Word.drop_back()));
  });
}

bool mayBeTestName(StringRef Name) {
  return isTestName(Name) ||
         hasWord(llvm::sys::path::stem(Name),
                 {"check", "checks", "spec", "specs", "tst", "ut", "verify",
                  "regress", "regression", "harness", "expect", "mock", "mocks",
                  "fixture", "fixtures"});
}

bool isSupportName(StringRef Name) {
  return hasWord(llvm::sys::path::stem(Name),
                 {"mock", "mocks", "mocked", "fake", "fakes", "stub", "stubs",
                  "spy", "spies", "harness", "fixture", "fixtures", "expect",
                  "expectations", "asserts", "assertions", "matchers"});
}

bool inTestFolder(StringRef File) {
  return anyFolder(File, isTestName) ||
         inFolderCalled(File, {"t", "tst", "ut", "spec", "specs", "mocks",
                               "regress", "regression"});
}

bool inExampleFolder(StringRef File) {
  return inFolderCalled(File, {"example", "examples", "sample", "samples",
                               "demo", "demos", "bench", "benchmark",
                               "benchmarks", "fuzz", "fuzzer", "fuzzers",
                               "fuzzing", "doc", "docs", "tutorial"});
}

bool inVendorFolder(StringRef File) {
  return inFolderCalled(File, {"thirdparty", "3rdparty", "external",
                               "externals", "extern", "vendor", "vendored",
                               "deps", "dependencies", "subprojects",
                               "vcpkginstalled", "nodemodules", "cmakefiles"});
}

bool isFrameworkFile(StringRef File) {
  static constexpr StringRef Stems[] = {"catch",         "catch_amalgamated",
                                        "doctest",       "doctest_fwd",
                                        "unity",         "unity_internals",
                                        "unity_fixture", "unity_memory",
                                        "acutest",       "greatest",
                                        "minunit",       "munit",
                                        "utest",         "cmocka",
                                        "trompeloeil",   "fakeit",
                                        "fff",           "lest",
                                        "gtest",         "gtest-all",
                                        "gmock",         "gmock-gtest-all",
                                        "ctest"};
  return llvm::is_contained(Stems, llvm::sys::path::stem(File)) ||
         anyFolder(File, [](StringRef Folder) {
           return hasWord(Folder, {"googletest", "googlemock", "gtest", "gmock",
                                   "doctest", "cppunit", "cpputest"}) ||
                  Folder.starts_with_insensitive("catch2");
         });
}

/// Whether a line outside comments, trimmed, satisfies `Predicate`.
static bool anyCodeLine(StringRef Text,
                        llvm::function_ref<bool(StringRef)> Predicate) {
  bool InComment = false;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.trim();
    if (InComment || Line.starts_with("/*"))
      InComment = !Line.contains("*/");
    else if (!Line.starts_with("//") && Predicate(Line))
      return true;
  }
  return false;
}

bool definesMain(StringRef Text) {
  const llvm::Regex Main(
      "(^|(^|[;}] *)(int|void|auto)[[:space:]]+)main[[:space:]]*\\(");
  return anyCodeLine(Text, [&](StringRef Line) {
    return Line.contains("main") && Main.match(Line);
  });
}

/// Empty if the line is no `#include`.
static StringRef includedBy(StringRef Line) {
  if (!Line.consume_front("#") || !Line.ltrim().starts_with("include"))
    return "";
  const StringRef Header = Line.substr(Line.find_first_of("<\"")).substr(1);
  return Header.take_front(Header.find_first_of(">\""));
}

bool includes(StringRef Text, StringRef Name) {
  return Text.contains(Name) && anyCodeLine(Text, [&](StringRef Line) {
           return llvm::sys::path::filename(includedBy(Line)) == Name;
         });
}

bool usesFramework(StringRef Text) {
  static constexpr StringRef Openers[] = {
      "TEST(",       "TEST_F(",     "TEST_P(",
      "TYPED_TEST(", "TEST_CASE(",  "SCENARIO(",
      "RUN_TEST(",   "START_TEST(", "BOOST_AUTO_TEST_CASE("};
  return anyCodeLine(Text, [](StringRef Line) {
    const StringRef Header = includedBy(Line);
    if (Header.empty())
      return llvm::any_of(Openers, [&](StringRef Opener) {
        return Line.starts_with(Opener) &&
               (!Line.ends_with(";") || Opener == "RUN_TEST(");
      });
    // gtest_prod.h is meant for the code under test.
    return (isFrameworkFile(Header) && !Header.ends_with("gtest_prod.h")) ||
           Header.starts_with("boost/test/");
  });
}

bool checksResults(StringRef Text) {
  static constexpr StringRef Signs[] = {
      "assert(", "ASSERT", "CHECK",  "EXPECT", "REQUIRE",
      "expect(", "check(", "\"FAIL", "\"PASS", "failures"};
  return llvm::any_of(Signs,
                      [&](StringRef Sign) { return Text.contains(Sign); });
}

bool supportsTests(StringRef Text) {
  static constexpr StringRef Hints[] = {"fail", "ok",   "expect", "assert",
                                        "mock", "fake", "stub"};
  static const llvm::Regex Sign(
      "\"[[ ]*(FAIL(ED|URE)?|not ok)[]: %]|"
      "[Ff]ail(ed|ures|s|_count)[[:alnum:]_]* *(\\+\\+|\\+= 1)|"
      "\\+\\+ *[[:alnum:]_]*[Ff]ail(ed|ures|s|_count)|"
      "^(static |inline )*void +(expect|assert)[_A-Z][[:alnum:]_]*\\(|"
      "^(class|struct) +(Mock|Fake|Stub)[A-Z]");
  constexpr size_t LongestLine = 300;
  return anyCodeLine(Text, [](StringRef Line) {
    Line = Line.take_front(LongestLine);
    return llvm::any_of(Hints,
                        [&](StringRef Hint) {
                          return Line.contains_insensitive(Hint);
                        }) &&
           Sign.match(Line);
  });
}

std::vector<StringRef> checkMacrosIn(StringRef Text) {
  static const llvm::Regex Definition(
      "^# *define +((CHECK|EXPECT|REQUIRE|ASSERT_)[A-Z_]*\\()");
  std::vector<StringRef> Openers;
  anyCodeLine(Text, [&](StringRef Line) {
    if (llvm::SmallVector<StringRef, 3> Parts;
        Line.starts_with("#") && Definition.match(Line, &Parts))
      Openers.push_back(Parts[1]);
    return false;
  });
  return Openers;
}

bool returnsSomething(StringRef Text) {
  return anyCodeLine(Text, [](StringRef Line) {
    return Line.split("/*").first.split("//").first.contains("return");
  });
}

bool isGenerated(StringRef Text) {
  constexpr size_t Banner = 1500;
  static constexpr StringRef Signs[] = {"@generated",
                                        "file is generated",
                                        "file was generated",
                                        "file is automatically generated",
                                        "file was automatically generated",
                                        "file has been generated",
                                        "file is auto-generated",
                                        "file is autogenerated",
                                        "generated file",
                                        "made by gnu bison",
                                        "scanner generated by",
                                        "generated by re2c"};
  const std::string Head = Text.take_front(Banner).lower();
  const auto Says = [&](StringRef Sign) {
    return StringRef(Head).contains(Sign);
  };
  return llvm::any_of(Signs, Says) ||
         (Says("generated") && (Says("do not edit") || Says("do not modify")));
}

} // namespace repair::suite
