#include "validate/schemata/SchemaBuilder.h"

#include "core/Counter.h"
#include "localize/coverage/TracePlan.h"
#include "sandbox/FileTree.h"
#include "support/Parallel.h"
#include "validate/schemata/DiagnosticMapper.h"
#include "validate/schemata/UndeclaredNameStubs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace repair::schemata {

static Counter NumBuilds("schema.builds");
static Counter NumFailedBuilds("schema.failed-builds");
static Counter NumBisections("schema.bisections");
static Counter NumPartialBuilds("schema.builds-of-few-units");
static Counter NumBuildsByClang("schema.builds-by-clang");
static Counter NumFilled("schema.built-again-with-garbage");

static constexpr const char *FillFlag = "-ftrivial-auto-var-init=pattern";

struct SchemaBuilder::Job {
  ArrayRef<TestId> ForTests;
  const Deadline &Until;
  /// How many more builds may fail for no cause that we can read. Without a
  /// bound, a fault in every site would be bisected to the end.
  int BisectionsLeft = 8;
  std::vector<SchemaBuild> Done;
};

static std::vector<const Placement *>
placementsOf(const PendingPatches &Members) {
  std::vector<const Placement *> Placed;
  for (const PendingPatch *Pending : Members)
    Placed.push_back(&Pending->Placed);
  return Placed;
}

using LinesByFile = std::map<std::string, std::set<unsigned>>;

static LinesByFile linesOf(const PendingPatches &Members) {
  LinesByFile Lines;
  for (const PendingPatch *Pending : Members)
    for (const Variant &Alternative : Pending->Placed.Variants)
      Lines[Alternative.Where.File].insert(Alternative.Where.Line);
  return Lines;
}

const SwitchPoints *SchemaBuilder::switchPointsOf(const std::string &File,
                                                  const Deadline &Until) {
  std::unique_lock Guard(Lock);
  auto Found = PointsByFile.find(File);
  if (Found == PointsByFile.end()) {
    Guard.unlock();
    std::optional<SwitchPoints> Points;
    if (auto Parsed = Syntax.parse(File, Until))
      Points = findSwitchPoints(**Parsed);
    else
      Env.Status.detail(toString(Parsed.takeError()));
    if (!Points && Until.expired())
      return nullptr;
    Guard.lock();
    Found = PointsByFile.try_emplace(File, std::move(Points)).first;
  }
  return Found->second ? &*Found->second : nullptr;
}

/// No trace shows which units read a global, so all that have it are built.
bool SchemaBuilder::needsManyUnits(const Placement &Placed) const {
  constexpr size_t FewUnits = 8;
  return llvm::any_of(Placed.Variants, [&](const Variant &Alternative) {
    const SchemaSite &Where = Alternative.Where;
    return Where.isGlobal() &&
           Env.Space.project().unitsReading(Where.File).size() > FewUnits;
  });
}

Expected<bool> SchemaBuilder::place(PendingPatch &Pending) {
  if (Pending.isProbe()) {
    Pending.Validation.Result = Verdict::NeedsBuild;
    return false;
  }
  Pending.Placed = {};
  bool Switchable = true;
  for (ArrayRef<Edit> Edits : editsByFile(*Pending.Change)) {
    const SwitchPoints *Points = switchPointsOf(Edits.front().File, {});
    const SourceFile *File = TRY(Env.Sources.get(Edits.front().File));
    std::shared_lock Guard(BannedLock);
    Switchable = Switchable && Points &&
                 placeEdits(Edits, *File, *Points, Banned, Pending.Placed);
  }
  if (!Switchable || Pending.Placed.Variants.empty() ||
      needsManyUnits(Pending.Placed))
    Pending.Validation.Result = Verdict::NeedsBuild;
  return Pending.Validation.Result == Verdict::Untried;
}

static void dropSettled(PendingPatches &Members) {
  llvm::erase_if(Members, [](const PendingPatch *Pending) {
    return Pending->Validation.Result != Verdict::Untried;
  });
}

Expected<PendingPatches> SchemaBuilder::place(PendingPatches All,
                                              const Deadline &Until) {
  std::set<std::string> Names;
  for (const PendingPatch *Pending : All)
    for (const Edit &Part : *Pending->Change)
      Names.insert(Part.File);
  const std::vector<std::string> Files(Names.begin(), Names.end());
  TRY(parallelFor(Files.size(), Env.Jobs, [&](size_t Index, unsigned) {
    switchPointsOf(Files[Index], Until);
    return Error::success();
  }));
  if (Until.expired())
    return PendingPatches();
  TRY(parallelFor(All.size(), Env.Jobs, [&](size_t Index, unsigned) {
    return Until.expired() ? Error::success() : place(*All[Index]).takeError();
  }));
  if (Until.expired())
    return PendingPatches();
  dropSettled(All);
  return All;
}

