// Trying patches on single processes of a script.
#pragma once

#include "validate/slices/QuotedDiff.h"
#include "validate/slices/Rehearsal.h"

namespace repair::woven {

/// What a script has shown of how it judges the excerpt's process.
struct ScriptRulings {
  /// By the digest of what that printed, how the whole test then fails. Nothing
  /// if it may be the right output.
  std::map<uint64_t, std::optional<Symptom>> Outputs;
  /// Set once the script has printed a diff of an output.
  std::optional<QuotedDiff> Wanted;
};

class ProcessRehearsal final : public Rehearsal {
public:
  ProcessRehearsal(const Testbed &Bed, const Goal &Aim, const Excerpt &Part,
                   ScriptRulings &Known, const Deadline &Until)
      : Rehearsal(Bed, Aim, Part, Until), Known(Known) {}

  Error run(ArrayRef<ScreenTask> Tasks) override;

private:
  void learnDiff(StringRef Said, const TestResult &Process);
  Error runProcess(const ScreenTask &Task, Station &At);
  Error putToScript(const ScreenTask &Model, Station &At, std::string &Said);
  Error judgeOutputs(ArrayRef<ScreenTask> Tasks);
  void settleByOutput(Entry &Each) const;
  std::vector<unsigned> bystandersOf(const Weave &Woven,
                                     ArrayRef<unsigned> Sites) const;
  bool looksAlike(const TestResult &Process, const TestResult &Accepted) const;
  Error runBystanders(const ScreenTask &Task, Station &At) const;

  ScriptRulings &Known;
  std::mutex Lock;
  /// The runs of the process that have no ruling yet, by their digest.
  std::map<uint64_t, TestResult> Unjudged;
};

} // namespace repair::woven
