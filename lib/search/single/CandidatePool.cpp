#include "search/single/CandidatePool.h"

#include "core/Counter.h"
#include "llvm/Support/xxhash.h"

namespace repair {

static Counter NumPlateauLines("single.plateau-lines");
static Counter NumDeferred("single.deferred-builds");

/// Few candidates have a higher prior.
static constexpr double HighPrior = 0.1;
/// A line where some edit fixes a test is this much likelier to hold the fault.
static constexpr double ResponseBoost = 8;

bool CandidatePool::isInShard(const Candidate &Proposed) const {
  const Options &Opts = Context.Opts;
  if (Opts.Shards == 1)
    return true;
  // By the edit and not by the suspect, as two lines can propose one patch. A
  // line is too coarse: one that runs often can cost as much as all the others.
  const Edit &Last = Proposed.Change.back();
  // The edits of one place share their runs, unless each has its own build.
  const std::string Lot =
      format("{0}:{1}:{2}:{3}", Last.File, Last.Offset, Last.Length,
             Proposed.OutsideBodies ? Last.Text : "");
  return llvm::xxh3_64bits(Lot) % Opts.Shards == Opts.Shard - 1;
}

void CandidatePool::seed(Candidate Proposed, double Suspicion) {
  if (!isInShard(Proposed))
    return;
  CandidateRecord &Record = Context.Store.add(std::move(Proposed), Suspicion);
  if (Known.insert(&Record).second)
    Seeds.push_back(&Record);
}

void CandidatePool::addLines(size_t Lines, size_t MostEach) {
  const auto Fresh =
      ArrayRef(Suspects).drop_front(LinesAdded).take_front(Lines);
  if (Fresh.empty())
    return;
  Context.Status.phase("making candidates", 0);
  LinesAdded += Fresh.size();
  std::vector<Location> Places;
  for (const Suspect &Suspected : Fresh)
    Places.push_back(Suspected.Where);
  auto ByLine = Context.Space.candidateSources().proposeAt(
      Places, Context.Until, MostEach);
  for (auto [From, Candidates] : llvm::zip(Fresh, ByLine))
    for (Candidate &Proposed : Candidates) {
      if (!isInShard(Proposed))
        continue;
      CandidateRecord &Record =
          Context.Store.add(std::move(Proposed), From.Score);
      const Verdict &Validation = Record.Validation;
      if (Known.insert(&Record).second && !Validation.survives() &&
          Validation.Result != Verdict::DoesNotBuild &&
          Validation.Broken.empty())
        Pool.push_back(&Record);
    }
}

/// Where hundreds of lines are nearly as suspect as the first, the likeliest
/// edits of them all promise more than the unlikely ones of a few. They are not
/// worth parsing another large unit for.
void CandidatePool::addLinesOfPlateau() {
  constexpr double Nearly = 4;
  constexpr size_t MostLines = 280, MostEach = 256;
  std::set<std::string> Parsed;
  for (const Suspect &Line : ArrayRef(Suspects).take_front(LinesAdded))
    Parsed.insert(Line.Where.File);
  const auto Begin = Suspects.begin() + LinesAdded;
  const auto End =
      std::find_if(Begin, Suspects.end(), [&](const Suspect &Line) {
        return Line.Score * Nearly < Suspects.front().Score;
      });
  const auto Costly =
      std::stable_partition(Begin, End, [&](const Suspect &Line) {
        return Parsed.contains(Line.Where.File) ||
               Context.Space.schemaCost(Line.Where) <= cost::CxxCompile;
      });
  const size_t Lines = std::min<size_t>(Costly - Begin, MostLines);
  std::ranges::stable_sort(Begin + Lines, End, std::greater<>(),
                           &Suspect::Score);
  NumPlateauLines += Lines;
  addLines(Lines, MostEach);
}

bool CandidatePool::hasLinesLeft() const {
  return LinesAdded < Suspects.size() &&
         Lead.couldLead(Suspects[LinesAdded].Score * HighPrior);
}

bool CandidatePool::hasCandidatesLeft() const {
  return llvm::any_of(Pool, [&](const CandidateRecord *Record) {
    return Lead.couldLead(Record->priorScore());
  });
}

double CandidatePool::priorityOf(const CandidateRecord &Record) const {
  const Location &Where = Record.Where;
  return Record.priorScore() *
         (Responsive.contains({Where.File, Where.Line}) ? ResponseBoost : 1);
}

/// One line of a header can cost more to compile than all the others. It waits
/// until its candidates' share of the prior score comes near its share of the
/// cost.
std::set<CandidatePool::BuildKey>
CandidatePool::buildsWorthTheirCost(size_t Count) const {
  constexpr double Nearly = 2;
  std::map<BuildKey, double> PriorScore;
  for (const CandidateRecord *Record : ArrayRef(Pool).take_front(Count))
    PriorScore[Context.Space.schemaBuildOf(Record->Where)] +=
        priorityOf(*Record);
  std::vector<std::pair<BuildKey, double>> Order(PriorScore.begin(),
                                                 PriorScore.end());
  double Cost = Count / cost::ScreenedCandidates, Gain = 0;
  std::ranges::stable_sort(Order, std::greater<>(), [&](const auto &Entry) {
    return Entry.second / (Entry.first.second + Cost);
  });
  std::set<BuildKey> Chosen;
  for (const auto &[Key, Share] : Order)
    if (Nearly * Share * Cost >= Gain * Key.second) {
      Chosen.insert(Key);
      Cost += Key.second;
      Gain += Share;
    }
  NumDeferred += Order.size() - Chosen.size();
  return Chosen;
}

CandidateRecords CandidatePool::take(size_t Count) {
  llvm::erase_if(Pool, [&](const CandidateRecord *Record) {
    return !Lead.couldLead(Record->priorScore() * Leader::LateCompetitorRange);
  });
  std::vector<std::pair<double, CandidateRecord *>> Order;
  for (CandidateRecord *Record : Pool)
    Order.emplace_back(-priorityOf(*Record), Record);
  llvm::stable_sort(Order, llvm::less_first());
  llvm::copy(llvm::make_second_range(Order), Pool.begin());
  const std::set<BuildKey> Builds = buildsWorthTheirCost(Count);
  CandidateRecords Taken;
  for (CandidateRecord *Record : std::exchange(Pool, {}))
    (Taken.size() < Count &&
             Builds.contains(Context.Space.schemaBuildOf(Record->Where))
         ? Taken
         : Pool)
        .push_back(Record);
  return Taken;
}

CandidateRecords CandidatePool::takeAll() {
  std::ranges::stable_sort(Pool, std::greater<>(),
                           &CandidateRecord::priorScore);
  return std::exchange(Pool, {});
}

} // namespace repair
