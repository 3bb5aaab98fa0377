// Rebuilds on precompiled headers give what plain ones do.
#include "Fixture.h"
#include "project/database/Preprocessed.h"
#include <random>

namespace repair::test {
namespace {

std::string headerReturning(int Value) {
  return format("#ifndef VALUE_H\n#define VALUE_H\n#include <map>\n"
                "inline int value() {{ return {0}; }\n#endif\n",
                Value);
}

std::string scaleOf(int Value) {
  return format("#pragma once\ninline int scale() {{ return {0} * UNIT; }\n",
                Value);
}

class Rebuilds : public Isolated {
protected:
  Rebuilds() {
    Here.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n"
                                 "project(show CXX)\n"
                                 "add_executable(show show.cpp)\n");
    Here.write("scalé.h", scaleOf(1));
    Here.write("all.h", "#pragma once\n#include \"scalé.h\"\n"
                        "#include \"value.h\"\n");
    Here.write("value.h", headerReturning(0));
    writeMain("");
  }

  void writeMain(StringRef Lead) const {
    Here.write("show.cpp", Lead.str() + R"(#define UNIT 10
#include <cstdio>
#include "all.h"
int main() { std::printf("%d", value() * scale()); }
)");
  }

  BuildResult rebuild(FileTexts Files) const {
    return must(Space->build({.Files = std::move(Files),
                              .CompileFlags = {"-H"},
                              .Quick = true,
                              .Recurring = true},
                             {}));
  }

  /// Whether the last of some rebuilds still read the standard headers.
  bool parsesHeadersInTheEnd() const {
    BuildResult Last;
    for (int Value = 1; Value <= 4; ++Value) {
      Last = rebuild({{"value.h", headerReturning(Value)}});
      EXPECT_EQ(Last.Built ? run(Last.Built, "build/show") : Last.Diagnostics,
                std::to_string(10 * Value));
    }
    return StringRef(Last.Diagnostics).contains("stl_map.h");
  }

  void expectPrecompiled() {
    const auto Before = Here.snapshot();
    open();
    EXPECT_FALSE(parsesHeadersInTheEnd());
    EXPECT_THAT(rebuild({{"value.h", "#error wrong\n"}}).Diagnostics,
                HasSubstr("value.h:1:2: error"));
    EXPECT_EQ(
        run(rebuild({{"value.h", headerReturning(4)}, {"scalé.h", scaleOf(2)}})
                .Built,
            "build/show"),
        "80");
    EXPECT_EQ(Here.snapshot(), Before);
  }
};
UNDER_BOTH_ISOLATIONS(Rebuilds);

TEST_P(Rebuilds, GccSkipsTheHeadersAheadOfTheEdit) {
  configure("-GNinja -DCMAKE_CXX_COMPILER=g++");
  expectPrecompiled();
}

TEST_P(Rebuilds, ClangSkipsTheHeadersAheadOfTheEdit) {
  configure("-GNinja -DCMAKE_CXX_COMPILER=clang++-19");
  expectPrecompiled();
}

TEST_P(Rebuilds, AHeaderWithoutAGuardIsNotReadTwice) {
  Here.write("bare.h", "int Bare = 1;\n");
  writeMain("#include \"bare.h\"\n");
  configure();
  open();
  EXPECT_TRUE(parsesHeadersInTheEnd());
}

TEST_P(Rebuilds, ALaterRunSeesAChangeToAPrecompiledHeader) {
  configure();
  open();
  ASSERT_FALSE(parsesHeadersInTheEnd());
  Here.write("scalé.h", scaleOf(3));
  open();
  EXPECT_EQ(run(rebuild({{"value.h", headerReturning(4)}}).Built, "build/show"),
            "120");
}

/// Guarded headers that include later ones, with code anywhere between.
TEST(Listing, LeadingIncludesLeaveTheCodeAsItIs) {
  constexpr unsigned Headers = 6;
  const Folder Here;
  std::mt19937 Random(1);
  unsigned WithHeaders = 0;
  for (unsigned Round = 0; Round < 20; ++Round) {
    for (unsigned Own = 0; Own < Headers; ++Own) {
      std::string Text = format("#ifndef H{0}\n#define H{0}\n", Own);
      for (unsigned Line = 0; Line < 4; ++Line)
        Text += Own + 1 < Headers && Random() % 4
                    ? format("#include \"{0}.h\"\n",
                             Own + 1 + Random() % (Headers - Own - 1))
                    : format("int in{0}at{1};\n", Own, Line);
      Here.write(format("{0}.h", Own), Text + "#endif\n");
    }
    Here.write("unit.cpp", "#include \"0.h\"\nint last;\n");
    const unsigned Edited = Random() % Headers;
    const auto List = [&](StringRef Words) {
      return Here
          .shell(format("{0} -E -dD -dI -xc++ {1}",
                        Round % 2 ? "g++" : "clang++-19", Words))
          .Out;
    };
    const std::string Whole = List("unit.cpp");
    Here.write("lead.h", leadingIncludes(Whole, [&](StringRef Name) {
                 return ListedFile{Name.str(),
                                   Name.ends_with(format("{0}.h", Edited))};
               }));
    const std::string Lead = listedCode(List("lead.h"));
    EXPECT_THAT(Lead, Not(HasSubstr(format("in{0}at", Edited))));
    EXPECT_THAT(listedCode(Whole), testing::EndsWith("intlast;"));
    EXPECT_EQ(listedCode(List("-include lead.h unit.cpp")), listedCode(Whole));
    WithHeaders += !Lead.empty();
  }
  EXPECT_GE(WithHeaders, 5U);
}

} // namespace
} // namespace repair::test
