// Compilers with defaults of their own, launchers and C++ modules.
#include "Fixture.h"
#include "support/Shell.h"

namespace repair::test {
namespace {

class Toolchains : public Projects {
protected:
  void writeScript(StringRef Path, StringRef Body) const {
    Here.write(Path, "#!/bin/sh\n" + Body.str() + "\n");
    Here.check("chmod +x " + Path.str());
  }

  void writeDatabase(StringRef Command) const {
    Here.write(
        "compile_commands.json",
        format(
            R"([{{"directory": "{0}", "file": "a.c", "command": "{1} -c a.c"}])",
            Here.path(), Command));
  }

  void writeLists(StringRef Language, StringRef Body,
                  StringRef Version = "3.20") const {
    Here.write(
        "CMakeLists.txt",
        format("cmake_minimum_required(VERSION {0})\nproject(p {1})\n{2}\n",
               Version, Language, Body));
  }

  ProcessResult parseWithClang() const {
    return Here.shell(
        quoteShell(must(loadProject(Opts)).Units.at(0).ClangArgs) +
        " -fsyntax-only");
  }

  /// CMake scans for modules from 3.28 on, and GCC can from 14.
  bool scansModules(StringRef Compiler) const {
    return Here
        .shell(format(
            "printf '%s\\n' 3.28 $(cmake --version | grep -om1 '[0-9][0-9.]*') "
            "| sort -CV && [ $({0} -dumpversion | cut -d. -f1) -ge 14 ]",
            Compiler))
        .succeeded();
  }

