#include "driver/Conclude.h"

#include "core/Status.h"
#include "rank/Rank.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace repair {

/// Keeps partial fixes only where none is complete.
static void putBestFirst(std::vector<Fix> &Fixes) {
  llvm::sort(Fixes, [](const Fix &A, const Fix &B) {
    return std::forward_as_tuple(B.Mends.size(), A.UndoesChange, B.Score,
                                 A.Change) <
           std::forward_as_tuple(A.Mends.size(), B.UndoesChange, A.Score,
                                 B.Change);
  });
  const bool HasComplete = !Fixes.empty() && Fixes.front().Complete;
  std::set<Patch> Seen;
  llvm::erase_if(Fixes, [&](const Fix &Found) {
    return Found.Complete != HasComplete || !Seen.insert(Found.Change).second;
  });
}

void concludeReport(Report &Summary, const Options &Opts) {
  std::vector<Fix> &Fixes = Summary.Fixes;
  putBestFirst(Fixes);
  Fixes.resize(std::min<size_t>(Fixes.size(), Opts.MaxFixes));
  for (Fix &Found : Fixes)
    assessConfidence(Found, Summary);

  const size_t Withheld = std::erase_if(
      Fixes, [&](const Fix &Found) { return Found.Sure < Opts.MinConfidence; });
  if (Withheld > 0)
    Summary.Skipped.push_back(
        format("{0} confirmed fix{1} below --min-confidence", Withheld,
               Withheld == 1 ? "" : "es"));
  settleStatus(Summary);
}

/// A run that ended in an error counts as one that left no report.
static Error checkShards(ArrayRef<Report> Parts, ArrayRef<Report> Failed) {
  const Report &First = Parts.empty() ? Failed.front() : Parts.front();
  std::set<unsigned> Seen;
  for (const Report &Part : Parts) {
    if (Part.Shards != First.Shards)
      return fail("the reports are from different searches: one has {0} shards "
                  "and another {1}",
                  First.Shards, Part.Shards);
    if (Part.Failing != First.Failing)
      return fail(
          "shards {0} and {1} saw different tests fail; run both on the "
          "same sources and tests",
          First.Shard, Part.Shard);
    if (!Seen.insert(Part.Shard).second)
      return fail("shard {0}/{1} is given twice", Part.Shard, Part.Shards);
  }
  constexpr size_t NamedAtMost = 20;
  std::vector<std::string> Lost;
  for (unsigned Shard = 1; Shard <= First.Shards && Lost.size() < NamedAtMost;
       ++Shard)
    if (!Seen.contains(Shard))
      Lost.push_back(format("--shard={0}/{1}", Shard, First.Shards));
  if (Lost.empty())
    return Error::success();
  std::string Causes;
  for (const Report &Part : Failed.take_front(NamedAtMost))
    if (!Seen.contains(Part.Shard))
      Causes += format("\nshard {0}/{1} ended in an error{2}", Part.Shard,
                       Part.Shards,
                       Part.Diagnosed ? ": " + Part.Diagnosed->Summary : "");
  return fail("{0} of {1} reports are missing; run again with {2}{3}",
              First.Shards - Seen.size(), First.Shards,
              llvm::join(Lost, ", with "), Causes);
}

static void addMissing(std::vector<std::string> &To,
                       ArrayRef<std::string> Lines) {
  for (const std::string &Line : Lines)
    if (!llvm::is_contained(To, Line))
      To.push_back(Line);
}

static void addStats(Stats &Sum, const Stats &Part) {
  for (auto Count : {&Stats::Candidates, &Stats::DidNotBuild, &Stats::Undecided,
                     &Stats::Partial, &Stats::Passed, &Stats::Behaviours,
                     &Stats::Untried, &Stats::Rebuilt})
    Sum.*Count += Part.*Count;
  Sum.SurvivorScores += Part.SurvivorScores;
  Sum.ValidationSeconds += Part.ValidationSeconds;
  Sum.Lines = std::max(Sum.Lines, Part.Lines);
  Sum.Seconds = std::max(Sum.Seconds, Part.Seconds);
  for (const auto &[Pattern, Count] : Part.ByPattern)
    Sum.ByPattern[Pattern] += Count;
}

/// Each shard has the best of its own edits that behave one way.
static void joinAlike(std::vector<Fix> &BestFirst) {
  std::vector<Fix> Kept;
  for (Fix &Found : BestFirst) {
    const auto Like = std::ranges::find(Kept, Found.Behaviour, &Fix::Behaviour);
    if (Found.Behaviour.empty() || Like == Kept.end())
      Kept.push_back(std::move(Found));
    else
      Like->Alike += Found.Alike + 1;
  }
  BestFirst = std::move(Kept);
}

Expected<Report> mergeShards(std::vector<Report> Parts, const Options &Opts) {
  std::ranges::stable_sort(Parts, {}, &Report::Shard);
  const auto Failed = std::ranges::stable_partition(
      Parts, [](const Report &Part) { return Part.Result != Status::Error; });
  const size_t Finished = Parts.size() - Failed.size();
  TRY(checkShards(ArrayRef(Parts).take_front(Finished),
                  ArrayRef(Parts).drop_front(Finished)));
  if (Finished == 0)
    return fail("the reports are of no shard");
  Parts.resize(Finished);
  Report Whole = Parts.front();
  for (const Report &Part : llvm::drop_begin(Parts)) {
    llvm::append_range(Whole.Fixes, Part.Fixes);
    addMissing(Whole.Skipped, Part.Skipped);
    // What comes and goes, or is refused, may have shown in one shard only.
    addMissing(Whole.Flaky, Part.Flaky);
    Whole.PassingTests = std::min(Whole.PassingTests, Part.PassingTests);
    if (Part.Diagnosed &&
        (!Whole.Diagnosed || Part.Diagnosed->Why == Cause::Environment ||
         (Part.Diagnosed->Why == Cause::Regression &&
          Whole.Diagnosed->Why != Cause::Environment)))
      Whole.Diagnosed = Part.Diagnosed;
    if (Whole.TestUpdates.empty())
      Whole.TestUpdates = Part.TestUpdates;
    Whole.TimedOut |= Part.TimedOut;
    addStats(Whole.Counts, Part.Counts);
  }
  Whole.Shard = Whole.Shards = 1;
  if (Whole.Diagnosed && Whole.Diagnosed->Why == Cause::Regression)
    Whole.TestUpdates.clear();
  putBestFirst(Whole.Fixes);
  joinAlike(Whole.Fixes);
  concludeReport(Whole, Opts);
  return Whole;
}

} // namespace repair
