// The tests that Meson knows. Its list of tests leaves out the test setup, the
// variables that it adds and which tests should fail, so it is made to run them
// all with `true` as a wrapper, and its log of that is read.

#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "support/Shell.h"
#include "testing/run/NativeRunner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace repair::suite {
namespace {

class MesonRunner : public NativeRunner {
public:
  explicit MesonRunner(Command Meson) : Meson(std::move(Meson)) {}

  StringRef name() const override { return "meson test"; }

  Command command(ArrayRef<const Entry *> Tests, Seconds) const override {
    Command What = Meson;
    What.Args.emplace_back("--print-errorlogs");
    // Some versions take a name for a glob.
    if (Tests.size() < Count && llvm::none_of(Tests, [](const Entry *Test) {
          return StringRef(Test->Name).contains('[');
        }))
      for (const Entry *Test : Tests)
        What.Args.push_back(":" + Test->Name);
    return What;
  }

  llvm::StringMap<Outcome> read(StringRef Out) const override {
    static const llvm::Regex Result(
        "^ *[0-9]+/[0-9]+ (.*[^ ]) +([A-Z]+) +[0-9]+\\.[0-9]+s");
    constexpr size_t LongestLine = 1000;
    llvm::StringMap<Outcome> Said;
    llvm::SmallVector<StringRef> Parts;
    for (const StringRef Line : llvm::split(Out, '\n'))
      if (Line.contains('/') &&
          Result.match(Line.take_front(LongestLine), &Parts)) {
        // Tests may share a name, and then pass only together.
        Outcome &Worst =
            Said.try_emplace(Parts[1], outcomeOf(Parts[2])).first->second;
        if (isFailure(outcomeOf(Parts[2])))
          Worst = outcomeOf(Parts[2]);
      }
    return Said;
  }

  static Outcome outcomeOf(StringRef Word) {
    return Word == "OK" || Word == "EXPECTEDFAIL" ? Outcome::Passed
           : Word == "SKIP" || Word == "IGNORED"  ? Outcome::NotRun
           : Word == "TIMEOUT"                    ? Outcome::TimedOut
                                                  : Outcome::Failed;
  }

  const Command Meson;
  /// How many tests it runs if none is named.
  size_t Count = 0;
};

using MesonRecords = std::vector<llvm::json::Object>;

} // namespace

/// `meson test` by the Meson that made the build, as no other reads its files.
static Command mesonTest(const Survey &In) {
  const std::string Rules =
      llvm::expectedToStdOptional(
          readFile(joinPath(In.Proj.BuildDir, "build.ninja")))
          .value_or("");
  Arguments Args = shellWords(StringRef(Rules)
                                  .split("rule REGENERATE_BUILD\n command = ")
                                  .second.split(" --internal ")
                                  .first);
  if (Args.empty() || !llvm::sys::fs::can_execute(Args[0]))
    Args = {"meson"};
  llvm::append_range(Args, Arguments{"test", "--no-rebuild"});
  return In.query(std::move(Args), In.Proj.BuildDir);
}

/// The records of the logs in a folder. A test setup or a wrapper adds to a
/// log's name.
static MesonRecords readMesonLogs(const std::string &Folder) {
  MesonRecords Records;
  std::error_code Failed;
  for (llvm::sys::fs::directory_iterator It(Folder, Failed), End;
       !Failed && It != End; It.increment(Failed)) {
    if (llvm::sys::path::extension(It->path()) != ".json")
      continue;
    const std::string Text =
        llvm::expectedToStdOptional(readFile(It->path(), LargestLog))
            .value_or("");
    for (const StringRef Line : llvm::split(Text, '\n'))
      if (auto Record = llvm::expectedToStdOptional(llvm::json::parse(Line));
          Record && Record->getAsObject())
        Records.push_back(std::move(*Record->getAsObject()));
  }
  return Records;
}

/// A record for each test that `meson test` runs. It has only a name where the
/// test setup has a wrapper of its own.
static Expected<MesonRecords> askMeson(const Survey &In, const Command &Meson) {
  const std::string Folder = In.Box.exchangeDir() + "/meson";
  TRY(writeFile(Folder + "/log.txt", ""));
  Command Ask = Meson;
  llvm::append_range(Ask.Args, Arguments{"--wrapper=true", "--num-processes=1",
                                         "--logbase=" + Folder + "/log"});
  TRY(In.Box.run(Ask, In.Until));
  MesonRecords Records = readMesonLogs(Folder);
  if (!Records.empty())
    return Records;

  Ask = Meson;
  Ask.Args.emplace_back("--list");
  const ProcessResult Ran = TRY(In.Box.run(Ask, In.Until));
  if (In.Until.expired())
    return fail("time ran out while listing the tests; raise --time-limit");
  if (!Ran.succeeded())
    return fail("Meson cannot list the tests in '{0}'; make 'meson test' work "
                "there:\n{1}",
                In.Proj.BuildDir, StringRef(Ran.Out + Ran.Err).trim());
  for (const StringRef Line : llvm::split(Ran.Out, '\n'))
    Records.push_back(llvm::json::Object{{"name", llvm::json::fixUTF8(Line)}});
  return Records;
}

