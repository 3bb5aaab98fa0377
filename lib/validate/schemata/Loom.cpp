#include "validate/schemata/Loom.h"

#include "localize/coverage/Plan.h"
#include "support/Parallel.h"
#include "validate/schemata/Blame.h"
#include "validate/schemata/Decoys.h"

namespace repair::woven {

struct Loom::Job {
  ArrayRef<TestId> ForTests;
  const Deadline &Until;
  /// How many more builds may fail for no cause that we can read. Without a
  /// bound, a fault in every site would be bisected to the end.
  int Mysteries = 8;
  std::vector<WovenBuild> Done;
};

static std::vector<const Placement *> placementsOf(const Entries &Members) {
  std::vector<const Placement *> Placed;
  for (const Entry *Each : Members)
    Placed.push_back(&Each->Placed);
  return Placed;
}

static LinesByFile linesOf(const Entries &Members) {
  LinesByFile Lines;
  for (const Entry *Each : Members)
    for (const Arm &Made : Each->Placed.Arms)
      Lines[Made.Where.File].insert(Made.Where.Line);
  return Lines;
}

const Outline *Loom::outlineFor(const std::string &File,
                                const Deadline &Until) {
  std::unique_lock Guard(Lock);
  auto Found = Outlines.find(File);
  if (Found == Outlines.end()) {
    Guard.unlock();
    std::optional<Outline> Made;
    if (auto Parsed = Syntax.parse(File, Until))
      Made = outlineOf(**Parsed);
    else
      Bed.Status.detail(toString(Parsed.takeError()));
    if (!Made && Until.expired())
      return nullptr;
    Guard.lock();
    Found = Outlines.try_emplace(File, std::move(Made)).first;
  }
  return Found->second ? &*Found->second : nullptr;
}

Expected<bool> Loom::place(Entry &Each) {
  if (Each.isProbe()) {
    Each.Out.Result = Verdict::NeedsBuild;
    return false;
  }
  Each.Placed = {};
  bool Switchable = true;
  for (ArrayRef<Edit> Edits : editsByFile(*Each.Change)) {
    const Outline *Places = outlineFor(Edits.front().File, {});
    const SourceFile *File = TRY(Bed.Sources.get(Edits.front().File));
    std::shared_lock Guard(BannedLock);
    Switchable = Switchable && Places &&
                 placeEdits(Edits, *File, *Places, Banned, Each.Placed);
  }
  if (!Switchable || Each.Placed.Arms.empty())
    Each.Out.Result = Verdict::NeedsBuild;
  return Each.Out.Result == Verdict::Untried;
}

static void dropSettled(Entries &Members) {
  llvm::erase_if(Members, [](const Entry *Each) {
    return Each->Out.Result != Verdict::Untried;
  });
}

Expected<Entries> Loom::place(Entries All, const Deadline &Until) {
  std::set<std::string> Names;
  for (const Entry *Each : All)
    for (const Edit &Part : *Each->Change)
      Names.insert(Part.File);
  const std::vector<std::string> Files(Names.begin(), Names.end());
  TRY(parallelFor(Files.size(), Bed.Jobs, [&](size_t Index, unsigned) {
    outlineFor(Files[Index], Until);
    return Error::success();
  }));
  if (Until.expired())
    return Entries();
  TRY(parallelFor(All.size(), Bed.Jobs, [&](size_t Index, unsigned) {
    return Until.expired() ? Error::success() : place(*All[Index]).takeError();
  }));
  if (Until.expired())
    return Entries();
  dropSettled(All);
  return All;
}

size_t Loom::unitsNeeded(const Entries &Members,
                         ArrayRef<TestId> ForTests) const {
  const Project &Proj = Bed.Space.project();
  const LinesByFile Woven = linesOf(Members);
  bool ServesAllTests = false;
  const auto Chosen = requestFor(Woven, ForTests, ServesAllTests).Units;
  std::set<size_t> Run, Needed;
  for (TestId Id : ForTests)
    for (size_t Index : unitsRunBy(Bed.Tests.tests()[Id], Proj))
      Run.insert(Index);
  for (const std::string &File : llvm::make_first_range(Woven))
    for (size_t Index : Chosen ? *Chosen : Proj.unitsReading(File))
      if (Run.contains(Index))
        Needed.insert(Index);
  return Needed.size();
}

/// A header's code is in many units, of which the tests may need few.
BuildRequest Loom::requestFor(const LinesByFile &Woven,
                              ArrayRef<TestId> ForTests,
                              bool &ServesAllTests) const {
  constexpr size_t FewPrograms = 4;
  const Project &Proj = Bed.Space.project();
  BuildRequest Request{
      .CompileFlags = {"-w", "-O0", "-g0", "-fno-lto", "-Wno-fatal-errors"},
      .LinkFlags = {"-ldl"},
      .Quick = true,
      .Recurring = true};
  if (LimitsErrors)
    Request.CompileFlags.emplace_back("-ferror-limit=0");

  std::set<size_t> Needed, Reading;
  // The failing tests run a line that has no code of its own from the same
  // units as its neighbours.
  const bool ForFailing =
      !ForTests.empty() &&
      llvm::is_contained(Bed.Before.Failing, ForTests.front());
  for (const auto &[File, Lines] : Woven) {
    const std::vector<size_t> All = Proj.unitsReading(File);
    std::set<size_t> Few;
    bool Unknown = false;
    if (Covered && All.size() > 1)
      for (unsigned Line : Lines) {
        const auto Here = Covered->unitsFor(File, Line, ForTests);
        Unknown |= !Here;
        if (Here)
          Few.insert(Here->begin(), Here->end());
      }
    Reading.insert(All.begin(), All.end());
    if (Few.empty() || (Unknown && !ForFailing))
      Needed.insert(All.begin(), All.end());
    Needed.merge(Few);
  }
  if (!Needed.empty() && Needed != Reading)
    Request.Units.emplace(Needed.begin(), Needed.end());
  if (Request.Units || Proj.Programs.size() > FewPrograms)
    Request.Programs = Bed.programsOf(ForTests);
  ServesAllTests = !Request.Units &&
                   (Request.Programs.empty() ||
                    Request.Programs == Bed.programsOf(Bed.Before.Passing));
  return Request;
}

/// Settles the entries that the compiler refuses, and moves those at a refused
/// site to a wider one. Returns nothing if the messages blame nothing.
Expected<std::optional<Entries>> Loom::dropRefused(const WovenBuild &Tried,
                                                   StringRef Diagnostics) {
  const Blame Found = assignBlame(Diagnostics, Tried.Woven,
                                  placementsOf(Tried.Members), Bed.Sources);
  if (Found.empty())
    return std::nullopt;
  if (!Found.Patches.empty()) {
    const auto &[Index, Complaint] = *Found.Patches.begin();
    Bed.Status.detail(format(
        "the compiler refuses {0}, such as '{1}': {2}", Found.Patches.size(),
        StringRef(Tried.Members[Index]->Placed.Arms.front().Text)
            .take_front(200),
        Complaint));
  }
  for (const auto &[Index, Complaint] : Found.Patches)
    Tried.Members[Index]->Out = {.Result = Verdict::DoesNotBuild,
                                 .Diagnostics = Complaint};
  return TRY(avoid(Found.Sites, Tried.Members));
}

Expected<Entries> Loom::avoid(const std::set<Site> &Sites, Entries Members) {
  for (const Site &Where : Sites) {
    Bed.Status.detail(
        format("no switch can stand at {0}:{1}", Where.File, Where.Line));
    std::scoped_lock Guard(BannedLock);
    Banned.insert(Where);
  }
  dropSettled(Members);
  for (Entry *Each : Members)
    if (llvm::any_of(Each->Placed.Arms, [&](const Arm &Made) {
          return Sites.contains(Made.Where);
        }))
      TRY(place(*Each));
  dropSettled(Members);
  return Members;
}

/// Halves the entries, by site while there are several.
Error Loom::bisect(Entries Members, Job &Task) {
  if (--Task.Mysteries < 0 || Members.size() == 1) {
    for (Entry *Each : Members)
      Each->Out.Result = Verdict::NeedsBuild;
    return Error::success();
  }
  llvm::stable_sort(Members, [](const Entry *A, const Entry *B) {
    return A->site() < B->site();
  });
  auto Middle = Members.begin() + Members.size() / 2;
  if (Members.front()->site() != Members.back()->site()) {
    const auto Same = std::ranges::equal_range(
        Members, (*Middle)->site(), std::less<>(),
        [](const Entry *Each) -> const Site & { return Each->site(); });
    Middle = Same.begin() == Members.begin() ? Same.end() : Same.begin();
  }
  TRY(build({Members.begin(), Middle}, Task));
  return build({Middle, Members.end()}, Task);
}

Error Loom::build(Entries Members, Job &Task) {
  Decoys Undeclared;
  // So that only the files that lose an entry are compiled again.
  Numbering Earlier;
  while (!Members.empty() && !Task.Until.expired()) {
    const Stopwatch Clock;
    WovenBuild Made{Members,
                    TRY(weave(placementsOf(Members), Bed.Sources, Earlier))};
    Earlier = Made.Woven.Numbers;
    BuildRequest Request =
        requestFor(linesOf(Members), Task.ForTests, Made.ServesAllTests);
    Request.Files = Made.Woven.Files;
    Undeclared.addTo(Request.Files);
    const BuildResult Result = TRY(Bed.Space.build(Request, Task.Until));
    Bed.Status.timed(format("{0} {1} candidates at {2} sites",
                            Result.Built ? "built" : "pruned", Members.size(),
                            Made.Woven.sitesInUse().size()),
                     Clock.elapsed());
    if (Result.Built) {
      Made.Built = Result.Built;
      Made.Programs = std::move(Request.Programs);
      Made.Woven.Files.clear();
      Task.Done.push_back(std::move(Made));
      break;
    }
    if (Task.Until.expired())
      break;
    if (StringRef(Result.Diagnostics).contains("-ferror-limit="))
      LimitsErrors = true;
    if (!Undeclared.learn(Result.Diagnostics))
      continue;
    std::optional<Entries> Rest = TRY(dropRefused(Made, Result.Diagnostics));
    if (!Rest && Undeclared.withdraw())
      continue;
    if (!Rest) {
      Bed.Status.detail(StringRef(Result.Diagnostics).take_front(2000));
      return bisect(std::move(Members), Task);
    }
    Members = std::move(*Rest);
  }
  return Error::success();
}

Expected<std::vector<WovenBuild>>
Loom::build(Entries Members, ArrayRef<TestId> ForTests, const Deadline &Until) {
  Job Task{ForTests, Until};
  TRY(build(std::move(Members), Task));
  return std::move(Task.Done);
}

} // namespace repair::woven
