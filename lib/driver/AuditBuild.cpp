#include "driver/AuditBuild.h"

#include "core/Cost.h"
#include "driver/CheckCounters.h"
#include "localize/coverage/TracePlan.h"
#include "support/Files.h"
#include "validate/Testbed.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <cstring>

namespace repair {

/// The units of the tests' programs and of their libraries.
static std::set<size_t> unitsOfTests(const RepairSession &Session,
                                     ArrayRef<TestId> Ids) {
  const std::vector<size_t> Units = unitsLinkedInto(
      Session.testbed().programsOf(Ids), Session.Space->project());
  return {Units.begin(), Units.end()};
}

/// How much of the project's text the units compile.
static size_t bytesRead(const RepairSession &Session,
                        const std::set<size_t> &Units) {
  size_t Bytes = 0;
  for (const size_t Index : Units)
    for (const std::string &File : Session.Space->project().Units[Index].Reads)
      if (const auto Source = expectedToOptional(Session.Sources->get(File));
          Source && !StringRef(File).ends_with(".h"))
        Bytes += (*Source)->Text.size();
  return Bytes;
}

/// A failing test, and as many others as cost little more: first those that
/// fail too, then those of the same programs.
static std::vector<std::vector<TestId>>
groupsToAudit(const RepairSession &Session) {
  constexpr size_t MostFailing = 16, MostOtherUnits = 4,
                   MostOtherBytes = 64 << 10;
  const Project &Proj = Session.Space->project();
  std::vector<TestId> Failing;
  for (const TestId Id : Session.wholeSuite().Failing)
    if (Failing.size() < MostFailing &&
        Session.testbed().baselineCost(Failing) < Seconds(4))
      Failing.push_back(Id);
  std::vector<std::vector<TestId>> Groups;
  for (const TestId Id : Failing)
    Groups.push_back({Id});

  std::set<size_t> Units = unitsOfTests(Session, Failing);
  const size_t MostUnits = Units.size() + MostOtherUnits;
  const size_t MostBytes = bytesRead(Session, Units) + MostOtherBytes;
  Seconds Left{3};
  for (std::vector<TestId> &Group :
       Session.Tests->groups(Session.Before.Passing)) {
    std::set<size_t> More = unitsOfTests(Session, Group.front());
    const bool AddsCxx = llvm::any_of(More, [&](size_t Index) {
      return Proj.Units[Index].IsCxx && !Units.contains(Index);
    });
    More.insert(Units.begin(), Units.end());
    Seconds Cost{0.02};
    for (const TestId Id : Group)
      Cost += Session.Before.Results[Id].Wall;
    if (AddsCxx || More.size() > MostUnits || Cost > Left ||
        bytesRead(Session, More) > MostBytes)
      continue;
    Left -= Cost;
    Units = std::move(More);
    Groups.push_back(std::move(Group));
  }
  return Groups;
}

AuditPlan::AuditPlan(const RepairSession &Session)
    : Groups(groupsToAudit(Session)) {
  constexpr unsigned Budget = 3 * cost::CxxCompile;
  const Project &Proj = Session.Space->project();
  std::vector<TestId> Ids;
  std::set<std::string> FailingIn;
  for (const std::vector<TestId> &Group : Groups)
    llvm::append_range(Ids, Group);
  for (const TestId Id : Session.Before.Failing)
    FailingIn.insert(Session.Tests->tests()[Id].Where.File);

  std::vector<std::string> TestFiles, OtherFiles;
  unsigned TestCost = 0, OtherCost = 0;
  for (const size_t Index : unitsOfTests(Session, Ids)) {
    const Unit &Compiled = Proj.Units[Index];
    const std::string File =
        relativePath(Proj.Root, Compiled.File).value_or(Compiled.File);
    const FileRole Is = Session.Roles->roleOf(File);
    if (Is == FileRole::Foreign)
      continue;
    IsCheap &= !Compiled.IsCxx;
    (Is == FileRole::Test ? TestFiles : OtherFiles).push_back(File);
    (Is == FileRole::Test ? TestCost : OtherCost) +=
        cost::ofCompile(Compiled.IsCxx);
  }
  const auto TextOf = [&](StringRef File) {
    const auto Source = llvm::expectedToStdOptional(Session.Sources->get(File));
    return Source ? StringRef((*Source)->Text) : "";
  };
  // Where a failing case is written may not be known.
  const bool TakesAllTests = FailingIn.contains("") && TestCost <= Budget;
  for (const std::string &File : TestFiles)
    if (!Tests.contains(File) && !TextOf(File).empty() &&
        (TakesAllTests || FailingIn.contains(File)))
      Tests[File] = countChecks(File, TextOf(File), Checks);
  // A framework itself tells when its program ends early.
  const bool MayEndEarly = llvm::any_of(
      Ids, [&](TestId Id) { return !Session.Tests->tests()[Id].IsCase; });
  for (const std::string &File : OtherFiles)
    if (const StringRef Text = TextOf(File);
        !Text.empty() &&
        (OtherCost <= Budget ||
         (MayEndEarly && !Tests.empty() && countExits(Text) != Text)))
      Others[File] = Text;
}

static Expected<std::string> counterHeaderIn(const Workspace &Space) {
  static std::mutex Lock;
  const std::scoped_lock Guard(Lock);
  std::string Path = joinPath(Space.scratchDir(), "counters.h");
  if (!llvm::sys::fs::exists(Path))
    TRY(writeFile(Path, CounterHeader));
  return Path;
}

Expected<std::optional<AuditBuild>>
AuditBuild::make(const RepairSession &Session, const AuditPlan &Plan,
                 const FileTexts &Edited, Fill Memory, const Deadline &Until,
                 bool Sanitize) {
  struct Instrumenting {
    bool Counters, Poison, Sanitize;
  };
  // A counter may stand where none can, an older compiler poisons no variables,
  // and a project's own sanitizer may rule ours out.
  constexpr Instrumenting Attempts[] = {
      {true, true, true},   {false, true, true}, {true, false, true},
      {false, false, true}, {true, true, false}, {true, false, false}};
  std::vector<TestId> Ids;
  for (const std::vector<TestId> &Group : Plan.Groups)
    llvm::append_range(Ids, Group);
  for (Instrumenting Next : Attempts) {
    Next.Sanitize &= Sanitize;
    BuildRequest Request{
        .Files = Edited,
        .Programs = Session.testbed().programsOf(Ids),
        .CompileFlags = {"-O0", "-g0", "-Wall", "-Wextra", "-Wno-error"},
        .Quick = true};
    Request.Files.insert(Plan.Others.begin(), Plan.Others.end());
    if (Next.Counters && !Plan.Tests.empty()) {
      for (auto &[File, Text] : Request.Files)
        Text = countExits(Text);
      Request.Files.insert(Plan.Tests.begin(), Plan.Tests.end());
      Request.CompileFlags.push_back("-include");
      Request.CompileFlags.push_back(TRY(counterHeaderIn(*Session.Space)));
    }
    if (Next.Poison)
      Request.CompileFlags.emplace_back(
          Memory == Fill::Zero ? "-ftrivial-auto-var-init=zero"
                               : "-ftrivial-auto-var-init=pattern");
    if (Next.Sanitize) {
      Request.LinkFlags = {"-fsanitize=address,undefined"};
      Request.CompileFlags.push_back(Request.LinkFlags.front());
      Request.CompileFlags.emplace_back("-fsanitize-recover=address");
      // GCC takes twice as long over inline checks. Clang ignores this.
      Request.CompileFlags.emplace_back(
          "--param=asan-instrumentation-with-call-threshold=0");
      // These check each use of an object, and double the time of C++.
      if (!Plan.IsCheap)
        Request.CompileFlags.emplace_back(
            "-fno-sanitize=vptr,alignment,null,pointer-overflow");
    }
    BuildResult Result = TRY(Session.Space->build(Request, Until));
    if (Until.expired())
      break;
    if (!Result.Built) {
      Session.Status.detail("an audit does not build: " +
                            Result.Diagnostics.substr(0, 1000));
      continue;
    }
    AuditBuild Audit;
    Audit.Session = &Session;
    Audit.Counters = Plan.Checks.size() + 1;
    Audit.Memory = Memory;
    Audit.Edited = Edited;
    Audit.Built = std::move(Result.Built);
    Audit.HasCounters = Next.Counters && !Plan.Tests.empty();
    for (const StringRef Line : llvm::split(Result.Diagnostics, '\n'))
      if (const StringRef Text = Line.split(": warning: ").second;
          !Text.empty())
        Audit.Warnings.insert(Text.str());
    return Audit;
  }
  return std::nullopt;
}

std::map<std::string, std::string>
AuditBuild::reportsIn(StringRef Output) const {
  std::map<std::string, std::string> Reports;
  for (const StringRef Line : llvm::split(Output, '\n')) {
    if (const StringRef Rest = Line.split("ERROR: AddressSanitizer: ").second;
        !Rest.empty()) {
      const std::string Kind = llvm::getToken(Rest).first.rtrim(':').str();
      Reports[Kind] = "AddressSanitizer reports " + Kind;
    }
    if (Line.contains("ERROR: LeakSanitizer: "))
      Reports[LeakReport] = "LeakSanitizer reports a leak";
    // "src/a.c:12:7: runtime error: index 2 out of bounds for type 'int [2]'"
    const auto [Place, Message] = Line.split(": runtime error: ");
    if (Message.empty())
      continue;
    const auto [Path, LineNumber] = Place.rsplit(':').first.rsplit(':');
    const StringRef Name = llvm::sys::path::filename(Path);
    // An edit moves the lines of its own file.
    const bool Moves = llvm::any_of(Edited, [&](const auto &File) {
      return llvm::sys::path::filename(File.first) == Name;
    });
    const StringRef Kind =
        Message.take_front(Message.find_first_of(":'-0123456789"));
    Reports.try_emplace(
        llvm::join_items(':', Name, Moves ? "" : LineNumber, Kind),
        format("UBSan reports \"{0}\" in {1}",
               Message.contains("0x") ? Kind.trim() : Message, Name));
  }
  return Reports;
}

Expected<AuditRun> AuditBuild::run(ArrayRef<TestId> Group,
                                   const Deadline &Until) const {
  constexpr double Slowdown = 3;
  const auto Box = TRY(Session->Space->sandbox(Built));
  // A script may keep a report from the output.
  const std::string Logs = Box->exchangeDir() + "/reports";
  const std::string CountFile = Box->exchangeDir() + "/counts";
  AuditRun Seen{.Counts = std::vector<uint64_t>(Counters)};
  const size_t CountBytes = Counters * sizeof(uint64_t);
  TRY(writeFile(Logs + "/report", ""));
  TRY(writeFile(CountFile, std::string(CountBytes, '\0')));

  const TestResult Ran =
      TRY(Session->Tests->run(*Box, Group, Until, [&](Command &Cmd) {
        const std::string Common =
            format("halt_on_error=0:symbolize=0:log_path=\"{0}/report\"", Logs);
        Cmd.Env["UBSAN_OPTIONS"] = Common;
        Cmd.Env["LSAN_OPTIONS"] = "exitcode=0";
        Cmd.Env["ASAN_OPTIONS"] =
            format("{0}:detect_container_overflow=0:detect_odr_violation=0:"
                   "verify_asan_link_order=0:allocator_may_return_null=1:"
                   "hard_rss_limit_mb=2048:max_malloc_fill_size=1048576:"
                   "malloc_fill_byte={1}",
                   Common, Memory == Fill::Zero ? 0 : 190);
        // Without a sanitizer, glibc fills the heap with the complement.
        if (Memory == Fill::Zero)
          Cmd.Env["MALLOC_PERTURB_"] = "255";
        Cmd.Env[CounterVariable] = CountFile;
        // The shadow memory counts against any limit on address space.
        Cmd.Limit.MemoryBytes = 0;
        Cmd.Limit.Wall *= Slowdown;
      }));
  Seen.Passed = Ran.passed();

  std::string Output = Ran.Output;
  std::error_code Failed;
  for (llvm::sys::fs::directory_iterator It(Logs, Failed), End;
       !Failed && It != End; It.increment(Failed))
    Output += llvm::expectedToStdOptional(readFile(It->path(), 16U << 20))
                  .value_or("");
  Seen.Reports = reportsIn(Output);
  const std::string Counts = TRY(readFile(CountFile));
  std::memcpy(Seen.Counts.data(), Counts.data(),
              std::min(Counts.size(), CountBytes));
  return Seen;
}

} // namespace repair
