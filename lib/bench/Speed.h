// The fast validator against the plain one, on the same candidates in one run.
#pragma once

#include "bench/BenchOptions.h"
#include "bench/Stored.h"
#include "config/Options.h"

namespace repair::bench {

struct SpeedResult {
  size_t Tests = 0, Failing = 0, Lines = 0, Generated = 0, Jobs = 0;
  /// What the fast validator made of the candidates. Only the `Judged`, which
  /// compile and got a verdict, count for its rate; all count for its time.
  size_t Candidates = 0, DidNotBuild = 0, NeedBuild = 0, Undecided = 0,
         Judged = 0;
  double FastSeconds = 0;
  /// A random sample of the judged, which the plain validator is timed on.
  size_t Sampled = 0, SampleAgreed = 0;
  double PlainSeconds = 0;
  /// Those that fix a test and break none, and how many were checked too.
  size_t Survivors = 0, SurvivorsChecked = 0, SurvivorsAgreed = 0;
  std::vector<std::string> Disagreements;
  /// Those among them that only the plain validator passes.
  size_t Lost = 0;

  double fastRate() const { return Judged / FastSeconds; }
  double plainRate() const { return Sampled / PlainSeconds; }
  /// Fast against plain if all that need a build get one, at the plain rate.
  double mixedRatio() const {
    return (Judged + NeedBuild) / (FastSeconds * plainRate() + NeedBuild);
  }
};

/// The project must have a failing test.
Expected<SpeedResult> measureSpeed(const Options &Project,
                                   const BenchContext &Ctx);

llvm::json::Object speedJson(const SpeedResult &Result);
std::string speedTable(const SpeedResult &Result);

} // namespace repair::bench
