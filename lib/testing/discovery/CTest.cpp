// The tests that CTest knows, with their properties.

#include "testing/discovery/Discovery.h"

#include "support/Files.h"
#include "testing/discovery/LastRun.h"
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
      for (const llvm::json::Value &Item : *All)
        if (const llvm::json::Object *Property = Item.getAsObject())
          if (const llvm::json::Value *Value = Property->get("value"))
            Values[Property->getString("name").value_or("").str()] = *Value;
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

static TestEntry ctestEntry(const DiscoveryContext &Ctx, const Environment &Env,
                            const llvm::json::Object &Listed,
                            const CTestProperties &Properties) {
  TestEntry Entry{
      .Name = Listed.getString("name").value_or("").str(),
      .Cmd = {.Directory = joinPath(Ctx.Proj.BuildDir,
                                    Properties.text("WORKING_DIRECTORY")),
              .Env = Env},
      .Criteria = {.PassIf = Properties.regexes("PASS_REGULAR_EXPRESSION"),
                   .FailIf = Properties.regexes("FAIL_REGULAR_EXPRESSION"),
                   .SkipIf = Properties.regexes("SKIP_REGULAR_EXPRESSION"),
                   .SkipCode = Properties.number("SKIP_RETURN_CODE"),
                   .WillFail = Properties.flag("WILL_FAIL")},
      .Timeout =
          Seconds(std::max(0.0, Properties.number("TIMEOUT").value_or(0))),
      .RequiredFiles = Properties.list("REQUIRED_FILES"),
      .Disabled = Properties.flag("DISABLED"),
      .Listed = !Listed.get("backtrace"),
      .Locks = Properties.list("RESOURCE_LOCK"),
      .Serial = Properties.flag("RUN_SERIAL"),
      .Properties = Properties.summary()};
  llvm::json::Path::Root Ignored;
  if (const llvm::json::Value *Args = Listed.get("command"))
    fromJSON(*Args, Entry.Cmd.Args, Ignored);
  if (Entry.Cmd.Args.empty())
    Entry.Unrunnable = "CTest cannot find its program";

  for (const StringRef Setting : Properties.list("ENVIRONMENT"))
    Entry.Cmd.Env[Setting.split('=').first.str()] = Setting.split('=').second;
  const Environment Original = Entry.Cmd.Env;
  for (const StringRef Change : Properties.list("ENVIRONMENT_MODIFICATION"))
    if (!modifyEnvironment(Entry.Cmd.Env, Original, Change))
      Entry.Unrunnable =
          format("'{0}' is no valid ENVIRONMENT_MODIFICATION", Change);
  return Entry;
}

/// It is `cmake --build` for one of the programs that every build of ours
/// makes.
static bool buildsAProgram(const TestEntry &Entry, const Project &Proj) {
  using llvm::sys::path::filename;
  const Arguments &Args = Entry.Cmd.Args;
  const auto After = [&](StringRef Flag) {
    const auto Found = llvm::find(Args, Flag);
    return Args.end() - Found > 1 ? StringRef(Found[1]) : "";
  };
  return !After("--build").empty() && filename(Args.front()) == "cmake" &&
         canonicalPath(Entry.Cmd.Directory, After("--build")) ==
             Proj.BuildDir &&
         !Entry.Criteria.WillFail && Entry.Criteria.PassIf.empty() &&
         Entry.Criteria.FailIf.empty() &&
         llvm::any_of(Proj.Programs, [&](const Program &Linked) {
           return filename(Linked.Path) == After("--target");
         });
}

/// A test that builds another's program would do so again for each candidate,
/// and undo the build that we made for it.
static void disableBuildSteps(TestEntries &Entries,
                              ArrayRef<CTestProperties> Properties,
                              const Project &Proj) {
  std::set<std::string> Awaited;
  for (const CTestProperties &Each : Properties)
    for (const std::string &Name : Each.list("DEPENDS"))
      Awaited.insert(Name);
  for (TestEntry &Entry : Entries)
    Entry.Disabled |=
        Awaited.contains(Entry.Name) && buildsAProgram(Entry, Proj);
}

