// The tests that CTest knows, with their properties.

#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "testing/run/CTestRunner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <set>

namespace repair::suite {
namespace {

/// A test's properties in `ctest --show-only=json-v1`.
class CTestProperties {
public:
  explicit CTestProperties(const llvm::json::Object &Listed) {
    if (const llvm::json::Array *All = Listed.getArray("properties"))
      for (const llvm::json::Value &Each : *All)
        if (const llvm::json::Object *One = Each.getAsObject())
          if (const llvm::json::Value *Value = One->get("value"))
            Values[One->getString("name").value_or("").str()] = *Value;
  }

  bool flag(StringRef Name) const {
    return Values.getBoolean(Name).value_or(false);
  }
  std::optional<double> number(StringRef Name) const {
    return Values.getNumber(Name);
  }
  StringRef text(StringRef Name) const {
    return Values.getString(Name).value_or("");
  }
  Arguments list(StringRef Name) const {
    Arguments Items;
    llvm::json::Path::Root Ignored;
    if (const llvm::json::Value *Value = Values.get(Name))
      fromJSON(*Value, Items, Ignored);
    return Items;
  }
  std::vector<CMakeRegex> regexes(StringRef Name) const {
    const Arguments Patterns = list(Name);
    return {Patterns.begin(), Patterns.end()};
  }
  /// Those that bear on a run, as text.
  std::string summary() const {
    llvm::json::Object Relevant = Values;
    for (const StringRef Name : {"LABELS", "DEF_SOURCE_LINE", "COST"})
      Relevant.erase(Name);
    return format("{0}", llvm::json::Value(std::move(Relevant)));
  }

private:
  llvm::json::Object Values;
};

} // namespace

/// Applies one `NAME=op:value`. False if it is not valid.
static bool modifyEnvironment(Environment &Env, const Environment &Original,
                              StringRef Change) {
  const std::string Name = Change.split('=').first.str();
  auto [Op, Value] = Change.split('=').second.split(':');
  if (Op == "set") {
    Env[Name] = Value;
    return true;
  }
  if (Op == "unset" || Op == "reset") {
    Env.erase(Name);
    if (Op == "reset" && Original.contains(Name))
      Env[Name] = Original.at(Name);
    return true;
  }
  static constexpr std::pair<StringRef, StringRef> Separators[] = {
      {"string_", ""}, {"path_list_", ":"}, {"cmake_list_", ";"}};
  for (const auto &[Kind, Separator] : Separators) {
    if (!Op.consume_front(Kind))
      continue;
    std::string &Old = Env[Name];
    const StringRef Joint = Old.empty() ? "" : Separator;
    Old = (Op == "append" ? Old + Joint + Value : Value + Joint + Old).str();
    return Op == "append" || Op == "prepend";
  }
  return false;
}

static Entry ctestEntry(const Survey &In, const Environment &Env,
                        const llvm::json::Object &Listed,
                        const CTestProperties &Has) {
  Entry Made{
      .Name = Listed.getString("name").value_or("").str(),
      .Cmd = {.Directory =
                  joinPath(In.Proj.BuildDir, Has.text("WORKING_DIRECTORY")),
              .Env = Env},
      .Judged = {.PassIf = Has.regexes("PASS_REGULAR_EXPRESSION"),
                 .FailIf = Has.regexes("FAIL_REGULAR_EXPRESSION"),
                 .SkipIf = Has.regexes("SKIP_REGULAR_EXPRESSION"),
                 .SkipCode = Has.number("SKIP_RETURN_CODE"),
                 .WillFail = Has.flag("WILL_FAIL")},
      .Timeout = Seconds(std::max(0.0, Has.number("TIMEOUT").value_or(0))),
      .RequiredFiles = Has.list("REQUIRED_FILES"),
      .Disabled = Has.flag("DISABLED"),
      .Listed = !Listed.get("backtrace"),
      .Locks = Has.list("RESOURCE_LOCK"),
      .Serial = Has.flag("RUN_SERIAL"),
      .Properties = Has.summary()};
  llvm::json::Path::Root Ignored;
  if (const llvm::json::Value *Args = Listed.get("command"))
    fromJSON(*Args, Made.Cmd.Args, Ignored);
  if (Made.Cmd.Args.empty())
    Made.Unrunnable = "CTest cannot find its program";

  for (const StringRef Setting : Has.list("ENVIRONMENT"))
    Made.Cmd.Env[Setting.split('=').first.str()] = Setting.split('=').second;
  const Environment Original = Made.Cmd.Env;
  for (const StringRef Change : Has.list("ENVIRONMENT_MODIFICATION"))
    if (!modifyEnvironment(Made.Cmd.Env, Original, Change))
      Made.Unrunnable =
          format("'{0}' is no valid ENVIRONMENT_MODIFICATION", Change);
  return Made;
}

/// Each test starts from a clean workspace, so all that it depends on runs
/// first. CTest has already folded the order of fixtures into DEPENDS.
static void linkDependencies(Entries &All, ArrayRef<CTestProperties> Has) {
  llvm::StringMap<std::vector<size_t>> ByName, SetUps;
  for (size_t I = 0; I < All.size(); ++I) {
    if (All[I].Disabled)
      continue;
    ByName[All[I].Name].push_back(I);
    for (const StringRef Fixture : Has[I].list("FIXTURES_SETUP"))
      SetUps[Fixture].push_back(I);
  }
  for (size_t Index = 0; Index < All.size(); ++Index) {
    Entry &One = All[Index];
    for (const StringRef Fixture : Has[Index].list("FIXTURES_REQUIRED"))
      llvm::append_range(One.Needs, SetUps[Fixture]);
    std::set<size_t> Seen{Index};
    const std::function<void(size_t)> Visit = [&](size_t Later) {
      for (const StringRef Name : Has[Later].list("DEPENDS"))
        for (const size_t Earlier : ByName[Name])
          if (Seen.insert(Earlier).second) {
            Visit(Earlier);
            One.After.push_back(Earlier);
          }
    };
    Visit(Index);
  }
}

/// Lines of `name runs seconds`, then `---` and the tests that failed.
static void readCosts(StringRef Folder, Entries &All) {
  const std::string Text =
      llvm::expectedToStdOptional(
          readFile(joinPath(Folder, "Testing/Temporary/CTestCostData.txt")))
          .value_or("");
  llvm::StringMap<double> Costs;
  for (const StringRef Line :
       llvm::split(StringRef(Text).split("---\n").first, '\n')) {
    const auto [Rest, Cost] = Line.rsplit(' ');
    llvm::to_float(Cost, Costs[Rest.rsplit(' ').first]);
  }
  for (Entry &One : All)
    One.Recorded = Seconds(Costs.lookup(One.Name));
}

/// Each test's part of the log ends with its time, its result and its name.
static void readLastFailures(StringRef Folder, Entries &All) {
  const std::string Text =
      llvm::expectedToStdOptional(
          readFile(joinPath(Folder, "Testing/Temporary/LastTest.log"),
                   LargestLog))
          .value_or("");
  llvm::StringMap<double> Times;
  for (const StringRef Part :
       llvm::split(Text, "<end of output>\nTest time =")) {
    const auto [Time, Rest] = Part.ltrim().split(" sec\n");
    const auto [Result, Name] = Rest.split("\n\"");
    if (Result.contains("Test Fail"))
      llvm::to_float(Time, Times[Name.split("\" end time").first]);
  }
  for (Entry &One : All)
    One.FailedAfter = Seconds(Times.lookup(One.Name));
}

/// The topmost folders with tests. Some projects enable testing only in a
/// subfolder.
static void findTestFolders(const std::string &Folder, unsigned Depth,
                            Arguments &Found) {
  if (llvm::sys::fs::exists(Folder + "/CTestTestfile.cmake")) {
    Found.push_back(Folder);
    return;
  }
  std::error_code Failed;
  for (llvm::sys::fs::directory_iterator It(Folder, Failed), End;
       Depth > 0 && !Failed && It != End; It.increment(Failed))
    if (llvm::sys::path::filename(It->path()) != "_deps" &&
        llvm::sys::fs::exists(It->path() + "/cmake_install.cmake") &&
        !llvm::sys::fs::exists(It->path() + "/CMakeCache.txt"))
      findTestFolders(It->path(), Depth - 1, Found);
}

static Expected<llvm::json::Value> askCTest(const Survey &In, Command List) {
  List.Args.emplace_back("--show-only=json-v1");
  const ProcessResult Ran = TRY(In.Box.run(List, In.Until));
  if (Ran.End == Ending::Cancelled)
    return fail("time ran out while listing the tests; raise --time-limit");
  // Discovery scripts may print ahead of the list.
  const StringRef Out = Ran.Out;
  auto Json = llvm::expectedToStdOptional(llvm::json::parse(
      Out.substr(Out.starts_with("{") ? 0 : Out.find("\n{"))));
  if (!Ran.succeeded() || !Json || !Json->getAsObject())
    return fail("CTest cannot list the tests in '{0}'; make 'ctest -N' work "
                "there:\n{1}",
                List.Directory, StringRef(Ran.Err).trim());
  return std::move(*Json);
}

Expected<Entries> ctestEntries(const Survey &In) {
  constexpr unsigned DeepestTestFolder = 4;
  Arguments Folders;
  if (!In.Proj.BuildDir.empty())
    findTestFolders(In.Proj.BuildDir, DeepestTestFolder, Folders);
  llvm::sort(Folders);

  Entries All;
  std::vector<CTestProperties> Has;
  for (const std::string &Folder : Folders) {
    const Command CTest = TRY(ctestCommand(In, Folder));
    const llvm::json::Value List = TRY(askCTest(In, CTest));
    const llvm::json::Array *Tests = List.getAsObject()->getArray("tests");
    if (!Tests)
      continue;
    const auto Native = ctestRunner(CTest, Tests->size());
    for (const auto &[Place, Each] : llvm::enumerate(*Tests))
      if (const llvm::json::Object *Listed = Each.getAsObject()) {
        Entry &Test = All.emplace_back(
            ctestEntry(In, CTest.Env, *Listed, Has.emplace_back(*Listed)));
        Test.Native = Native;
        Test.Handle = ctestHandle(Place + 1, Test.Name);
      }
  }
  linkDependencies(All, Has);
  if (Folders.size() == 1) {
    readCosts(Folders.front(), All);
    readLastFailures(Folders.front(), All);
  }
  return All;
}

} // namespace repair::suite
