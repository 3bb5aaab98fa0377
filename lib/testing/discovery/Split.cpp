// Asking test programs for their cases.

#include "testing/discovery/Registry.h"

#include "support/Files.h"
#include "testing/discovery/Executables.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace repair::suite {
namespace {

class Splitter {
public:
  Splitter(const Survey &In, Entries &All) : In(In), All(All) {}

  Error split(size_t Index) {
    Entry &One = All[Index];
    One.makeWhole(Index, !One.Disabled);
    const Executable &Facts = In.Built.inspect(In.Built.startedBy(One.Cmd));
    One.UsesUnity = Facts.UsesUnity;
    if (!Facts.Dialect || !canSplit(One, *Facts.Dialect))
      return Error::success();
    const auto Given =
        Facts.Dialect->parse(ArrayRef(One.Cmd.Args).drop_front());
    if (!Given)
      return Error::success();
    if (!Given->OnlyCase.empty() && !One.Properties.empty() &&
        TRY(join(Index, Facts, *Given)))
      return Error::success();
    if (TRY(list(One, *Facts.Dialect, *Given)))
      for (Case &Each : One.Cases) {
        Each.Origin = Index;
        Each.Counts = true;
      }
    return Error::success();
  }

private:
  static bool canSplit(const Entry &One, const Framework &Dialect) {
    const Rules &Judged = One.Judged;
    return !One.Disabled && One.Unrunnable.empty() && !Judged.WillFail &&
           !Judged.Tap && !Judged.Stdout && Judged.PassIf.empty() &&
           (Judged.FailIf.empty() || Dialect.keepsOutput());
  }

  /// Moves an entry that runs one case to the first of its program's that does.
  /// False if the program does not list that case.
  Expected<bool> join(size_t Index, const Executable &Facts,
                      const TestArguments &Given) {
    Entry &One = All[Index];
    const std::string Key =
        llvm::join_items('\0', One.Cmd.Args.front(),
                         llvm::join(Given.Kept, "\n"), One.Properties);
    const auto [Place, IsNew] = Listed.try_emplace(Key);
    Listing &Shared = Place->second;
    if (IsNew) {
      Shared.Blank = One;
      TRY(list(Shared.Blank, *Facts.Dialect, {.Kept = Given.Kept}));
    }
    const auto Found = Shared.Blank.CaseById.find(Given.OnlyCase);
    // The list that CTest has is as old as the user's program.
    const bool IsStale = One.Listed && Facts.Rebuilt;
    if (Found == Shared.Blank.CaseById.end()) {
      if (IsStale && Shared.Blank.Dialect) {
        One.Cases.clear();
        One.Selected = false;
      }
      return One.Cases.empty();
    }
    One.Cases.clear();
    if (!Shared.Host) {
      Shared.Host = Index;
      adopt(One, Shared.Blank, Index, IsStale);
    }
    Case &Joined = All[*Shared.Host].Cases[Found->second];
    Joined.Origin = Index;
    Joined.Counts = true;
    Joined.Unlisted = false;
    if (Index != *Shared.Host) {
      Entry &Host = All[*Shared.Host];
      Host.Recorded += std::exchange(One.Recorded, {});
      Host.FailedAfter = std::max(Host.FailedAfter, One.FailedAfter);
    }
    return true;
  }

  static void adopt(Entry &Host, const Entry &Blank, size_t Index,
                    bool TakeAll) {
    Host.Dialect = Blank.Dialect;
    Host.Given = Blank.Given;
    Host.Cases = Blank.Cases;
    Host.CaseById = Blank.CaseById;
    Host.Alone = true;
    if (TakeAll)
      for (Case &Each : Host.Cases) {
        Each.Origin = Index;
        Each.Counts = Each.Unlisted = true;
      }
  }

  /// Gives the entry its program's cases. False if it stays whole.
  Expected<bool> list(Entry &One, const Framework &Dialect,
                      const TestArguments &Given) {
    const std::string SideFile = In.Box.exchangeDir() + "/cases.json";
    Command Ask = In.query({One.Cmd.Args.front()}, One.Cmd.Directory);
    Ask.Env = One.Cmd.Env;
    Ask.Limit.Wall = Seconds(20);
    llvm::append_range(Ask.Args, Given.Kept);
    Dialect.askForList(Ask, Given, SideFile);

    TRY(writeFile(SideFile, ""));
    const auto Ran = llvm::expectedToStdOptional(In.Box.run(Ask, In.Until));
    if (In.Until.expired())
      return fail("time ran out while listing the tests; raise --time-limit");
    const std::string SideText = TRY(readFile(SideFile));
    const auto Cases =
        Ran ? Dialect.readList(*Ran, Given, SideText) : std::nullopt;
    // With no filter and no case, its `main` does the testing.
    if (!Cases || (Cases->empty() && Given.Filter.empty())) {
      In.Status.detail(
          format("'{0}' does not list its cases, so it runs whole", One.Name));
      return false;
    }
    if (Cases->empty())
      In.Status.note(format("test '{0}' selects no case", One.Name));
    One.Dialect = &Dialect;
    One.Given = Given;
    One.Cases.clear();
    for (const ListedCase &Each : *Cases)
      add(One, Each);
    return true;
  }

  void add(Entry &One, const ListedCase &Found) const {
    const auto [Place, IsNew] =
        One.CaseById.try_emplace(Found.Id, One.Cases.size());
    if (IsNew)
      One.Cases.push_back({.Id = Found.Id, .Where = locate(Found)});
    else
      ++One.Cases[Place->second].Copies;
  }

  Location locate(const ListedCase &Found) const {
    const auto [Place, IsNew] = Files.try_emplace(Found.File);
    for (const std::string &Base : {In.Proj.Root, In.Proj.BuildDir})
      if (IsNew && !Base.empty())
        if (const std::string Path = canonicalPath(Base, Found.File);
            llvm::sys::fs::is_regular_file(Path))
          Place->second = relativePath(In.Proj.Root, Path).value_or("");
    return Place->second.empty() ? Location{}
                                 : Location{Place->second, Found.Line};
  }

  struct Listing {
    /// An entry with all the program's cases, of which none counts.
    Entry Blank;
    std::optional<size_t> Host;
  };

  const Survey &In;
  Entries &All;
  std::map<std::string, Listing> Listed;
  /// From a framework's spelling of a file to ours.
  mutable llvm::StringMap<std::string> Files;
};

} // namespace

Error splitIntoCases(const Survey &In, Entries &All) {
  Splitter Each(In, All);
  for (size_t Index = 0; Index < All.size(); ++Index)
    TRY(Each.split(Index));
  return Error::success();
}

} // namespace repair::suite