/// Each test starts from a clean workspace, so all that it depends on runs
/// first. CTest has already folded the order of fixtures into DEPENDS.
static void linkDependencies(TestEntries &Entries,
                             ArrayRef<CTestProperties> Properties) {
  llvm::StringMap<std::vector<size_t>> ByName, SetUps;
  for (size_t I = 0; I < Entries.size(); ++I) {
    if (Entries[I].Disabled)
      continue;
    ByName[Entries[I].Name].push_back(I);
    for (const StringRef Fixture : Properties[I].list("FIXTURES_SETUP"))
      SetUps[Fixture].push_back(I);
  }
  for (size_t Index = 0; Index < Entries.size(); ++Index) {
    TestEntry &Entry = Entries[Index];
    for (const StringRef Fixture : Properties[Index].list("FIXTURES_REQUIRED"))
      llvm::append_range(Entry.Needs, SetUps[Fixture]);
    std::set<size_t> Seen{Index};
    const std::function<void(size_t)> Visit = [&](size_t Later) {
      for (const StringRef Name : Properties[Later].list("DEPENDS"))
        for (const size_t Earlier : ByName[Name])
          if (Seen.insert(Earlier).second) {
            Visit(Earlier);
            Entry.After.push_back(Earlier);
          }
    };
    Visit(Index);
  }
}

/// The topmost folders with tests. Some projects enable testing only in a
/// subfolder.
static void findTestFolders(const std::string &Folder, unsigned Depth,
                            Arguments &Found) {
  if (llvm::sys::fs::exists(Folder + "/CTestTestfile.cmake")) {
    Found.push_back(Folder);
    return;
  }
  for (const std::string &Below :
       expectedToOptional(listFolder(Folder)).value_or(Arguments()))
    if (Depth > 0 && llvm::sys::path::filename(Below) != "_deps" &&
        llvm::sys::fs::exists(Below + "/cmake_install.cmake") &&
        !llvm::sys::fs::exists(Below + "/CMakeCache.txt"))
      findTestFolders(Below, Depth - 1, Found);
}

static Expected<llvm::json::Value> askCTest(const DiscoveryContext &Ctx,
                                            Command List) {
  List.Args.emplace_back("--show-only=json-v1");
  const ProcessResult Proc = TRY(Ctx.Box.run(List, Ctx.Until));
  if (Proc.End == Ending::Cancelled)
    return fail("time ran out while listing the tests; raise --time-limit");
  // Discovery scripts may print ahead of the list.
  const StringRef Out = Proc.Out;
  auto Json = llvm::expectedToOptional(llvm::json::parse(
      Out.substr(Out.starts_with("{") ? 0 : Out.find("\n{"))));
  if (!Proc.succeeded() || !Json || !Json->getAsObject())
    return fail("CTest cannot list the tests in '{0}'; make 'ctest -N' work "
                "there:\n{1}",
                List.Directory, StringRef(Proc.Err).trim());
  return std::move(*Json);
}

Expected<TestEntries> ctestEntries(const DiscoveryContext &Ctx) {
  constexpr unsigned DeepestTestFolder = 4;
  Arguments Folders;
  if (!Ctx.Proj.BuildDir.empty())
    findTestFolders(Ctx.Proj.BuildDir, DeepestTestFolder, Folders);

  TestEntries Entries;
  std::vector<CTestProperties> Properties;
  for (const std::string &Folder : Folders) {
    const Command CTest = TRY(ctestCommand(Ctx, Folder));
    const llvm::json::Value List = TRY(askCTest(Ctx, CTest));
    const llvm::json::Array *Tests = List.getAsObject()->getArray("tests");
    if (!Tests)
      continue;
    const size_t First = Entries.size();
    const auto Native = ctestRunner(CTest, Tests->size());
    for (const auto &[Place, Item] : llvm::enumerate(*Tests))
      if (const llvm::json::Object *Listed = Item.getAsObject()) {
        TestEntry &Test = Entries.emplace_back(ctestEntry(
            Ctx, CTest.Env, *Listed, Properties.emplace_back(*Listed)));
        Test.Native = Native;
        Test.Handle = ctestHandle(Place + 1, Test.Name);
      }
    readCTestLogs(Folder, llvm::MutableArrayRef(Entries).drop_front(First));
  }
  disableBuildSteps(Entries, Properties, Ctx.Proj);
  linkDependencies(Entries, Properties);
  return Entries;
}

} // namespace repair::suite