  void expectImportersFollowTheirModules(StringRef Compiler);
};

TEST_F(Toolchains, ClangGetsTheCompilersStandardHeadersAndMacros) {
  Here.write("../sdk/include/vendor.h",
             "#include <stdatomic.h>\n#include <stdio.h>\n");
  writeScript(
      "../sdk/gcc",
      format("exec gcc -std=gnu11 -D_FILE_OFFSET_BITS=64 -isystem '{0}' \"$@\"",
             Here.path("../sdk/include")));
  Here.write("a.c", "#include <vendor.h>\n_Static_assert(__STDC_VERSION__ == "
                    "VERSION && _FILE_OFFSET_BITS == 64, \"\");\n");
  writeDatabase("../sdk/gcc -DVERSION=201112");
  EXPECT_THAT(parseWithClang().Err, Not(HasSubstr("error")));
  writeDatabase("../sdk/gcc -std=c17 -DVERSION=201710");
  EXPECT_THAT(parseWithClang().Err, Not(HasSubstr("error")));
  Opts.RemoveArgs = {"-isystem*"};
  EXPECT_THAT(parseWithClang().Err, HasSubstr("'vendor.h' file not found"));
}

TEST_F(Toolchains, LoadingAProjectRunsNoCompilerThatItHolds) {
  Here.write("a.c", "#include <stdio.h>\n");
  writeScript("tools/gcc", format("touch '{0}'", Here.path("ran")));
  writeDatabase("tools/gcc");
  EXPECT_TRUE(parseWithClang().succeeded());
  EXPECT_FALSE(Here.shell("test -e ran").succeeded());
}

TEST_F(Toolchains, NinjasLogSaysWhatABuiltUnitReads) {
  writeScript("../sdk/gcc",
              R"(case " $* " in *" -M "*) exit 1 ;; esac; exec gcc "$@")");
  Here.write("a b.h", "int main(void) { return 0; }\n");
  Here.write("a.c", "#include \"a b.h\"\n");
  writeLists("C", "add_executable(a a.c)");
  configure("-GNinja -DCMAKE_C_COMPILER=" + Here.path("../sdk/gcc"));
  Here.check("cmake --build build");
  open();
  EXPECT_THAT(Space->project().Units.at(0).Reads, ElementsAre("a b.h", "a.c"));
}

TEST_F(Toolchains, CTestsLaunchersAreSeenThrough) {
  Here.write("value.c", "int value(void) { return 1; }\n");
  Here.write("main.c",
             "int value(void);\nint main(void) { return value(); }\n");
  writeLists("C",
             "include(CTest)\nadd_library(value value.c)\nadd_executable(main "
             "main.c)\ntarget_link_libraries(main value)");
  for (const StringRef Generator : {"Ninja", "'Unix Makefiles'"}) {
    Here.check("rm -rf build");
    configure("-DCTEST_USE_LAUNCHERS=ON -G" + Generator.str());
    Here.check("grep -rq -e --launch --include=rules.ninja "
               "--include=build.make build");
    open();
    EXPECT_EQ(Space->project().Programs.at(programNamed("main")).Units.size(),
              2U);
    EXPECT_EQ(
        run(build({.Files = {{"value.c", "int value(void) { return 7; }"}}}),
            "build/main; echo $?"),
        "7\n");
  }
}

TEST_F(Toolchains, TestsAreDiscoveredOnceAndNotForEachPatch) {
  Here.write("main.c", "int main(void) { return 0; }\n");
  Here.write("main_discovery.cmake", "file(APPEND listed x)\n");
  writeLists("C", "add_executable(main main.c)\nadd_custom_command(TARGET main "
                  "POST_BUILD COMMAND ${CMAKE_COMMAND} -P "
                  "${CMAKE_SOURCE_DIR}/main_discovery.cmake -- \"\")");
  configure();
  open();
  EXPECT_EQ(run(build({.Files = {{"main.c", "int main(void) { return 3; }"}}}),
                "build/main; echo $?; cat build/listed"),
            "3\nx");
}

std::string moduleWithRate(int Rate) {
  return format("export module rate;\nexport constexpr int Rate = {0};\n",
                Rate);
}

void Toolchains::expectImportersFollowTheirModules(StringRef Compiler) {
  Here.write("rate.cppm", moduleWithRate(2));
  Here.write("fee.cppm", "export module fee;\nexport import rate;\n");
  Here.write("main.cpp", "import fee;\nint main() { return Rate; }\n");
  writeLists("CXX",
             "set(CMAKE_CXX_STANDARD 20)\nadd_executable(main "
             "main.cpp)\ntarget_sources(main PRIVATE FILE_SET CXX_MODULES "
             "FILES fee.cppm rate.cppm)",
             "3.28");
  configure("-GNinja -DCMAKE_CXX_COMPILER=" + Compiler.str());
  const auto Before = Here.snapshot();
  // The second time, the object cache is full.
  for (int Round = 0; Round < 2; ++Round) {
    open();
    constexpr StringRef Show = "build/main; echo $?";
    EXPECT_EQ(run(Show), "2\n");
    EXPECT_EQ(run(build({.Files = {{"rate.cppm", moduleWithRate(3)}}}), Show),
              "3\n");
    EXPECT_EQ(run(build({.Files = {{"rate.cppm", moduleWithRate(4)}},
                         .Units = {{unitOf("rate.cppm")}},
                         .Quick = true,
                         .Recurring = true}),
                  Show),
              "4\n");
  }
  EXPECT_EQ(Here.snapshot(), Before);
}

TEST_F(Toolchains, ClangsImportersFollowTheirModules) {
  if (!scansModules("clang++-19"))
    GTEST_SKIP() << "needs CMake 3.28";
  expectImportersFollowTheirModules("clang++-19");
}

TEST_F(Toolchains, GccsImportersFollowTheirModules) {
  if (!scansModules("g++"))
    GTEST_SKIP() << "needs CMake 3.28 and GCC 14";
  expectImportersFollowTheirModules("g++");
}

TEST_F(Toolchains, AUnitThatIsOnlyScannedForModulesGetsAPreamble) {
  if (!scansModules("g++"))
    GTEST_SKIP() << "needs CMake 3.28 and GCC 14";
  const auto Main = [](int Value) {
    return format("#include <map>\nint main() {{ return {0}; }\n", Value);
  };
  Here.write("main.cpp", Main(0));
  writeLists("CXX", "set(CMAKE_CXX_STANDARD 20)\nadd_executable(main main.cpp)",
             "3.28");
  configure("-GNinja -DCMAKE_CXX_COMPILER=g++");
  open();
  BuildResult Last;
  for (int Value = 1; Value <= 4; ++Value)
    Last = must(Space->build({.Files = {{"main.cpp", Main(Value)}},
                              .CompileFlags = {"-H"},
                              .Quick = true,
                              .Recurring = true},
                             {}));
  ASSERT_TRUE(Last.Built) << Last.Diagnostics;
  EXPECT_EQ(run(Last.Built, "build/main; echo $?"), "4\n");
  EXPECT_THAT(Last.Diagnostics, Not(HasSubstr("stl_map.h")));
}

} // namespace
} // namespace repair::test
