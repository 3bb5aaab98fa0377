#include "localize/coverage/LineCoverage.h"
#include "localize/coverage/TracePlan.h"

namespace repair {
namespace {

bool isOptimized(const Unit &U) {
  for (const std::string &Arg : llvm::reverse(U.Args))
    if (Arg.starts_with("-O"))
      return Arg != "-O0";
  return false;
}

class LineCoverage : public Coverage {
public:
  LineCoverage(const Observations &Seen, const Project &Proj,
               ArrayRef<Test> Tests)
      : Seen(Seen), Proj(Proj), Tests(Tests), RunOf(Tests.size()) {
    for (const FailingRun &Run : Seen.Failing) {
      Failing.push_back(CoveredCode::of(Run.Ran, {Run.Id}));
      if (!Run.showsEditableCode(Seen.Files))
        Failing.back().Seen.clear();
    }
    for (const CoveredCode &Run :
         llvm::concat<const CoveredCode>(Failing, Seen.Passing))
      for (TestId Id : Run.Tests)
        RunOf[Id] = &Run;
    for (const Test &Case : Tests)
      if (!Reaches.contains(Case.Programs))
        Reaches[Case.Programs] = reachOf(Case);
  }

  std::optional<std::vector<TestId>> testsAt(StringRef File,
                                             unsigned Line) const override {
    std::optional<LineId> Where = measured(File, Line);
    if (!Where)
      return std::nullopt;
    std::vector<TestId> Found;
    for (TestId Id = 0; Id < Tests.size(); ++Id)
      if (mayRun(Id, *Where))
        Found.push_back(Id);
    return Found;
  }

  std::optional<std::vector<size_t>>
  unitsFor(StringRef File, unsigned Line, ArrayRef<TestId> Ids) const override {
    std::optional<LineId> Where = measured(File, Line);
    if (!Where)
      return std::nullopt;
    // An optimizer copies a function into each unit that calls it.
    std::vector<size_t> Holders = Proj.unitsReading(File);
    if (llvm::none_of(Holders,
                      [&](size_t I) { return isOptimized(Proj.Units[I]); }))
      Holders = Seen.Emitters.at(*Where);
    std::vector<size_t> Found;
    for (TestId Id : Ids) {
      if (!mayRun(Id, *Where))
        continue;
      if (!isTracedFromStart(Id, Where->File))
        return std::nullopt;
      for (size_t Index : Holders)
        if (llvm::binary_search(RunOf[Id]->Units, Index))
          Found.push_back(Index);
    }
    sortUnique(Found);
    return Found.empty() ? std::nullopt : std::optional(Found);
  }

  const TestSlice *sliceOf(TestId Id) const override {
    for (const FailingRun &Run : Seen.Failing)
      if (Run.Id == Id && Run.Slice)
        return &*Run.Slice;
    return nullptr;
  }

private:
  /// How a test's programs hold a file's code.
  enum class Reach { Absent, Traced, PartlyTraced };

  std::vector<Reach> reachOf(const Test &Case) const {
    std::vector<Reach> ByFile(Seen.Files.Names.size());
    for (size_t Index : unitsRunBy(Case, Proj)) {
      Reach Own = llvm::binary_search(Seen.Units, Index) ? Reach::Traced
                                                         : Reach::PartlyTraced;
      for (const std::string &Name : Proj.Units[Index].Reads)
        if (std::optional<unsigned> File = Seen.Files.find(Name))
          ByFile[*File] = std::max(ByFile[*File], Own);
    }
    return ByFile;
  }

  Reach reach(TestId Id, unsigned File) const {
    return Reaches.at(Tests[Id].Programs)[File];
  }

  std::optional<LineId> measured(StringRef File, unsigned Line) const {
    std::optional<unsigned> Index = Seen.Files.find(File);
    if (!Index || !Seen.Emitters.contains({*Index, Line}))
      return std::nullopt;
    return LineId{*Index, Line};
  }

  bool mayRun(TestId Id, LineId Line) const {
    const CoveredCode *Run = RunOf[Id];
    if (Run && llvm::binary_search(Run->Seen, CoverageFact{Line}))
      return true;
    Reach How = reach(Id, Line.File);
    return How == Reach::PartlyTraced ||
           (How == Reach::Traced && (!Run || Run->Cut || Run->Seen.empty()));
  }

  /// Whether the units that it was seen to run are all that matter for a file:
  /// no other reads the file, or the test's own code is among them.
  bool isTracedFromStart(TestId Id, unsigned File) const {
    const CoveredCode *Run = RunOf[Id];
    if (!Run || Run->Seen.empty())
      return false;
    bool Fails = llvm::any_of(
        Seen.Failing, [&](const FailingRun &Other) { return Other.Id == Id; });
    if (Run->Cut && !Fails)
      return false;
    if (reach(Id, File) != Reach::PartlyTraced)
      return true;
    std::optional<unsigned> Own = Seen.Files.find(Tests[Id].Where.File);
    return Own ? reach(Id, *Own) == Reach::Traced : Fails;
  }

  const Observations &Seen;
  const Project &Proj;
  const std::vector<Test> Tests;
  std::vector<CoveredCode> Failing;
  /// By test; null if it was not traced.
  std::vector<const CoveredCode *> RunOf;
  /// By a test's programs, then by file.
  std::map<std::vector<size_t>, std::vector<Reach>> Reaches;
};

} // namespace

std::unique_ptr<Coverage> makeCoverage(const Observations &Seen,
                                       const Project &Proj,
                                       ArrayRef<Test> Tests) {
  return std::make_unique<LineCoverage>(Seen, Proj, Tests);
}

} // namespace repair
