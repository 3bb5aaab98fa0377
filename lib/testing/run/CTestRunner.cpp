#include "testing/run/CTestRunner.h"

#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <cmath>

namespace repair::suite {

/// The CTest of the CMake that made the build, if it is still there.
static std::string ctestProgram(StringRef BuildDir) {
  const std::string Cache = llvm::expectedToStdOptional(
                                readFile(joinPath(BuildDir, "CMakeCache.txt")))
                                .value_or("");
  const StringRef Path = StringRef(Cache)
                             .split("\nCMAKE_CTEST_COMMAND:INTERNAL=")
                             .second.split('\n')
                             .first;
  return !Path.empty() && llvm::sys::fs::can_execute(Path) ? Path.str()
                                                           : "ctest";
}

/// The first test preset that is for this build.
static Expected<std::string> findPreset(const Survey &In,
                                        const std::string &Program) {
  const auto Ask = [&](Arguments Args) {
    return In.Box.run(In.query(std::move(Args), In.Proj.Root), In.Until);
  };
  if (!llvm::sys::fs::exists(In.Proj.Root + "/CMakePresets.json") &&
      !llvm::sys::fs::exists(In.Proj.Root + "/CMakeUserPresets.json"))
    return "";
  const std::string Listed = TRY(Ask({Program, "--list-presets"})).Out;
  for (StringRef Line : llvm::split(Listed, '\n')) {
    if (!Line.consume_front("  \""))
      continue;
    const std::string Name = Line.split('"').first.str();
    const std::string Said = TRY(Ask({Program, "--preset", Name, "-N"})).Out;
    const StringRef Folder =
        StringRef(Said).split("Test project ").second.split('\n').first;
    if (!Folder.empty() && canonicalPath("/", Folder) == In.Proj.BuildDir)
      return Name;
  }
  return "";
}

/// CTest prints no preset, so it is given a script that prints its
/// environment.
static Expected<Environment> presetEnvironment(const Survey &In,
                                               const std::string &Program) {
  const std::string Preset = TRY(findPreset(In, Program));
  if (Preset.empty())
    return In.Env;
  In.Status.detail(
      format("the tests get the environment of the preset '{0}'", Preset));
  const std::string Folder = In.Box.exchangeDir() + "/preset";
  TRY(writeFile(Folder + "/print.cmake",
                "execute_process(COMMAND env -0 OUTPUT_FILE "
                "${CMAKE_CURRENT_LIST_DIR}/environment)\n"));
  TRY(In.Box.run(
      In.query({Program, "--preset", Preset, "-S", Folder + "/print.cmake"},
               In.Proj.Root),
      In.Until));
  const auto Seen =
      llvm::expectedToStdOptional(readFile(Folder + "/environment"));
  if (!Seen)
    return In.Env;
  return TRY(InheritedEnvironment::observe(In))
      .asGiven(parseEnvironment(*Seen));
}

Expected<Command> ctestCommand(const Survey &In, const std::string &Folder) {
  Command CTest = In.query({ctestProgram(In.Proj.BuildDir)}, Folder);
  CTest.Env = TRY(presetEnvironment(In, CTest.Args[0]));
  if (const std::string &Config =
          In.Proj.Config.empty() ? In.Opts.BuildConfig : In.Proj.Config;
      !Config.empty())
    llvm::append_range(CTest.Args, Arguments{"-C", Config});
  return CTest;
}

std::string ctestHandle(size_t Number, StringRef Name) {
  // CTest pads a name with dots.
  return format("{0}: {1}", Number, Name.rtrim(". "));
}

namespace {

class CTestRunner : public NativeRunner {
public:
  CTestRunner(Command CTest, size_t Count)
      : CTest(std::move(CTest)), Count(Count) {}

  StringRef name() const override { return "ctest"; }

  Command command(ArrayRef<const Entry *> Tests,
                  Seconds Timeout) const override {
    Command What = CTest;
    for (const char *Name : {"CTEST_PROGRESS_OUTPUT", "CLICOLOR_FORCE"})
      What.Env.erase(Name);
    What.Args.emplace_back("--output-on-failure");
    if (Timeout > Seconds(0))
      llvm::append_range(
          What.Args,
          Arguments{"--timeout", format("{0:f0}", std::ceil(Timeout.count()))});
    // An empty range, and then single numbers.
    std::string Numbers = "0,0,0";
    for (const Entry *Test : Tests)
      Numbers += "," + StringRef(Test->Handle).split(':').first.str();
    if (Tests.size() < Count && Numbers.size() < LongestArgument)
      llvm::append_range(What.Args, Arguments{"-I", Numbers});
    return What;
  }

  llvm::StringMap<Outcome> read(StringRef Out) const override {
    static constexpr std::pair<StringRef, Outcome> Words[] = {
        {"   Passed  ", Outcome::Passed},
        {"***Skipped", Outcome::NotRun},
        {"***Not Run (Disabled)", Outcome::NotRun},
        {"***Timeout", Outcome::TimedOut},
        {"***Exception", Outcome::Crashed},
        {"***", Outcome::Failed}};
    llvm::StringMap<Outcome> Said;
    // " 2/10 Test  #2: name .......***Failed    0.01 sec"
    for (StringRef Line : llvm::split(Out, '\n')) {
      size_t Number = 0;
      Line = Line.ltrim(" /0123456789");
      if (!Line.consume_front("Test") ||
          !(Line = Line.ltrim()).consume_front("#") ||
          Line.consumeInteger(10, Number) || !Line.consume_front(": "))
        continue;
      for (const auto &[Word, Result] : Words)
        if (const size_t At = Line.find(Word); At != StringRef::npos) {
          // The name of a signal may stand between the dots and the verdict.
          const StringRef Name = Line.take_front(At).rsplit(" ..").first;
          Said.try_emplace(ctestHandle(Number, Name), Result);
          break;
        }
    }
    return Said;
  }

private:
  const Command CTest;
  const size_t Count;
};

} // namespace

std::shared_ptr<const NativeRunner> ctestRunner(Command CTest, size_t Count) {
  return std::make_shared<CTestRunner>(std::move(CTest), Count);
}

} // namespace repair::suite