size_t SchemaBuilder::unitsNeeded(const PendingPatches &Members,
                                  ArrayRef<TestId> ForTests) const {
  std::set<size_t> Run;
  for (TestId Id : ForTests)
    for (size_t Index : unitsRunBy(Env.Tests.tests()[Id], Env.Space.project()))
      Run.insert(Index);
  return llvm::count_if(scopeOf(Members, ForTests).Units,
                        [&](size_t Index) { return Run.contains(Index); });
}

/// A header's code is in many units, of which the tests may need few.
SchemaScope SchemaBuilder::scopeOf(const PendingPatches &Members,
                                   ArrayRef<TestId> ForTests) const {
  constexpr size_t FewPrograms = 4;
  const Project &Proj = Env.Space.project();
  std::set<size_t> Needed, Reading;
  // The failing tests run a line that has no code of its own from the same
  // units as its neighbours.
  const bool ForFailing =
      !ForTests.empty() &&
      llvm::is_contained(Env.Before.Failing, ForTests.front());
  std::set<StringRef> WithGlobals;
  for (const PendingPatch *Pending : Members)
    for (const Variant &Alternative : Pending->Placed.Variants)
      if (Alternative.Where.isGlobal())
        WithGlobals.insert(Alternative.Where.File);
  for (const auto &[File, Lines] : linesOf(Members)) {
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
    if (Few.empty() || (Unknown && !ForFailing) || WithGlobals.contains(File))
      Needed.insert(All.begin(), All.end());
    Needed.merge(Few);
  }
  SchemaScope Scope{{Needed.begin(), Needed.end()}, Needed == Reading};
  if (!Scope.HasAllUnits || Proj.Programs.size() > FewPrograms)
    Scope.Programs = Env.programsOf(ForTests);
  Scope.ServesAllTests = Scope.HasAllUnits &&
                         (Scope.Programs.empty() ||
                          Scope.Programs == Env.programsOf(Env.Before.Passing));
  return Scope;
}

void SchemaBuilder::buildAnotherWay() {
  TrustsClang = false;
  FillsLocals = !UsedClang.exchange(false);
  NumFilled += FillsLocals;
}

/// GCC instantiates nothing that a template calls after an error, so each of
/// its builds names the variants of one more level of calls. It also takes
/// several times as long over instantiations, and over a C++ function with the
/// temporaries of many variants.
bool SchemaBuilder::prefersClang(const SchemaBuild &Built) {
  const auto CanStandIn = [&](size_t Index) {
    const Unit &Compiled = Env.Space.project().Units[Index];
    return !llvm::sys::path::filename(Compiled.Args[0]).contains("clang") &&
           stampOf(Compiled.ClangArgs[0]).has_value();
  };
  const auto IsInTemplate = [](const PendingPatch *Pending) {
    return Pending->site().InTemplate;
  };
  constexpr size_t Many = 1000;
  const bool IsLargeCxx =
      Built.Members.size() >= Many &&
      switchPointsOf(Built.Members.front()->site().File, {})->Names.IsCxx;
  return TrustsClang &&
         (IsLargeCxx || llvm::any_of(Built.Members, IsInTemplate)) &&
         llvm::all_of(Built.Scope.Units, CanStandIn);
}

BuildRequest SchemaBuilder::requestFor(const SchemaBuild &Built) const {
  const SchemaScope &Scope = Built.Scope;
  BuildRequest Request{
      .Programs = Scope.Programs,
      .UseClang = Built.ByClang,
      .CompileFlags = {"-w", "-O0", "-g0", "-fno-lto", "-Wno-fatal-errors"},
      .LinkFlags = {"-ldl"},
      .Quick = true,
      .Recurring = true};
  if (!Scope.HasAllUnits)
    Request.Units = Scope.Units;
  if (LimitsErrors || Built.ByClang)
    Request.CompileFlags.insert(
        Request.CompileFlags.end(),
        {"-ferror-limit=0", "-ftemplate-backtrace-limit=0"});
  if (FillsLocals && !RefusesFill)
    Request.CompileFlags.emplace_back(FillFlag);
  return Request;
}

