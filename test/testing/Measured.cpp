#include "testing/Measured.h"

#include "llvm/ADT/STLExtras.h"

namespace repair::test {

Measured::Measured() {
  Opts.Directory = path();
  Opts.Env = environment();
  Opts.BuildDir = path("build");
  Opts.WorkDir = path("../work");
  Opts.Jobs = 2;
}

void Measured::configure(StringRef Body, StringRef Languages) const {
  write("CMakeLists.txt", format("cmake_minimum_required(VERSION 3.22)\n"
                                 "project(sample {0})\nenable_testing()\n{1}\n",
                                 Languages, Body));
  check("cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
}

Error Measured::tryMeasure(const Deadline &Until) {
  if (!Space)
    Space = TRY(Workspace::open(Opts, {}, *this));
  Notes.clear();
  Tests = TRY(Suite::discover(*Space, Opts, {}, *this));
  Before = TRY(Tests->measure(Until, *this));
  return Error::success();
}

TestId Measured::id(StringRef Name) const {
  for (const auto &[Id, Test] : llvm::enumerate(Tests->tests()))
    if (Test.Name == Name)
      return Id;
  throw std::runtime_error("no test is called " + Name.str());
}

std::shared_ptr<const Build> Measured::patched(StringRef File, StringRef Old,
                                               StringRef New) const {
  std::string Text = read(File);
  Text.replace(Text.find(Old), Old.size(), New);
  const BuildResult Result =
      must(Space->build({.Files = {{File.str(), Text}}}, {}));
  if (!Result.Built)
    throw std::runtime_error(Result.Diagnostics);
  return Result.Built;
}

TestResult Measured::run(const Names &Group,
                         std::shared_ptr<const Build> Built) const {
  std::vector<TestId> Ids;
  for (const std::string &Name : Group)
    Ids.push_back(id(Name));
  const auto Box =
      must(Space->sandbox(Built ? std::move(Built) : Space->baseline()));
  return must(Tests->run(*Box, Ids, {}));
}

Names Measured::notPassingOn(std::shared_ptr<const Build> Built) const {
  std::vector<TestId> Ids = Before.Failing, Others;
  llvm::append_range(Ids, Before.Passing);
  const auto Results = must(
      Tests->runEach(std::move(Built), Ids, Opts.Jobs, {}, AtNewHang::GoOn));
  for (const auto [Id, Result] : llvm::zip(Ids, Results))
    if (!Result.passed())
      Others.push_back(Id);
  return namesOf(Others);
}

Names Measured::namesOf(ArrayRef<TestId> Ids) const {
  Names Found;
  for (const TestId Id : Ids)
    Found.push_back(Tests->tests()[Id].Name);
  return Found;
}

} // namespace repair::test
