// Trying patches on single processes of a script.
#pragma once

#include "validate/slices/QuotedDiff.h"
#include "validate/slices/SliceFilter.h"

namespace repair::schemata {

/// What a script has shown of how it judges the slice's process.
struct ScriptVerdicts {
  /// What the original has printed. The report is read once for each.
  std::set<std::string> Originals;
  /// By the digest of what that printed, how the whole test then fails. Nothing
  /// if it may be the right output.
  std::map<uint64_t, std::optional<Symptom>> Outputs;
  /// For each time that it has rejected an output for what may be another
  /// cause, the digest and the patch's site.
  std::multiset<std::pair<uint64_t, SchemaSite>> Doubted;
  /// Set once the script has printed a diff of an output.
  std::optional<QuotedDiff> Wanted;
  /// It has printed one about any process, so it minds what they print.
  bool PrintsDiffs = false;
  /// How it has judged the runs that end with the original's error.
  unsigned ErrorsRejected = 0, ErrorsAccepted = 0;

  bool mindsOutput() const { return Wanted || PrintsDiffs; }
  bool endsWithTheError(const TestResult &Process) const;
  /// Whether a report may be of a crash that the run alone did not have.
  bool mayBeOfAnotherRun(StringRef Report, const TestResult &Process) const;
  /// That has happened so often at the patch's site that it is not asked again.
  bool isRejectedAtItsSite(const PendingPatch &Pending) const {
    return Doubted.count(
               {Pending.Validation.Remaining.Digest, Pending.site()}) >= 2;
  }
  /// Whether it is no use to ask the script about that run.
  bool rulesOut(const TestResult &Process) const;
};

class ProcessSliceFilter final : public SliceFilter {
public:
  ProcessSliceFilter(const Testbed &Env, const TestGoal &Goal,
                     const TestSlice &Slice, ScriptVerdicts &Known,
                     const Deadline &Until)
      : SliceFilter(Env, Goal, Slice, Until), Known(Known) {}

  Error run(ArrayRef<ScreenTask> Tasks) override;

private:
  void learnDiff(StringRef Report, const TestResult &Process);
  Error runProcess(const TracedProcess &Process, const ScreenTask &Task,
                   SchemaSandbox &Sandboxed);
  Error runEveryProcess(const ScreenTask &Task, SchemaSandbox &Sandboxed);
  Expected<std::optional<TestResult>> runScript(const ScreenTask &Model,
                                                SchemaSandbox &Sandboxed);
  void learnFrom(const TestResult &Script, PendingPatch &Model);
  std::vector<ScreenTask> modelsOfNewOutputs(ArrayRef<ScreenTask> Tasks) const;
  Error judgeOutputs(ArrayRef<ScreenTask> Tasks);
  void settleByOutput(PendingPatch &Pending) const;
  std::vector<unsigned> passingProcessesAt(const MutantSchema &Schema,
                                           ArrayRef<unsigned> Sites) const;
  bool looksAlike(const TestResult &Process, const TestResult &Accepted) const;
  Error runPassingProcesses(const ScreenTask &Task,
                            SchemaSandbox &Sandboxed) const;
  Error filterByPassing(ArrayRef<ScreenTask> Tasks);

  ScriptVerdicts &Known;
  /// The runs of the process that have no verdict yet, by their digest.
  std::map<uint64_t, TestResult> Unjudged;
};

} // namespace repair::schemata