/// The outermost calls in the text that the old one lacks.
static std::vector<StringRef> newCallsIn(StringRef Text, StringRef Old) {
  const Snippet Code(Text);
  const ArrayRef<Snippet::Token> Words = Code.tokens();
  std::vector<StringRef> Calls;
  for (size_t First = 0; First + 2 < Words.size(); ++First) {
    const StringRef Name = Words[First].Text;
    if (Words[First + 1].Text != "(" ||
        !(llvm::isAlpha(Name.front()) || Name.front() == '_') ||
        llvm::is_contained({"if", "while", "for", "switch", "return"}, Name))
      continue;
    size_t Last = First + 2;
    while (Last + 1 < Words.size() && Words[Last].Depth > Words[First].Depth)
      ++Last;
    const StringRef Call(Name.data(), Words[Last].Text.end() - Name.data());
    if (!Old.contains(Call))
      Calls.push_back(Call);
    First = Last;
  }
  return Calls;
}

/// Others that write the same call would be refused one build at a time. That
/// is not certain, so they are left to builds of their own.
static void setAsideSameCalls(const PendingPatch &Refused,
                              const PendingPatches &Members,
                              const SourceFiles &Sources) {
  for (const Variant &Alternative : Refused.Placed.Variants) {
    const SchemaSite &Where = Alternative.Where;
    const std::vector<StringRef> Calls =
        newCallsIn(Alternative.Text,
                   Where.Span.in(cantFail(Sources.get(Where.File))->Text));
    const auto Repeats = [&](const Edit &Other) {
      return StringRef(Other.Text).contains(Calls.front());
    };
    for (PendingPatch *Pending : Members)
      if (Calls.size() == 1 && Pending->Validation.Result == Verdict::Untried &&
          !Pending->isProbe() && llvm::any_of(*Pending->Change, Repeats))
        Pending->Validation.Result = Verdict::NeedsBuild;
  }
}

/// A name that the files already have also stands for something that is
/// defined.
void SchemaBuilder::rememberUndefined(const llvm::StringSet<> &Names,
                                      const MutantSchema &Schema) {
  const std::scoped_lock Guard(Lock);
  for (const StringRef Name : Names.keys())
    if (llvm::none_of(llvm::make_first_range(Schema.Files),
                      [&](const std::string &File) {
                        return StringRef(cantFail(Env.Sources.get(File))->Text)
                            .contains(Name);
                      }))
      Undefined.insert(Name);
}

static void refuse(const PendingPatches &Members,
                   const std::map<size_t, std::string> &Errors) {
  for (const auto &[Index, Message] : Errors)
    Members[Index]->Validation = {.Result = Verdict::DoesNotBuild,
                                  .Diagnostics = Message};
}

void SchemaBuilder::dropUsersOfUndefined(PendingPatches &Members) {
  const llvm::StringSet<> Names = [&] {
    const std::scoped_lock Guard(Lock);
    return Undefined;
  }();
  refuse(Members, usersOf(Names, placementsOf(Members), Env.Sources));
  dropSettled(Members);
}

/// Settles the entries that the compiler refuses, and moves those at a refused
/// site to a wider one. Returns nothing if the messages blame nothing.
Expected<std::optional<PendingPatches>>
SchemaBuilder::dropRefused(const SchemaBuild &Built, StringRef Diagnostics) {
  const RejectedVariants Found = mapDiagnostics(
      Diagnostics, Built.Schema, placementsOf(Built.Members), Env.Sources);
  if (Found.empty())
    return std::nullopt;
  rememberUndefined(Found.Undefined, Built.Schema);
  if (!Found.Patches.empty()) {
    const auto &[Index, Message] = *Found.Patches.begin();
    Env.Status.detail(format(
        "the compiler refuses {0}, such as '{1}': {2}", Found.Patches.size(),
        StringRef(Built.Members[Index]->Placed.Variants.front().Text)
            .take_front(200),
        Message));
  }
  refuse(Built.Members, Found.Patches);
  for (const size_t Index : Found.Instantiating)
    setAsideSameCalls(*Built.Members[Index], Built.Members, Env.Sources);
  return TRY(avoid(Found.Sites, Built.Members));
}