template <class T>
static T memberOf(const llvm::json::Object &Parent, StringRef Key) {
  T Member;
  llvm::json::Path::Root Ignored;
  if (const llvm::json::Value *Value = Parent.get(Key))
    fromJSON(*Value, Member, Ignored);
  return Member;
}

static Entry mesonEntry(const Survey &In, const llvm::json::Object &Listed) {
  constexpr int Skipped = 77, HardError = 99;
  Entry Made{
      .Name = Listed.getString("name").value_or("").str(),
      .Cmd = {.Args = memberOf<Arguments>(Listed, "cmd"),
              .Directory = joinPath(In.Proj.BuildDir,
                                    Listed.getString("workdir").value_or("")),
              .Env = In.Env},
      .Judged = {.SkipCode = Skipped,
                 .ErrorCode = HardError,
                 .Tap = Listed.getString("protocol") == "tap"},
      .Timeout =
          Seconds(std::max(0.0, Listed.getNumber("timeout").value_or(0))),
      .Serial = Listed.getBoolean("is_parallel") == false};
  if (Made.Cmd.Args.empty())
    Made.Unrunnable = "Meson gives it no command";
  return Made;
}

/// Meson puts the project and the suites ahead of a test's name.
static bool isRecordOf(const llvm::json::Object &Record, const Entry &Test) {
  StringRef Name = Record.getString("name").value_or("");
  if (!Name.consume_back(Test.Name) ||
      !(Name.empty() || Name.ends_with(" / ") || Name.ends_with(":")))
    return false;
  const auto Args = memberOf<Arguments>(Record, "command");
  return Args.empty() || Test.Cmd.Args.empty() ||
         (Args.size() > Test.Cmd.Args.size() &&
          std::equal(Test.Cmd.Args.begin(), Test.Cmd.Args.end(),
                     Args.begin() + 1));
}

static void applyRecord(const llvm::json::Object &Record,
                        const llvm::json::Object &Listed,
                        const InheritedEnvironment &Inherited, Entry &Test) {
  constexpr const char *Perturb = "MALLOC_PERTURB_";
  const bool PerturbIsChosen =
      Test.Cmd.Env.contains(Perturb) ||
      memberOf<Environment>(Listed, "env").contains(Perturb);
  if (Record.get("env"))
    Test.Cmd.Env = Inherited.asGiven(memberOf<Environment>(Record, "env"));
  // Meson picks one at random, so that reading fresh or freed memory shows.
  if (!PerturbIsChosen && Test.Cmd.Env[Perturb] != "0")
    Test.Cmd.Env[Perturb] = "165";

  const StringRef OnSuccess = Record.getString("result").value_or("");
  Test.Judged.WillFail = Test.Judged.MayCrash = OnSuccess == "UNEXPECTEDPASS";
  Test.Opaque = OnSuccess.empty() || (OnSuccess == "FAIL" && !Test.Judged.Tap);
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
  if (List->getAsArray()->empty())
    return All;

  const auto Native = std::make_shared<MesonRunner>(mesonTest(In));
  const auto Inherited = TRY(InheritedEnvironment::observe(In));
  MesonRecords Records = TRY(askMeson(In, Native->Meson));
  for (const llvm::json::Value &Value : *List->getAsArray()) {
    const llvm::json::Object *Listed = Value.getAsObject();
    if (!Listed)
      continue;
    Entry Test = mesonEntry(In, *Listed);
    const auto Record = llvm::find_if(
        Records, [&](const auto &Record) { return isRecordOf(Record, Test); });
    // The test setup leaves it out.
    if (Record == Records.end())
      continue;
    Test.Native = Native;
    Test.Handle = Record->getString("name")->str();
    applyRecord(*Record, *Listed, Inherited, Test);
    Records.erase(Record);
    All.push_back(std::move(Test));
  }
  Native->Count = All.size();

  llvm::StringMap<Entry *> ByHandle;
  for (Entry &Test : All)
    ByHandle[Test.Handle] = &Test;
  for (const llvm::json::Object &Last :
       readMesonLogs(joinPath(In.Proj.BuildDir, "meson-logs")))
    if (Entry *Test = ByHandle.lookup(Last.getString("name").value_or("")))
      (Last.getString("result") == "TIMEOUT" ? Test->FailedAfter
                                             : Test->Recorded) =
          Seconds(Last.getNumber("duration").value_or(0));
  return All;
}

} // namespace repair::suite
