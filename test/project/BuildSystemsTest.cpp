// One project with a bit of everything, under each build system.
#include "Fixture.h"

namespace repair::test {
namespace {

constexpr StringRef ZooLists = R"(
cmake_minimum_required(VERSION 3.20)
project(zoo C)
set(CMAKE_C_STANDARD 11)
set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK ccache)
add_library(inline INTERFACE)
target_include_directories(inline INTERFACE include)
add_library(fixed STATIC fixed.c twice.c)
target_compile_definitions(fixed PRIVATE TWICE=twiceFixed)
add_library(shared SHARED shared.c twice.c)
target_compile_definitions(shared PRIVATE TWICE=twiceShared)
set_target_properties(shared PROPERTIES VERSION 1.2 SOVERSION 1)
add_executable(maker maker.c)
add_subdirectory(tests)
)";

constexpr StringRef ZooTestLists = R"(
add_custom_command(OUTPUT other.h made.h COMMAND maker > made.h COMMAND touch other.h DEPENDS maker)
add_executable(show show.c made.h)
target_include_directories(show PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(show inline fixed shared)
add_custom_command(TARGET show POST_BUILD COMMAND show --fail
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:show> ${CMAKE_BINARY_DIR}/show)
)";

constexpr StringRef ZooMeson = R"(
project('zoo', 'c', default_options: ['werror=true'])
fixed = static_library('fixed', 'fixed.c', 'twice.c', c_args: '-DTWICE=twiceFixed')
shared = shared_library('shared', 'shared.c', 'twice.c', c_args: '-DTWICE=twiceShared', version: '1.2')
made = custom_target('made', output: 'made.h', command: executable('maker', 'maker.c'), capture: true)
test('show', executable('show', 'tests/show.c', made, include_directories: 'include',
                        link_with: [fixed, shared], build_by_default: false))
)";

std::string returning(StringRef Function, int Value) {
  return format("int {0}(void) {{ return {1}; }\n", Function, Value);
}

std::string making(int Value) {
  return format(
      "#include <stdio.h>\nint main(void) {{ puts(\"#define MADE {0}\"); }\n",
      Value);
}

class Zoo : public Isolated {
protected:
  Zoo() {
    Here.write("CMakeLists.txt", ZooLists);
    Here.write("tests/CMakeLists.txt", ZooTestLists);
    Here.write("meson.build", ZooMeson);
    Here.write("fixed.c", returning("fixed", 1));
    Here.write("shared.c", returning("shared", 2));
    Here.write("twice.c", returning("TWICE", 3));
    Here.write("include/inline.h", "static " + returning("inlined", 4));
    Here.write("maker.c", making(5));
    Here.write("tests/show.c", R"(#include "inline.h"
#include "made.h"
int printf(const char *, ...), fixed(void), shared(void), twiceFixed(void), twiceShared(void);
int main(int count, char **words) {
  printf("%d %d %d %d %d %d", fixed(), shared(), twiceFixed(), twiceShared(), inlined(), MADE);
  return count > 1 && words;
})");
  }

  void expectPatchesShow() {
    const auto Before = Here.snapshot();
    open();
    EXPECT_EQ(run("build/show"), "1 2 3 3 4 5");
    const auto Libraries =
        build({.Files = {{"fixed.c", returning("fixed", 6)},
                         {"twice.c", returning("TWICE", 7)}}});
    const auto Headers = build(
        {.Files = {{"include/inline.h", "static " + returning("inlined", 8)}}});
    EXPECT_EQ(run(Libraries, "build/show"), "6 2 7 7 4 5");
    EXPECT_EQ(run(Headers, "build/show"), "1 2 3 3 8 5");
    EXPECT_EQ(run(build({.Files = {{"maker.c", making(9)}}}), "build/show"),
              "1 2 3 3 4 9");
    EXPECT_EQ(run(build({.Files = {{"shared.c", returning("shared", 0)}},
                         .Programs = {programNamed("show")},
                         .Quick = true}),
                  "build/show"),
              "1 0 3 3 4 5");
    EXPECT_EQ(run("build/show"), "1 2 3 3 4 5");
    expectModel();
    EXPECT_EQ(Here.snapshot(), Before);
  }