Expected<PendingPatches>
SchemaBuilder::avoid(const std::map<SchemaSite, std::string> &Sites,
                     PendingPatches Members) {
  for (const auto &[Where, Message] : Sites) {
    Env.Status.detail(format("no switch can stand at {0}:{1}: {2}", Where.File,
                             Where.Line, Message));
    std::scoped_lock Guard(BannedLock);
    Banned.insert(Where);
  }
  dropSettled(Members);
  for (PendingPatch *Pending : Members)
    if (llvm::any_of(Pending->Placed.Variants, [&](const Variant &Alternative) {
          return Sites.contains(Alternative.Where);
        }))
      TRY(place(*Pending));
  dropSettled(Members);
  return Members;
}

/// Halves the entries, by site while there are several.
Error SchemaBuilder::bisect(PendingPatches Members, Job &Task) {
  if (--Task.BisectionsLeft < 0 || Members.size() == 1) {
    for (PendingPatch *Pending : Members)
      Pending->Validation.Result = Verdict::NeedsBuild;
    return Error::success();
  }
  llvm::stable_sort(Members, [](const PendingPatch *A, const PendingPatch *B) {
    return A->site() < B->site();
  });
  auto Middle = Members.begin() + Members.size() / 2;
  if (Members.front()->site() != Members.back()->site()) {
    const auto Same = std::ranges::equal_range(
        Members, (*Middle)->site(), std::less<>(),
        [](const PendingPatch *Pending) -> const SchemaSite & {
          return Pending->site();
        });
    Middle = Same.begin() == Members.begin() ? Same.end() : Same.begin();
  }
  TRY(build({Members.begin(), Middle}, Task));
  return build({Middle, Members.end()}, Task);
}

Error SchemaBuilder::build(PendingPatches Members, Job &Task) {
  UndeclaredNameStubs Undeclared;
  // So that only the files that lose an entry are compiled again.
  SchemaNumbering Earlier;
  while (!Members.empty() && !Task.Until.expired()) {
    const Stopwatch Clock;
    SchemaBuild Built{
        Members, TRY(writeSchema(placementsOf(Members), Env.Sources, Earlier))};
    Earlier = Built.Schema.Numbers;
    Built.Scope = scopeOf(Members, Task.ForTests);
    Built.ByClang = prefersClang(Built);
    BuildRequest Request = requestFor(Built);
    Request.Files = Built.Schema.Files;
    Undeclared.addTo(Request.Files);
    const BuildResult Result = TRY(Env.Space.build(Request, Task.Until));
    Env.Status.timed(format("{0} {1} candidates at {2} sites",
                            Result.Built ? "built" : "pruned", Members.size(),
                            Built.Schema.sitesInUse().size()),
                     Clock.elapsed());
    ++(Result.Built ? NumBuilds : NumFailedBuilds);
    if (Result.Built) {
      NumPartialBuilds += Request.Units.has_value();
      NumBuildsByClang += Built.ByClang;
      if (Built.ByClang)
        UsedClang = true;
      Built.Built = Result.Built;
      Built.Schema.Files.clear();
      Task.Done.push_back(std::move(Built));
      break;
    }
    if (Task.Until.expired())
      break;
    if (StringRef(Result.Diagnostics).contains("-ferror-limit="))
      LimitsErrors = true;
    if (StringRef(Result.Diagnostics).contains(FillFlag) &&
        llvm::is_contained(Request.CompileFlags, FillFlag)) {
      RefusesFill = true;
      continue;
    }
    if (!Undeclared.learn(Result.Diagnostics))
      continue;
    std::optional<PendingPatches> Rest =
        TRY(dropRefused(Built, Result.Diagnostics));
    if (!Rest && Built.ByClang) {
      Env.Status.detail("Clang cannot stand in for the project's compiler:\n" +
                        Result.Diagnostics.substr(0, 2000));
      TrustsClang = false;
      continue;
    }
    if (!Rest && Undeclared.withdraw())
      continue;
    if (!Rest) {
      Env.Status.detail(StringRef(Result.Diagnostics).take_front(2000));
      ++NumBisections;
      return bisect(std::move(Members), Task);
    }
    Members = std::move(*Rest);
  }
  return Error::success();
}

Expected<std::vector<SchemaBuild>>
SchemaBuilder::build(PendingPatches Members, ArrayRef<TestId> ForTests,
                     const Deadline &Until) {
  Job Task{ForTests, Until};
  dropUsersOfUndefined(Members);
  TRY(build(std::move(Members), Task));
  return std::move(Task.Done);
}

} // namespace repair::schemata
