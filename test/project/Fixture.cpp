#include "Fixture.h"

namespace repair::test {

Projects::Projects() {
  Opts.Directory = Here.path();
  Opts.Env = Here.environment();
  Opts.Jobs = 2;
}

void Projects::configure(StringRef Flags) const {
  // CMake's checks of the compiler would take most of the tests' time.
  Here.check("cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
             "-DCMAKE_C_COMPILER_WORKS=ON -DCMAKE_CXX_COMPILER_WORKS=ON " +
             Flags.str());
}

std::shared_ptr<const Build>
Projects::build(const BuildRequest &Request) const {
  BuildResult Result = must(Space->build(Request, {}));
  if (!Result.Built)
    must(fail("does not build:\n{0}", Result.Diagnostics));
  return Result.Built;
}

Command Projects::script(StringRef Text) const {
  return {.Args = {"bash", "-c", Text.str()},
          .Directory = Space->project().Root,
          .Env = Space->environment()};
}

std::string Projects::run(Sandbox &Box, StringRef Text) const {
  const ProcessResult Proc = must(Box.run(script(Text), {}));
  return Proc.Out + Proc.Err;
}

size_t Projects::programNamed(StringRef Name) const {
  const std::vector<Program> &All = Space->project().Programs;
  return llvm::find_if(All,
                       [&](const Program &Program) {
                         return StringRef(Program.Path).rsplit('/').second ==
                                Name;
                       }) -
         All.begin();
}

void Isolated::SetUp() {
  Opts.Isolate = GetParam();
  if (GetParam() == Isolation::Overlay && !overlayWorks())
    GTEST_SKIP() << "this machine forbids namespaces";
}

} // namespace repair::test
