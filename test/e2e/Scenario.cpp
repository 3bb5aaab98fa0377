#include "e2e/Scenario.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::test {

void Scenario::makeLibrary(StringRef Name, StringRef Header, StringRef Source,
                           ArrayRef<StringRef> Tests, StringRef Configure) {
  const StringRef Extension = Name.rsplit('.').second;
  write("src/lib.h", Header);
  write("src/" + Name.str(), "#include \"lib.h\"\n" + Source.str());
  std::string Lists = format("cmake_minimum_required(VERSION 3.20)\n"
                             "project(lib {0})\nenable_testing()\n"
                             "add_library(lib src/{1})\n"
                             "target_include_directories(lib PUBLIC src)\n",
                             Extension == "c" ? "C" : "CXX", Name);
  for (auto [Index, Check] : llvm::enumerate(Tests)) {
    write(
        format("test/t{0}.{1}", Index, Extension),
        format("#include \"lib.h\"\nint main() {{ return !({0}); }\n", Check));
    Lists +=
        format("add_executable(t{0} test/t{0}.{1})\n"
               "target_link_libraries(t{0} lib)\n"
               "add_test(NAME t{0} COMMAND t{0})\n"
               "if(TIMEOUT)\n"
               "  set_tests_properties(t{0} PROPERTIES TIMEOUT ${{TIMEOUT})\n"
               "endif()\n",
               Index, Extension);
  }
  write("CMakeLists.txt", Lists);
  check("cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON " +
        Configure.str() + " && cmake --build build");
}

void Scenario::makeProgram(StringRef Code,
                           ArrayRef<std::pair<StringRef, StringRef>> Cases) {
  write("prog.c", Code);
  for (auto [Index, Case] : llvm::enumerate(Cases)) {
    write(format("cases/c{0}.in", Index), Case.first);
    write(format("cases/c{0}.out", Index), Case.second);
  }
}

llvm::json::Object Scenario::repair(StringRef Arguments, int Status) {
  const auto Before = snapshot();
  Last = shell("clang-repair --report=../report.json " + Arguments.str());
  EXPECT_EQ(Last.Code, Status) << Last.Out << Last.Err;
  EXPECT_EQ(snapshot(), Before);
  return *must(llvm::json::parse(read("../report.json"))).getAsObject();
}

std::string Scenario::firstFix(StringRef Arguments) {
  const llvm::json::Object Report = repair(Arguments);
  const llvm::json::Array &Fixes = *Report.getArray("fixes");
  if (Fixes.empty())
    return "";
  std::string Changed;
  for (StringRef Line :
       llvm::split(*Fixes[0].getAsObject()->getString("diff"), '\n'))
    if (Line.find_first_of("+-") == 0 && !Line.starts_with("--- ") &&
        !Line.starts_with("+++ "))
      Changed += format("{0} {1}\n", Line[0], Line.drop_front().trim());
  return Changed;
}

uint64_t Scenario::counter(StringRef Name) const {
  EXPECT_THAT(Last.Err, testing::HasSubstr("counter "));
  uint64_t Value = 0;
  StringRef(Last.Err)
      .split(format("counter {0}: ", Name))
      .second.consumeInteger(10, Value);
  return Value;
}

void EachIsolation::SetUp() {
  if (GetParam() == "overlay" && !overlayWorks())
    GTEST_SKIP() << "this machine forbids namespaces";
}

} // namespace repair::test
