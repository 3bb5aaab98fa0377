// The tests that Meson knows.

#include "testing/Registry.h"

#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

namespace repair::suite {

/// Meson does not export `should_fail`, so this reads it from Meson's own data,
/// with a stand-in for every class: no code that the file names is run. It
/// prints a digit for each test.
static constexpr StringRef ShouldFailScript = R"(
import pickle, sys
class Stub:
    def __init__(self, *args): pass
    def __setstate__(self, state):
        if isinstance(state, dict): self.__dict__.update(state)
    __setitem__ = append = extend = __init__
class Reader(pickle.Unpickler):
    def find_class(self, module, name): return Stub
for test in Reader(open(sys.argv[1], 'rb')).load():
    said = vars(test)
    print(int(bool(said.get('should_fail') or said.get('expected_fail'))), end='')
)";

static void readShouldFail(const Survey &In, Entries &All) {
  auto Ran = In.Box.run(In.query({"python3", "-I", "-c", ShouldFailScript.str(),
                                  "meson-private/meson_test_setup.dat"},
                                 In.Proj.BuildDir),
                        In.Until);
  const std::string Digits =
      llvm::expectedToStdOptional(std::move(Ran)).value_or(ProcessResult()).Out;
  if (Digits.size() != All.size())
    In.Status.note("python3 cannot read which of Meson's tests should fail, so "
                   "all are expected to pass");
  else
    for (auto [One, Digit] : llvm::zip(All, Digits))
      One.Judged.WillFail = One.Judged.MayCrash = Digit == '1';
}

static Environment mesonEnvironment(Environment Env,
                                    const llvm::json::Object &Listed) {
  // Meson picks one at random, so that reading fresh or freed memory shows.
  Env.try_emplace("MALLOC_PERTURB_", "165");
  const llvm::json::Object *Settings = Listed.getObject("env");
  if (!Settings)
    return Env;
  for (const auto &[Key, Value] : *Settings) {
    // The list does not say whether a search path is set or extended.
    std::string &Old = Env[Key.str()];
    const bool Extends =
        (Key == "PATH" || Key == "LD_LIBRARY_PATH") && !Old.empty();
    Old = Value.getAsString().value_or("").str() + (Extends ? ":" + Old : "");
  }
  return Env;
}

static Entry mesonEntry(const Survey &In, const llvm::json::Object &Listed) {
  constexpr int Skipped = 77, HardError = 99;
  Entry Made{
      .Name = Listed.getString("name").value_or("").str(),
      .Cmd = {.Directory = joinPath(In.Proj.BuildDir,
                                    Listed.getString("workdir").value_or("")),
              .Env = mesonEnvironment(In.Env, Listed)},
      .Judged = {.SkipCode = Skipped,
                 .ErrorCode = HardError,
                 .Tap = Listed.getString("protocol") == "tap"},
      .Timeout =
          Seconds(std::max(0.0, Listed.getNumber("timeout").value_or(0))),
      .Serial = Listed.getBoolean("is_parallel") == false};
  llvm::json::Path::Root Ignored;
  if (const llvm::json::Value *Args = Listed.get("cmd"))
    fromJSON(*Args, Made.Cmd.Args, Ignored);
  if (Made.Cmd.Args.empty())
    Made.Unrunnable = "Meson gives it no command";
  return Made;
}

Expected<Entries> mesonEntries(const Survey &In) {
  Entries All;
  const std::string Path =
      joinPath(In.Proj.BuildDir, "meson-info/intro-tests.json");
  if (In.Proj.System != BuildSystem::Meson || !llvm::sys::fs::exists(Path))
    return All;
  const auto List =
      llvm::expectedToStdOptional(llvm::json::parse(TRY(readFile(Path))));
  if (!List || !List->getAsArray())
    return fail("'{0}' is no list of tests; run 'meson setup --reconfigure'",
                Path);
  for (const llvm::json::Value &Each : *List->getAsArray())
    if (const llvm::json::Object *Listed = Each.getAsObject())
      All.push_back(mesonEntry(In, *Listed));
  if (!All.empty())
    readShouldFail(In, All);
  return All;
}

} // namespace repair::suite
