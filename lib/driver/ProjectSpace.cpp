#include "driver/ProjectSpace.h"

#include "change/Suspects.h"
#include "driver/Resume.h"
#include "lint/Checks.h"
#include "lint/StockChecks.h"
#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "testing/run/SteadyOutput.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"

namespace repair {

/// What the first few failing tests expect, print and say in their source.
static std::string failureTextOf(const RepairSession &Session) {
  constexpr size_t Tests = 4, OutputBytes = 4096, SourceLines = 30;
  std::string Text;
  for (TestId Id : ArrayRef(Session.Before.Failing).take_front(Tests)) {
    const StringRef End = StringRef(Session.Before.Results[Id].Output)
                              .take_back(16 * OutputBytes);
    Text += StringRef(steadyOutput(End)).take_back(OutputBytes);
    Text += '\n';
    const Location &Where = Session.Tests->tests()[Id].Where;
    if (Where.File.empty())
      continue;
    if (auto File =
            llvm::expectedToOptional(Session.Sources->get(Where.File))) {
      const Lines &Index = (*File)->Index;
      const StringRef Body =
          StringRef((*File)->Text)
              .slice(Index.startOf(Where.Line),
                     Index.startOf(Where.Line + SourceLines));
      Text += Body.take_front(Body.find("\n}"));
      Text += '\n';
    }
  }
  return Text;
}

static std::string codeAround(ArrayRef<Location> Checks,
                              const SourceFiles &Sources) {
  constexpr unsigned Margin = 3;
  std::string Text;
  for (const Location &Where : Checks)
    if (auto File = llvm::expectedToOptional(Sources.get(Where.File)))
      Text += StringRef((*File)->Text)
                  .slice((*File)->Index.startOf(
                             std::max(Where.Line, Margin + 1) - Margin),
                         (*File)->Index.startOf(Where.Line + Margin));
  return Text;
}

static std::vector<std::string> editableFilesOf(const RepairSession &Session) {
  std::set<std::string> Files;
  for (const Unit &Compiled : Session.Space->project().Units)
    Files.insert(Compiled.Reads.begin(), Compiled.Reads.end());
  std::erase_if(Files,
                [&](StringRef File) { return !Session.Roles->editable(File); });
  return {Files.begin(), Files.end()};
}

static std::vector<Location> crashesOf(const RepairSession &Session,
                                       const Evidence &Seen) {
  std::vector<Location> Lines;
  for (TestId Id : Session.Before.Failing) {
    std::vector<Location> Stack = Seen.stackOf(Id);
    llvm::erase_if(Stack, [&](const Location &Frame) {
      return !Session.Roles->editable(Frame.File);
    });
    if (!Stack.empty() &&
        Session.failureOf(Id, Session.Before.Results[Id]).Kind ==
            FailureKind::Crash)
      Lines.push_back(Stack.front());
  }
  return Lines;
}

Expected<Location> ProjectSpace::resolve(const Location &Typed) const {
  const std::string &Root = Session.Sources->root();
  std::string Path = canonicalPath(Session.Opts.Directory, Typed.File);
  if (!llvm::sys::fs::exists(Path))
    Path = canonicalPath(Root, Typed.File);
  const std::optional<std::string> File = relativePath(Root, Path);
  if (!File || !llvm::sys::fs::exists(Path))
    return fail("--at: '{0}' is not a file of the project in '{1}'", Typed.File,
                Root);
  if (Session.Space->project().unitsReading(*File).empty())
    return fail("--at: no entry of the compilation database reads '{0}'",
                *File);
  if (!Session.Roles->editable(*File))
    return fail("--at: '{0}' is not code under test that may be edited; if it "
                "is, list it under 'Sources' in .clang-repair",
                *File);
  const unsigned Count = TRY(Session.Sources->get(*File))->Index.count();
  if (Typed.Line > Count)
    return fail("--at: '{0}' has {1} lines, so no line {2}", *File, Count,
                Typed.Line);
  return Location{*File, Typed.Line};
}

Expected<std::unique_ptr<ProjectSpace>> ProjectSpace::create(
    RepairSession &Session, std::vector<std::string> Patterns,
    const CandidateSourceFactories &Factories, const Deadline &Until,
    llvm::function_ref<void(const ProjectSpace &)> OnSuspects) {
  auto Space = std::make_unique<ProjectSpace>(Session);
  Space->Earlier = memoFor(Session);
  CandidateRequest &Request = Space->Request;
  Request.EditableFiles = editableFilesOf(Session);
  Request.Patterns = std::move(Patterns);
  Request.FailureText = failureTextOf(Session);
  Request.IsDonorFile = [&Session](StringRef File) {
    return Session.Roles->roleOf(File) <= FileRole::Excluded;
  };
  Request.Parse = std::bind_front(&ProjectSpace::parse, Space.get());
  Request.StockFixIts =
      std::bind_front(&ProjectSpace::stockFixItsIn, Space.get());
  for (const Location &Typed : Session.Opts.At)
    Space->Named.push_back({TRY(Space->resolve(Typed)), 1, {"named by --at"}});
  if (Session.Opts.At.empty() && !Session.Before.Failing.empty())
    Space->Seen =
        Session.Traced
            ? Session.Traced
            : TRY(Evidence::collect(Space->input(), Until, Session.Status));
  if (!Session.isWhole() && !Until.expired())
    Session.Traced = Space->Seen;
  if (Space->Seen) {
    Request.FailureText.insert(
        0, codeAround(Space->Seen->failedChecks(), *Session.Sources));
    Request.Crashes = crashesOf(Session, *Space->Seen);
  }
  OnSuspects(*Space);
  Space->runChecks(Until);
  if (!Request.Findings.empty())
    OnSuspects(*Space);
  Space->Proposers.emplace(
      Factories, Request, std::bind_front(&ProjectSpace::mayEdit, Space.get()));
  return Space;
}

LocalizeInput ProjectSpace::input() const {
  return {*Session.Space,   *Session.Tests,  Session.Before, *Session.Roles,
          *Session.Sources, *Session.Syntax, Session.Opts};
}

/// Only on the files of the best suspects, which the search parses anyway.
void ProjectSpace::runChecks(const Deadline &Until) {
  constexpr size_t BestLines = 16;
  std::set<Location> Path;
  std::vector<std::string> Files;
  for (const Suspect &Suspected : suspects(Session.Before.Failing)) {
    if (Path.size() < BestLines &&
        !llvm::is_contained(Files, Suspected.Where.File))
      Files.push_back(Suspected.Where.File);
    Path.insert({Suspected.Where.File, Suspected.Where.Line});
  }
  Session.Status.phase("parsing", 0);
  std::vector<std::vector<Fix>> Found(Files.size());
  cantFail(
      parallelFor(Files.size(), Session.Opts.Jobs, [&](size_t Next, unsigned) {
        if (const auto Parsed = parse(0, Files[Next], Until))
          Found[Next] = findingsIn(Parsed, Session.Opts.Lint.Checks, Until);
        return Error::success();
      }));
  for (const std::vector<Fix> &InFile : Found)
    llvm::copy_if(
        InFile, std::back_inserter(Request.Findings), [&](const Fix &Finding) {
          return Path.contains({Finding.Where.File, Finding.Where.Line});
        });
}

/// None where clang-tidy is not installed, or cannot read the unit.
std::vector<Fix> ProjectSpace::stockFixItsIn(StringRef File,
                                             const Deadline &Until) const {
  const Project &Proj = Session.Space->project();
  const std::vector<size_t> Units = Proj.unitsReading(File);
  if (Units.empty() || Until.expired())
    return {};
  Session.Status.phase("running clang-tidy", 0);
  auto Found = stockFixIts(Proj.Units[Units.front()], *Session.Sources,
                           Session.Opts, Until);
  if (Found)
    return std::move(*Found);
  Session.Status.detail(toString(Found.takeError()));
  return {};
}

std::vector<Location> ProjectSpace::flaggedLines() const {
  std::vector<Location> Places;
  for (const Fix &Found : Request.Findings)
    Places.push_back(Found.Where);
  return Places;
}

std::vector<Suspect> ProjectSpace::suspects(ArrayRef<TestId> Failing) const {
  std::vector<Suspect> Found =
      Seen ? Seen->suspects(Failing, flaggedLines()) : Named;
  if (Blamed && (!Blamed->isGuilty() || llvm::any_of(Failing, [&](TestId Id) {
        return llvm::is_contained(Blamed->Tests, Id);
      })))
    weighByChange(Found);
  return Found;
}

void ProjectSpace::suspectChange(std::shared_ptr<const change::Blame> Known,
                                 std::vector<LineRange> Culprits) {
  Blamed = std::move(Known);
  CulpritLines = std::move(Culprits);
  Request.Blamed = Blamed.get();
}

void ProjectSpace::weighByChange(std::vector<Suspect> &Suspects) const {
  if (Blamed && Seen)
    change::weighByChange(Suspects, *Blamed, CulpritLines, *Session.Sources,
                          *Session.Roles);
}

std::vector<Suspect> ProjectSpace::suspectsWith(const Patch &Base, TestId Id,
                                                const Deadline &Until) const {
  if (!Seen)
    return Named;
  auto Found = Seen->suspectsWith(input(), Base, Id, flaggedLines(), Until);
  if (!Found)
    Session.Status.detail(toString(Found.takeError()));
  return Found && !Found->empty() ? std::move(*Found) : suspects(Id);
}

std::shared_ptr<const ParsedFile>
ProjectSpace::parse(unsigned Copy, StringRef File, const Deadline &Until) {
  {
    std::scoped_lock Guard(Lock);
    if (Until.expired() || Unparsed.contains(File))
      return nullptr;
  }
  auto Parsed = Session.Syntax->parseCopy(File, Copy, Until);
  std::scoped_lock Guard(Lock);
  if (!Parsed) {
    Unparsed[File.str()] = toString(Parsed.takeError());
    return nullptr;
  }
  for (const auto &[Name, Note] : (*Parsed)->omitted())
    if (Session.Roles->editable(Name))
      Oversized.insert(Note);
  return *Parsed;
}

std::optional<std::vector<TestId>>
ProjectSpace::testsAt(const Location &Line) const {
  return Seen ? Seen->coverage().testsAt(Line.File, Line.Line) : std::nullopt;
}

const NoLint &ProjectSpace::commentsOf(StringRef File,
                                       const SourceFile &Source) const {
  std::scoped_lock Guard(Lock);
  const auto Found = Comments.find(File);
  return Found != Comments.end()
             ? Found->second
             : Comments.try_emplace(File.str(), Source.Text).first->second;
}

bool ProjectSpace::mayEdit(const Candidate &Proposed) const {
  return llvm::all_of(Proposed.Change, [&](const Edit &Part) {
    if (!Session.Roles->editable(Part.File))
      return false;
    // A test that prints nothing would seem to pass.
    for (StringRef Quits : {"xit(0)", "xit(EXIT_SUCCESS)"})
      if (Session.Opts.Cases.empty() && StringRef(Part.Text).contains(Quits))
        return false;
    const auto File = llvm::expectedToOptional(Session.Sources->get(Part.File));
    if (!File)
      return false;
    const NoLint &Forbids = commentsOf(Part.File, **File);
    const Lines &Index = (*File)->Index;
    // Whole lines put in front of a line leave that line as it is.
    if (Part.Length == 0 && Index.columnOf(Part.Offset) == 1 &&
        StringRef(Part.Text).ends_with("\n") &&
        !Forbids.covers(Index.lineOf(Part.Offset) - 1))
      return true;
    const unsigned Last = Index.lineOf(Part.end() - (Part.Length ? 1 : 0));
    for (unsigned Line = Index.lineOf(Part.Offset); Line <= Last; ++Line)
      if (llvm::all_of(Proposed.Patterns, [&](StringRef Pattern) {
            return Forbids.covers(Line, Pattern);
          }))
        return false;
    return true;
  });
}

unsigned ProjectSpace::rebuildCost(const Patch &Change) const {
  const Project &Proj = Session.Space->project();
  unsigned Cost = 0;
  for (ArrayRef<Edit> Edits : editsByFile(Change))
    for (size_t Index : Proj.unitsReading(Edits.front().File))
      Cost += cost::ofCompile(Proj.Units[Index].IsCxx);
  return std::max(Cost, 1U);
}

unsigned ProjectSpace::cleanBuildCost() const {
  unsigned Cost = 0;
  for (const Unit &Compiled : Session.Space->project().Units)
    Cost += cost::ofCompile(Compiled.IsCxx);
  return Cost;
}

unsigned ProjectSpace::runCost(TestId Id) const {
  const uint64_t Work = Seen ? Seen->workOf(Id) : UINT64_MAX;
  return Work == UINT64_MAX ? 0 : Work / cost::ExecutedBlocks;
}

double ProjectSpace::schemaCost(const Location &Line) const {
  // A line with no code of its own is built with its neighbours.
  constexpr unsigned Nearby = 8;
  std::scoped_lock Guard(Lock);
  const auto [Known, IsNew] = SchemaCosts.try_emplace({Line.File, Line.Line});
  if (!IsNew)
    return Known->second;
  const Project &Proj = Session.Space->project();
  std::optional<std::vector<size_t>> Units;
  for (unsigned Step = 0; Seen && !Units && Step <= 2 * Nearby; ++Step)
    Units = Seen->coverage().unitsFor(
        Line.File, Step % 2 ? Line.Line - (Step + 1) / 2 : Line.Line + Step / 2,
        Session.Before.Failing);
  for (size_t Index : Units ? *Units : Proj.unitsReading(Line.File))
    if (const auto Object = stampOf(
            Session.Space->baseline()->locate(Proj.Units[Index].Object)))
      Known->second += Object->Size / cost::ObjectBytes;
  return Known->second;
}

TestGoal ProjectSpace::goal() const {
  TestGoal Goal = Session.wholeSuite();
  // Only the order of magnitude, as addresses and clocks sway a test a little.
  if (Seen)
    std::ranges::stable_sort(Goal.Failing, {}, [&](TestId Id) {
      return llvm::Log2_64(Seen->workOf(Id) | 1) / 2;
    });
  return Goal;
}

std::vector<std::string> ProjectSpace::skipped() const {
  std::scoped_lock Guard(Lock);
  std::vector<std::string> Notes(Oversized.begin(), Oversized.end());
  for (const std::string &Why : llvm::make_second_range(Unparsed))
    Notes.push_back(Why);
  llvm::append_range(Notes, Proposers->skipped());
  return Notes;
}

} // namespace repair
