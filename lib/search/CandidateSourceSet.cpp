#include "search/CandidateSourceSet.h"

#include "change/donors/LostCode.h"
#include "config/Options.h"
#include "core/Cost.h"
#include "rank/Scorer.h"
#include "search/sources/FixIts.h"
#include "search/sources/FromChange.h"
#include "search/sources/Patterns.h"
#include "search/sources/Siblings.h"
#include "support/Parallel.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

namespace repair {

static std::multimap<std::string, CandidateSourceFactory> &sourceRegistry() {
  static std::multimap<std::string, CandidateSourceFactory> Registry;
  return Registry;
}

bool registerCandidateSource(StringRef Name, CandidateSourceFactory Create) {
  sourceRegistry().emplace(Name, std::move(Create));
  return true;
}

// Here, as a linker drops the files of a library that nothing refers to.
REGISTER_CANDIDATE_SOURCE(FixItSource, "fix-its");
REGISTER_CANDIDATE_SOURCE(PatternSource, "patterns");
REGISTER_CANDIDATE_SOURCE(ChangeSource, "change");
REGISTER_CANDIDATE_SOURCE(SiblingSource, "siblings");

Expected<CandidateSourceFactories> registeredCandidateSources() {
  CandidateSourceFactories Factories;
  for (const auto &Entry : sourceRegistry())
    if (!Factories.insert(Entry).second)
      return fail("two candidate sources are named '{0}'; rename one, or load "
                  "only one",
                  Entry.first);
  return Factories;
}

CandidateSourceSet::CandidateSourceSet(
    const CandidateSourceFactories &Factories, const CandidateRequest &Request,
    std::function<bool(const Candidate &)> MayEdit)
    : Request(Request), MayEdit(std::move(MayEdit)) {
  for (const auto &[Name, Create] : Factories)
    Sources[Name] = Create(Request);
}

/// Sorts the edits and fills in the location, if the source has left that out.
static Error normalize(Candidate &Proposed, const SourceFiles &Files) {
  std::optional<Patch> Change = makePatch(std::move(Proposed.Change));
  if (!Change || Change->empty())
    return fail(Change ? "it has no edit" : "its edits overlap");
  if (!std::isfinite(Proposed.Prior) || Proposed.Prior <= 0)
    return fail("its prior is not a number above 0");
  Proposed.Change = std::move(*Change);
  for (const Edit &Part : Proposed.Change) {
    const SourceFile &File = *TRY(Files.get(Part.File));
    if (uint64_t{Part.Offset} + Part.Length > File.Text.size())
      return fail("an edit reaches past the end of '{0}'", Part.File);
    if (Proposed.Where.File.empty())
      Proposed.Where = {Part.File, File.Index.lineOf(Part.Offset),
                        File.Index.columnOf(Part.Offset)};
  }
  return Error::success();
}

bool CandidateSourceSet::admit(const std::string &Source, Candidate &Proposed) {
  // Only a file that may be edited is read.
  if (!llvm::all_of(Proposed.Change, [&](const Edit &Part) {
        return llvm::binary_search(Request.EditableFiles, Part.File);
      }))
    return false;
  if (Error Problem = normalize(Proposed, Request.Sources)) {
    std::scoped_lock Guard(Lock);
    Malformed[Source].insert(toString(std::move(Problem)));
    return false;
  }
  if (Proposed.Patterns.empty())
    Proposed.Patterns = {Source};
  return MayEdit(Proposed);
}

std::vector<Candidate>
CandidateSourceSet::proposeAtLine(const Location &Line, const Deadline &Until) {
  constexpr size_t MostKept = 256;
  if (std::scoped_lock Guard(Lock); Revisited.contains(Line))
    return Revisited[Line];
  std::vector<Candidate> All;
  for (const auto &[Name, Source] : Sources)
    for (Candidate &Proposed : Source->proposeAt(Line, Until))
      if (admit(Name, Proposed))
        All.push_back(std::move(Proposed));
  if (Until.expired())
    return {};
  // Whatever made it, an edit is likelier if the old version had its code.
  if (Request.Blamed && Request.Blamed->Found != change::Blame::Innocent) {
    const change::LostCode Lost(*Request.Blamed);
    for (Candidate &Proposed : All)
      Proposed.Prior = std::max(
          Proposed.Prior,
          std::min(Proposed.Prior * weigh("source.was-in-the-base",
                                          Lost.shareIn(Proposed.Change)),
                   weigh("source.restore-tokens")));
  }
  std::scoped_lock Guard(Lock);
  if (!Visited.insert(Line).second && Revisited.size() < MostKept)
    Revisited[Line] = All;
  return All;
}

static std::vector<Candidate> likeliestOf(std::vector<Candidate> All,
                                          size_t Count) {
  if (All.size() > Count) {
    std::ranges::stable_sort(All, std::greater<>(), &Candidate::Prior);
    All.resize(Count);
    All.shrink_to_fit();
  }
  return All;
}

/// The indices of the lines, in lots for one thread each. A file's lines stay
/// together, unless they are so many that it pays to parse it again.
static std::vector<std::vector<size_t>> lotsOf(ArrayRef<Location> Lines,
                                               unsigned Jobs) {
  constexpr size_t MostCopies = 4, LinesPerCompile = 4;
  std::map<StringRef, std::vector<size_t>> ByFile;
  for (auto [Index, Where] : llvm::enumerate(Lines))
    ByFile[Where.File].push_back(Index);
  std::vector<std::vector<size_t>> Lots;
  for (const auto &[File, Own] : ByFile) {
    const size_t Worthwhile =
        Own.size() / (LinesPerCompile * cost::ofCompile(!File.ends_with(".c")));
    const size_t Count = std::clamp<size_t>(
        std::min<size_t>(llvm::divideCeil(Jobs * Own.size(), Lines.size()),
                         Worthwhile),
        1, MostCopies);
    Lots.resize(Lots.size() + Count);
    for (auto [Turn, Index] : llvm::enumerate(Own))
      Lots[Lots.size() - Count + Turn % Count].push_back(Index);
  }
  return Lots;
}

std::vector<std::vector<Candidate>>
CandidateSourceSet::proposeAt(ArrayRef<Location> Lines, const Deadline &Until,
                              size_t MostEach) {
  const auto Lots = lotsOf(Lines, Request.Opts.Jobs);
  std::vector<std::vector<Candidate>> ByLine(Lines.size());
  cantFail(
      parallelFor(Lots.size(), Request.Opts.Jobs, [&](size_t Next, unsigned) {
        for (size_t Index : Lots[Next])
          if (!Until.expired())
            ByLine[Index] =
                likeliestOf(proposeAtLine(Lines[Index], Until), MostEach);
        return Error::success();
      }));
  return ByLine;
}

Expected<std::vector<std::vector<Candidate>>>
CandidateSourceSet::propose(ArrayRef<Suspect> BestFirst, bool Costly,
                            const Deadline &Until) {
  std::vector<std::vector<Candidate>> BySource;
  for (const auto &[Name, Source] : Sources) {
    if (Source->isCostly() != Costly)
      continue;
    Expected<std::vector<Candidate>> All = Source->propose(BestFirst, Until);
    if (!All)
      return fail("the candidate source '{0}' failed: {1}", Name,
                  toString(All.takeError()));
    BySource.emplace_back();
    for (Candidate &Proposed : *All)
      if (admit(Name, Proposed))
        BySource.back().push_back(std::move(Proposed));
  }
  return BySource;
}

std::vector<SiblingEdit> CandidateSourceSet::proposeSiblings(
    const Candidate &Origin, ArrayRef<std::string> Files,
    llvm::function_ref<bool(const Location &)> Wanted) {
  std::vector<SiblingEdit> All;
  for (const auto &[Name, Source] : Sources)
    for (SiblingEdit &Sibling : Source->proposeSiblings(Origin, Files, Wanted))
      if (admit(Name, Sibling))
        All.push_back(std::move(Sibling));
  return All;
}

std::vector<std::string> CandidateSourceSet::skipped() const {
  std::vector<std::string> Notes;
  for (const auto &Source : llvm::make_second_range(Sources))
    llvm::append_range(Notes, Source->skipped());
  std::scoped_lock Guard(Lock);
  for (const auto &[Source, Problems] : Malformed)
    for (const std::string &Problem : Problems)
      Notes.push_back(
          format("a candidate from the source '{0}': {1}", Source, Problem));
  return Notes;
}

} // namespace repair
