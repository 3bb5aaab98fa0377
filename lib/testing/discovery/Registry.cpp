#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "testing/discovery/Executables.h"
#include "testing/run/NativeRunner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair::suite {

Environment parseEnvironment(StringRef Text) {
  Environment Env;
  for (const StringRef Setting : llvm::split(Text, '\0'))
    if (const auto [Name, Value] = Setting.split('='); !Name.empty())
      Env.emplace(Name, Value);
  return Env;
}

Expected<InheritedEnvironment> InheritedEnvironment::observe(const Survey &In) {
  InheritedEnvironment Inherited;
  Inherited.Given = In.Env;
  Inherited.Seen = parseEnvironment(
      TRY(In.Box.run(In.query({"/usr/bin/env", "-0"}, "/"), In.Until)).Out);
  return Inherited;
}

Environment InheritedEnvironment::asGiven(Environment Wanted) const {
  for (const auto &[Name, Value] : Seen)
    if (const auto Same = Wanted.find(Name);
        Same != Wanted.end() && Same->second == Value) {
      if (Given.contains(Name))
        Same->second = Given.at(Name);
      else
        Wanted.erase(Same);
    }
  return Wanted;
}

/// Until a program is built, `gtest_discover_tests` and its kin register
/// `TARGET_NOT_BUILT` in place of its cases. This runs the program instead.
static void replacePlaceholders(const Survey &In, Entries &All) {
  for (Entry &One : All) {
    const auto [Target, Tail] = StringRef(One.Name).rsplit("_NOT_BUILT");
    if (!One.Cmd.Args.empty() || Target == One.Name)
      continue;
    const std::string Objects = "/CMakeFiles/" + Target.str() + ".dir/";
    for (const Program &Each : In.Proj.Programs)
      if (!Each.IsLibrary &&
          (llvm::sys::path::filename(Each.Path) == Target ||
           llvm::any_of(Each.Units, [&](size_t Index) {
             return StringRef(In.Proj.Units[Index].Object).contains(Objects);
           })))
        One.Cmd.Args = {Each.Path};
    if (!One.Cmd.Args.empty()) {
      One.Name = Target.str();
      One.Unrunnable.clear();
      One.Native = nullptr;
    }
  }
}

static void addEntries(const Survey &In, Entries &All, Entries More) {
  for (Entry &One : More) {
    In.Built.findPrograms(One);
    if (One.Opaque)
      delegate(One, {});
    All.push_back(std::move(One));
  }
}

/// An entry also runs the programs of those that run ahead of it.
static void inheritPrograms(Entries &All) {
  for (Entry &One : All)
    for (const size_t Earlier : One.After)
      One.alsoRuns(All[Earlier]);
}

/// Empty for an option that was not given.
static Expected<std::optional<llvm::Regex>> testRegex(StringRef Option,
                                                      StringRef Pattern) {
  if (Pattern.empty())
    return std::nullopt;
  llvm::Regex Compiled(Pattern);
  if (std::string Why; !Compiled.isValid(Why))
    return fail("{0}='{1}' is no regular expression: {2}", Option, Pattern,
                Why);
  return std::move(Compiled);
}

static size_t countTests(const Entries &All) {
  size_t Count = 0;
  for (const Entry &One : All)
    Count += One.casesWhere(&Case::Counts).size();
  return Count;
}

/// A case answers to its own name and to its entry's.
static Error selectTests(const Options &Opts, Entries &All) {
  const auto Include = TRY(testRegex("--tests", Opts.Tests));
  const auto Exclude = TRY(testRegex("--exclude-tests", Opts.ExcludeTests));
  const size_t Found = countTests(All);
  const auto Takes = [&](const Entry &Origin, StringRef CaseId) {
    const auto Matches = [&](const llvm::Regex &Pattern) {
      return (!CaseId.empty() && Pattern.match(CaseId)) ||
             Pattern.match(Origin.Name);
    };
    return (!Include || Matches(*Include)) && !(Exclude && Matches(*Exclude));
  };
  // An entry with cases goes by them, wherever they are kept.
  std::map<size_t, bool> AllCount;
  for (Entry &One : All)
    for (Case &Each : One.Cases) {
      Each.Counts = Each.Counts && Takes(All[*Each.Origin], Each.Id);
      if (Each.isRegistered())
        AllCount.try_emplace(*Each.Origin, true).first->second &= Each.Counts;
    }
  for (auto [Index, One] : llvm::enumerate(All))
    One.Selected &= AllCount.contains(Index) ? AllCount[Index] : Takes(One, "");
  if (countTests(All) == 0)
    return fail("--tests and --exclude-tests leave none of the {0} tests; they "
                "are regular expressions on a test's name",
                Found);
  return Error::success();
}

static Error noTests(const Project &Proj) {
  if (Proj.System == BuildSystem::LoneFiles)
    return fail("there are no tests; give them with --cases=DIR or "
                "--test-cmd=CMD");
  return fail("found no tests in '{0}'; configure the project with its tests "
              "enabled, or give them with --test-cmd=CMD or --cases=DIR",
              Proj.BuildDir);
}

Expected<Entries> findEntries(const Survey &In) {
  // Registered tests come first: they refer to each other by index.
  Entries Registered =
      TRY(In.Proj.System == BuildSystem::Meson ? mesonEntries(In)
                                               : ctestEntries(In));
  replacePlaceholders(In, Registered);
  Entries All;
  addEntries(In, All, std::move(Registered));
  inheritPrograms(All);
  addEntries(In, All, commandEntries(In));
  addEntries(In, All, TRY(inputOutputEntries(In)));
  addEntries(In, All, postBuildEntries(In, All));
  if (All.empty())
    addEntries(In, All, TRY(guessedEntries(In)));

  TRY(splitIntoCases(In, All));
  if (countTests(All) == 0)
    return noTests(In.Proj);
  TRY(selectTests(In.Opts, All));
  return All;
}

} // namespace repair::suite
