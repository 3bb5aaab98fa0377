// Building against an installed copy, outside the tree.
#include "harness/Folder.h"
#include "harness/Paths.h"
#include <gmock/gmock.h>

namespace repair::test {
namespace {

using testing::HasSubstr;

/// Installs into `usr`, and writes a program that no pattern of ours repairs.
void installBesideABug(const Folder &Place) {
  Place.check("cmake --install '" + builtPath("") + "' --prefix usr");
  Place.write("bug/wait.c",
              R"(int scanf(const char *, ...), printf(const char *, ...);
int main(void) {
  int limit_hours;
  scanf("%d", &limit_hours);
  int timeout_seconds = limit_hours;
  printf("%d\n", timeout_seconds);
}
)");
  Place.check("cd bug && mkdir cases && for n in 2 5; do echo $n >cases/$n.in; "
              "echo $((n * 3600)) >cases/$n.out; done");
}

void buildAgainstIt(const Folder &Place) {
  Place.check("CXX=clang++-19 cmake -S outside -B outside/build -G Ninja "
              "-DCMAKE_PREFIX_PATH=$PWD/usr && cmake --build outside/build");
}

TEST(Package, TheExamplePluginRepairsABugThatOnlyItCan) {
  const Folder Place;
  installBesideABug(Place);
  Place.check("cp -r '" + sourcePath("docs/examples/plugin") + "' outside");
  buildAgainstIt(Place);
  const std::string Repair = "cd bug && ../usr/bin/clang-repair wait.c "
                             "--cases=cases --search=patterns ";

  EXPECT_EQ(Place.shell(Repair).Code, 3);
  const ProcessResult Loaded =
      Place.shell(Repair + "--load=../outside/build/libunits.so --diff=-");
  EXPECT_EQ(Loaded.Code, 1) << Loaded.Err;
  EXPECT_THAT(Loaded.Out,
              HasSubstr("+  int timeout_seconds = limit_hours * 3600;"));

  EXPECT_THAT(Place.shell(Repair + "--load=wait.c").Err,
              HasSubstr("cannot load the plugin"));
  Place.check("cp outside/build/libunits.so bug/again.so");
  EXPECT_THAT(
      Place
          .shell(Repair + "--load=../outside/build/libunits.so --load=again.so")
          .Err,
      HasSubstr("'convert-unit', and that name is taken"));
}

TEST(Package, ASourceOfCandidatesServesInAProgramAndAsAPlugin) {
  const Folder Place;
  installBesideABug(Place);
  Place.write("outside/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(own CXX)
find_package(ClangRepair REQUIRED)
add_library(hours MODULE hours.cpp)
target_link_libraries(hours ClangRepair::Plugin)
add_executable(own main.cpp hours.cpp)
target_link_libraries(own ClangRepair::Library)
)");
  Place.write("outside/hours.cpp", R"cpp(#include "search/CandidateSource.h"
using namespace repair;
struct Hours : CandidateSource {
  using CandidateSource::CandidateSource;
  std::vector<Candidate> proposeAt(const Location &Line, const Deadline &) override {
    const unsigned End = cantFail(Request.Sources.get(Line.File))->Text.find(";\n  printf");
    return {{.Change = {{Line.File, End, 0, " * 3600"}}, .Where = Line, .Prior = 0.1}};
  }
};
REGISTER_CANDIDATE_SOURCE(Hours, "hours");
)cpp");
  Place.write("outside/main.cpp", R"cpp(#include "config/CommandLine.h"
#include "driver/Repair.h"
using namespace repair;
int main(int, char **Words) {
  const auto Parsed = cantFail(parseCommandLine({"wait.c", "--cases=cases"}, Words[1], currentEnvironment()));
  Progress Quiet;
  llvm::outs() << cantFail(runRepair(Parsed.Opts, {}, Quiet)).Summary.Fixes.at(0).Patterns.at(0);
}
)cpp");
  buildAgainstIt(Place);
  EXPECT_EQ(Place.check("outside/build/own $PWD/bug"), "hours");
  EXPECT_THAT(
      Place
          .shell("cd bug && ../usr/bin/clang-repair wait.c --cases=cases "
                 "--load=../outside/build/libhours.so")
          .Out,
      HasSubstr("[repair-hours]"));
}

} // namespace
} // namespace repair::test