  void expectModel() const {
    const Project &Proj = Space->project();
    EXPECT_EQ(Proj.Root, Here.path());
    EXPECT_EQ(Proj.unitsReading("twice.c").size(), 2U);
    EXPECT_THAT(Proj.unitsReading("include/inline.h"),
                ElementsAre(unitOf("tests/show.c")));
    const Program &Show = Proj.Programs.at(programNamed("show"));
    EXPECT_THAT(Show.Units,
                testing::AllOf(testing::SizeIs(3),
                               testing::Contains(unitOf("fixed.c"))));
    ASSERT_EQ(Show.Libraries.size(), 1U);
    EXPECT_THAT(Proj.Programs[Show.Libraries[0]].Units,
                testing::Contains(unitOf("shared.c")));
    if (Proj.System != BuildSystem::CMake)
      return;
    ASSERT_EQ(Show.PostBuildRuns.size(), 1U);
    EXPECT_THAT(Show.PostBuildRuns[0].Args, ElementsAre(Show.Path, "--fail"));
  }
};
UNDER_BOTH_ISOLATIONS(Zoo);

TEST_F(Projects, ARebuildDuringTheRunIsAChangeAndABackupIsNot) {
  Here.write("main.c", "int main(void) { return 0; }\n");
  Here.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n"
                               "project(p C)\nadd_executable(p main.c)\n");
  configure();
  Here.check("cmake --build build");
  open();
  Here.check("cp -al . ../backup");
  must(Space->checkUnchanged());
  Here.check("cmake --build build --clean-first");
  EXPECT_THAT(errorOf(Space->checkUnchanged()),
              HasSubstr("changed during the run"));
}

TEST_F(Projects, ConfiguringAgainOutdatesNothing) {
  Here.write("config.h.in", "#define STATUS 0\n");
  Here.write("main.c",
             "#include \"config.h\"\nint main(void) { return STATUS; }\n");
  Here.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(p C)
configure_file(config.h.in config.h)
add_executable(p main.c)
target_include_directories(p PRIVATE ${CMAKE_BINARY_DIR})
)");
  configure();
  Here.check("cmake --build build");
  configure();
  open();
  EXPECT_EQ(Space->baseline()->locate(Here.path("build/p")),
            Here.path("build/p"));
}

TEST_P(Zoo, ObjectsComeFromTheProjectsCcache) {
  // ccache cannot see what this compiler adds, so an object tells its age.
  Here.write("cc", "#!/bin/sh\nexec gcc -DAGE=$(cat '" + Here.path("age") +
                       "') \"$@\"\n");
  const std::string First = "int fixed(void) { return AGE; }\n";
  const std::string Second = "int fixed(void) { return AGE + 1; }\n";
  Here.write("fixed.c", First);
  Here.write("second.c", Second);
  Here.write("ccache/ccache.conf",
             "sloppiness = include_file_mtime, include_file_ctime\n");
  Here.check("chmod +x cc && echo 10 >age");
  configure("-GNinja -DCMAKE_C_COMPILER=$PWD/cc "
            "-DCMAKE_C_COMPILER_LAUNCHER=ccache");
  Here.check(R"(export CCACHE_DIR=$PWD/ccache
    ninja -C build fixed && cp fixed.c first.c && cp second.c fixed.c &&
    ninja -C build fixed && ninja -C build clean && echo 20 >age)");
  Opts.Env["CCACHE_DIR"] = Here.path("ccache");
  const auto Before = Here.snapshot();
  open();
  const auto Shown = [&](const std::string &Text) {
    return run(build({.Files = {{"fixed.c", Text}}}), "build/show");
  };
  EXPECT_EQ(run("build/show"), "11 2 3 3 4 5");
  EXPECT_EQ(Shown(First), "10 2 3 3 4 5");
  EXPECT_EQ(Shown("int fixed(void) { return AGE + 2; }\n"), "22 2 3 3 4 5");
  EXPECT_EQ(Here.snapshot(), Before);
}

TEST_P(Zoo, NinjaStoppedByAFailingPostBuildTest) {
  configure();
  ASSERT_FALSE(Here.shell("ninja -C build").succeeded());
  expectPatchesShow();
}

TEST_P(Zoo, MakeDeletedTheProgramThatFailed) {
  configure("-G'Unix Makefiles' -DCMAKE_C_COMPILER=clang-19");
  Here.check("! make -C build && test ! -e build/tests/show");
  expectPatchesShow();
}

TEST_P(Zoo, MultiConfigNeverBuilt) {
  configure("-G'Ninja Multi-Config'");
  Opts.BuildConfig = "Fast";
  EXPECT_THAT(openError(), HasSubstr("one of Debug, Release"));
  Opts.BuildConfig = "Release";
  expectPatchesShow();
  EXPECT_EQ(Space->project().Config, "Release");
}

TEST_P(Zoo, MesonWithATestOutsideTheDefaultBuild) {
  Here.check("meson setup build && ninja -C build libfixed.a");
  expectPatchesShow();
}

} // namespace
} // namespace repair::test
