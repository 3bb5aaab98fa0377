#include "driver/ProjectSpace.h"

#include "driver/Resume.h"
#include "lint/Checks.h"
#include "sandbox/Tree.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "testing/run/SteadyOutput.h"
#include "llvm/Support/FileSystem.h"

namespace repair {

/// What the first few failing tests expect, print and say in their source.
static std::string failureTextOf(const Session &Open) {
  constexpr size_t Tests = 4, OutputBytes = 4096, SourceLines = 30;
  std::string Text;
  for (TestId Id : ArrayRef(Open.Before.Failing).take_front(Tests)) {
    const StringRef End =
        StringRef(Open.Before.Results[Id].Output).take_back(16 * OutputBytes);
    Text += StringRef(steadyOutput(End)).take_back(OutputBytes);
    Text += '\n';
    const Location &Where = Open.Tests->tests()[Id].Where;
    if (Where.File.empty())
      continue;
    if (auto File = llvm::expectedToOptional(Open.Sources->get(Where.File))) {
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

static std::string codeRound(ArrayRef<Location> Checks,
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

Expected<Location> ProjectSpace::resolve(const Location &Typed) const {
  const std::string &Root = Open.Sources->root();
  std::string Path = canonicalPath(Open.Opts.Directory, Typed.File);
  if (!llvm::sys::fs::exists(Path))
    Path = canonicalPath(Root, Typed.File);
  const std::optional<std::string> File = relativePath(Root, Path);
  if (!File || !llvm::sys::fs::exists(Path))
    return fail("--at: '{0}' is not a file of the project in '{1}'", Typed.File,
                Root);
  if (Open.Space->project().unitsReading(*File).empty())
    return fail("--at: no entry of the compilation database reads '{0}'",
                *File);
  if (!Open.Roles->editable(*File))
    return fail("--at: '{0}' is not code under test that may be edited; if it "
                "is, list it under 'Sources' in .clang-repair",
                *File);
  const unsigned Count = TRY(Open.Sources->get(*File))->Index.count();
  if (Typed.Line > Count)
    return fail("--at: '{0}' has {1} lines, so no line {2}", *File, Count,
                Typed.Line);
  return Location{*File, Typed.Line};
}

Expected<std::unique_ptr<ProjectSpace>>
ProjectSpace::create(Session &Open, std::vector<std::string> Patterns,
                     const Deadline &Until) {
  auto Made = std::make_unique<ProjectSpace>(Open, Until);
  Made->Earlier = memoFor(Open);
  Made->Request = {std::move(Patterns), failureTextOf(Open),
                   [&Open](StringRef File) {
                     return Open.Roles->roleOf(File) <= Role::Excluded;
                   }};
  for (const Location &Typed : Open.Opts.At)
    Made->Named.push_back({TRY(Made->resolve(Typed)), 1, {"named by --at"}});
  if (Open.Opts.At.empty() && !Open.Before.Failing.empty())
    Made->Seen = TRY(Evidence::collect(Made->input(), Until, Open.Status));
  if (Made->Seen)
    Made->Request.FailureText.insert(
        0, codeRound(Made->Seen->failedChecks(), *Open.Sources));
  Made->runChecks(Until);
  return Made;
}

LocalizeInput ProjectSpace::input() const {
  return {*Open.Space,   *Open.Tests,  Open.Before, *Open.Roles,
          *Open.Sources, *Open.Syntax, Open.Opts};
}

/// Only on the files of the best suspects, which the search parses anyway.
void ProjectSpace::runChecks(const Deadline &Until) {
  constexpr size_t BestLines = 16;
  std::set<Location> Path;
  std::vector<std::string> Files;
  for (const Suspect &Each : suspects(Open.Before.Failing)) {
    if (Path.size() < BestLines && !llvm::is_contained(Files, Each.Where.File))
      Files.push_back(Each.Where.File);
    Path.insert({Each.Where.File, Each.Where.Line});
  }
  Open.Status.phase("parsing", 0);
  std::vector<std::vector<Fix>> Found(Files.size());
  cantFail(
      parallelFor(Files.size(), Open.Opts.Jobs, [&](size_t Next, unsigned) {
        if (const auto Parsed = parse(Files[Next], Until))
          Found[Next] = findingsIn(Parsed, Open.Opts.Lint.Checks, Until);
        return Error::success();
      }));
  for (const std::vector<Fix> &InFile : Found)
    llvm::copy_if(InFile, std::back_inserter(Flagged), [&](const Fix &Each) {
      return Path.contains({Each.Where.File, Each.Where.Line});
    });
}

/// None if the user names the patterns to try.
std::vector<Candidate> ProjectSpace::fixItsAt(const Location &Line) const {
  constexpr double FixItPrior = 0.5;
  std::vector<Candidate> Found;
  if (StringRef(Open.Opts.Patterns).find_first_of("*-") != 0)
    return Found;
  for (const Fix &Each : Flagged)
    if (Each.Where.File == Line.File && Each.Where.Line == Line.Line &&
        !Each.Change.empty())
      Found.push_back({Each.Change,
                       Each.Where,
                       {StringRef(Each.Check).split('-').second.str()},
                       Each.Message,
                       FixItPrior});
  return Found;
}

std::vector<Location> ProjectSpace::flaggedLines() const {
  std::vector<Location> Places;
  for (const Fix &Each : Flagged)
    Places.push_back(Each.Where);
  return Places;
}

std::vector<Suspect> ProjectSpace::suspects(ArrayRef<TestId> Failing) const {
  return Seen ? Seen->suspects(Failing, flaggedLines()) : Named;
}

std::vector<Suspect> ProjectSpace::suspectsWith(const Patch &Base, TestId Id,
                                                const Deadline &Until) const {
  if (!Seen)
    return Named;
  auto Found = Seen->suspectsWith(input(), Base, Id, flaggedLines(), Until);
  if (!Found)
    Open.Status.detail(toString(Found.takeError()));
  return Found && !Found->empty() ? std::move(*Found) : suspects(Id);
}

std::shared_ptr<const ParsedFile> ProjectSpace::parse(StringRef File,
                                                      const Deadline &Until) {
  {
    std::scoped_lock Guard(Lock);
    if (Until.expired() || Unparsed.contains(File))
      return nullptr;
  }
  auto Parsed = Open.Syntax->parse(File, Until);
  std::scoped_lock Guard(Lock);
  if (!Parsed) {
    Unparsed[File.str()] = toString(Parsed.takeError());
    return nullptr;
  }
  for (const auto &[Name, Note] : (*Parsed)->omitted())
    if (Open.Roles->editable(Name))
      Oversized.insert(Note);
  return *Parsed;
}

std::vector<Candidate> ProjectSpace::candidatesOn(const ParsedFile &Parsed,
                                                  const Location &Line,
                                                  const Deadline &Until) {
  constexpr size_t MostKept = 256;
  if (std::scoped_lock Guard(Lock); Revisited.contains(Line))
    return Revisited[Line];
  Generated Here = generate(Parsed, Line.Line, Request, Until);
  if (Until.expired())
    return {};
  for (Candidate &FixIt : fixItsAt(Line))
    Here.Candidates.insert(Here.Candidates.begin(), std::move(FixIt));
  llvm::erase_if(Here.Candidates,
                 [&](const Candidate &Each) { return !mayEdit(Each); });
  std::scoped_lock Guard(Lock);
  if (Visited.insert(Line).second)
    for (const auto &[Reason, Count] : Here.Skipped)
      Uneditable[Reason] += Count;
  else if (Revisited.size() < MostKept)
    Revisited[Line] = Here.Candidates;
  return std::move(Here.Candidates);
}

std::vector<std::vector<Candidate>>
ProjectSpace::candidatesAt(ArrayRef<Location> Lines, const Deadline &Until) {
  std::map<StringRef, std::vector<size_t>> ByFile;
  for (auto [Index, Where] : llvm::enumerate(Lines))
    ByFile[Where.File].push_back(Index);
  const auto Files = llvm::to_vector(ByFile);
  std::vector<std::vector<Candidate>> Made(Lines.size());
  cantFail(
      parallelFor(Files.size(), Open.Opts.Jobs, [&](size_t Next, unsigned) {
        const auto Parsed = parse(Files[Next].first, Until);
        for (size_t Index : Files[Next].second) {
          if (!Parsed || Until.expired())
            break;
          Made[Index] = candidatesOn(*Parsed, Lines[Index], Until);
        }
        return Error::success();
      }));
  return Made;
}

std::optional<std::vector<TestId>>
ProjectSpace::testsAt(const Location &Line) const {
  return Seen ? Seen->coverage().testsAt(Line.File, Line.Line) : std::nullopt;
}

std::vector<std::string> ProjectSpace::editableFiles() const {
  std::set<std::string> Files;
  for (const Unit &Each : Open.Space->project().Units)
    Files.insert(Each.Reads.begin(), Each.Reads.end());
  std::erase_if(Files,
                [&](StringRef File) { return !Open.Roles->editable(File); });
  return {Files.begin(), Files.end()};
}

const NoLint &ProjectSpace::commentsOf(StringRef File,
                                       const SourceFile &Source) const {
  std::scoped_lock Guard(Lock);
  const auto Found = Comments.find(File);
  return Found != Comments.end()
             ? Found->second
             : Comments.try_emplace(File.str(), Source.Text).first->second;
}

bool ProjectSpace::mayEdit(const Candidate &What) const {
  return llvm::all_of(What.Change, [&](const Edit &Part) {
    if (!Open.Roles->editable(Part.File))
      return false;
    // A test that prints nothing would seem to pass.
    for (StringRef Quits : {"xit(0)", "xit(EXIT_SUCCESS)"})
      if (Open.Opts.Cases.empty() && StringRef(Part.Text).contains(Quits))
        return false;
    const auto File = llvm::expectedToOptional(Open.Sources->get(Part.File));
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
      if (llvm::all_of(What.Patterns, [&](StringRef Pattern) {
            return Forbids.covers(Line, Pattern);
          }))
        return false;
    return true;
  });
}

unsigned ProjectSpace::rebuildCost(const Patch &Change) const {
  constexpr unsigned CxxCost = 8;
  const Project &Proj = Open.Space->project();
  unsigned Cost = 0;
  for (ArrayRef<Edit> Edits : editsByFile(Change))
    for (size_t Index : Proj.unitsReading(Edits.front().File))
      Cost += Proj.Units[Index].IsCxx ? CxxCost : 1;
  return std::max(Cost, 1U);
}

unsigned ProjectSpace::runCost(TestId Id) const {
  constexpr uint64_t BlocksPerCompile = 100'000'000;
  const uint64_t Work = Seen ? Seen->workOf(Id) : UINT64_MAX;
  return Work == UINT64_MAX ? 0 : Work / BlocksPerCompile;
}

double ProjectSpace::weaveCost(const Location &Line) const {
  // A line with no code of its own is woven with its neighbours.
  constexpr unsigned Nearby = 8;
  std::scoped_lock Guard(Lock);
  const auto [Known, IsNew] = WeaveCosts.try_emplace({Line.File, Line.Line});
  if (!IsNew)
    return Known->second;
  const Project &Proj = Open.Space->project();
  std::optional<std::vector<size_t>> Units;
  for (unsigned Step = 0; Seen && !Units && Step <= 2 * Nearby; ++Step)
    Units = Seen->coverage().unitsFor(
        Line.File, Step % 2 ? Line.Line - (Step + 1) / 2 : Line.Line + Step / 2,
        Open.Before.Failing);
  for (size_t Index : Units ? *Units : Proj.unitsReading(Line.File))
    if (const auto Object =
            stampOf(Open.Space->baseline()->locate(Proj.Units[Index].Object)))
      Known->second += Object->Size / 1e6;
  return Known->second;
}

Goal ProjectSpace::goal() const {
  Goal Aim = Open.wholeSuite();
  // Only the order of magnitude, as addresses and clocks sway a test a little.
  if (Seen)
    std::ranges::stable_sort(Aim.Failing, {}, [&](TestId Id) {
      return llvm::Log2_64(Seen->workOf(Id) | 1) / 2;
    });
  return Aim;
}

std::vector<std::string> ProjectSpace::skipped() const {
  std::scoped_lock Guard(Lock);
  std::vector<std::string> Notes(Oversized.begin(), Oversized.end());
  for (const std::string &Why : llvm::make_second_range(Unparsed))
    Notes.push_back(Why);
  for (const auto &[Reason, Count] : Uneditable)
    Notes.push_back(
        format("{0} place{1}: {2}", Count, Count == 1 ? "" : "s", Reason));
  return Notes;
}

} // namespace repair
