// The result of a run. Every output is a view of these values.
#pragma once

#include "core/Patch.h"

namespace repair {

/// What a score is the product of, by name. Those that are 1 are left out.
using Factors = std::map<std::string, double>;

/// Whole lines of one file, both ends included.
struct LineRange {
  std::string File;
  unsigned First = 0, Last = 0;
  auto operator<=>(const LineRange &) const = default;
};

struct Suspect {
  Location Where;
  /// From 0 to 1.
  double Score = 0;
  /// Why, each in a few words: "the crash is here".
  std::vector<std::string> Reasons;
  /// Up to a scale that all suspects share.
  Factors Basis;
  /// What the failing run was seen to do here, with its values: "`total >
  /// limit` is false here (5000 > 5000)". Empty if nothing was.
  std::string Observed;
  /// The function that holds it, if one does.
  std::string Function;
  LineRange FunctionLines;

  void scale(const std::string &Name, double Factor) {
    Score *= Factor;
    if (Factor != 1)
      Basis.try_emplace(Name, 1).first->second *= Factor;
  }
};

enum class Confidence { Low, Medium, High };
enum class Severity { Note, Warning, Error };

struct Fix {
  /// Empty only for a lint finding without a fix-it.
  Patch Change;
  Location Where;
  std::string Message;
  /// For a repair, the patterns that made it, without "repair-".
  std::vector<std::string> Patterns;
  /// For a lint finding, the check's full name.
  std::string Check;
  Severity Level = Severity::Warning;
  /// It fixes every failing test.
  bool Complete = false;
  /// It was built from the patched text and run against every test.
  bool Validated = false;
  Confidence Sure = Confidence::Low;
  /// Why we are that sure: "the 3 other passing edits behave the same".
  std::string Reason;
  /// Further remarks for the reader, a line each.
  std::vector<std::string> Notes;
  std::vector<std::string> Mends;
  /// What it was ranked by; higher is better.
  double Score = 0;
  Factors Basis;
  /// What else its odds go by, as far as that holds whatever its rivals are.
  Factors Grounds;
  /// How many other passing edits behave as it does.
  size_t Alike = 0;
  /// Those edits share this, also between shards; empty if that is not known.
  std::string Behaviour;
  /// It reverts a part of the user's change, or makes it dead or constant.
  bool UndoesChange = false;
  /// The calibrated chance that it is right; none for a lint finding.
  std::optional<double> Probability;
};

/// An edit to the values that tests expect, for a change that was meant.
struct TestUpdate {
  Patch Change;
  Location Where;
  std::string Message;
  /// The tests that pass with it.
  std::vector<std::string> Tests;
  /// It was built and run.
  bool Validated = false;
};

enum class Status {
  Passing,
  Fixed,
  Partial,
  Unfixed,
  /// The run could not be made.
  Error,
};

/// Why the tests are not green.
enum class Cause {
  Bug,
  /// The only failures come and go.
  Flaky,
  /// They fail because of something that the workspace refuses.
  Environment,
  /// The project does not compile.
  Build,
  /// The change has a slip: a fix keeps its intent, or the test crashes, hangs
  /// or draws a sanitizer report.
  Regression,
  /// There is evidence that the change means the new behaviour.
  IntendedChange,
  /// The change is to blame, and nothing tells whether it is meant.
  Change,
};

/// One step of the failing run on the way to its failure.
struct FlowStep {
  Location Where;
  /// What was seen there: "`cost` returns 499".
  std::string Message;
};

struct Diagnosis {
  Cause Why = Cause::Bug;
  /// For the reader: what was seen and, where there is one, the next step.
  std::string Summary;
  /// The commit that the change is measured from; empty if none is known.
  std::string Base;
  /// The smallest parts of the change without which the failure goes, as lines
  /// of today's files.
  std::vector<LineRange> Culprits;
  /// Takes the culprits back. With it, the failure was seen to go.
  Patch Revert;
  /// How the wrong value reached the failure, in the order that it ran.
  std::vector<FlowStep> Flow;
};

enum class FailureKind {
  Check,
  Exception,
  Crash,
  Sanitizer,
  Hang,
  /// It failed, and its output does not tell how.
  Exit,
  /// The project does not compile, so there is no test.
  Build,
};

/// How one test fails.
struct TestFailure {
  std::string Test;
  FailureKind Kind = FailureKind::Exit;
  /// No file if that is not known.
  Location Where;
  /// The part of the output that tells.
  std::string Message;
  std::optional<std::string> ExpectedValue, ActualValue;
  /// The project's part of the stack, from the inside out.
  std::vector<Location> Frames;
  /// A shell command that runs the test alone, from the project's root.
  std::string Command;
};

/// How the candidates were narrowed down.
struct Stats {
  /// Distinct candidates that reached a verdict; the next four are among them.
  size_t Candidates = 0;
  size_t DidNotBuild = 0, Undecided = 0, Partial = 0, Passed = 0;
  /// How many groups the tests can tell apart among those that passed.
  size_t Behaviours = 0;
  /// Candidates that were made and reached no verdict.
  size_t Untried = 0;
  /// Candidates that were judged by a build of their own.
  size_t Rebuilt = 0;
  /// Lines for which candidates were made.
  size_t Lines = 0;
  /// The scores of all the candidates that passed, with an estimate for close
  /// rivals that were not tried.
  double SurvivorScores = 0;
  double Seconds = 0;
  /// The part of `Seconds` spent on judging candidates.
  double ValidationSeconds = 0;
  /// Candidates with a verdict, by pattern.
  std::map<std::string, size_t> ByPattern;
};

struct Report {
  Status Result = Status::Unfixed;
  size_t TotalTests = 0;
  /// Those that passed before any fix, flaky ones aside.
  size_t PassingTests = 0;
  std::vector<std::string> Failing, Flaky;
  /// Of the first of `Failing`, in that order.
  std::vector<TestFailure> Failures;
  bool TimedOut = false;
  /// None if the tests pass, or if an error came before any was known.
  std::optional<Diagnosis> Diagnosed;
  /// Best first.
  std::vector<Suspect> Suspects;
  /// Best first. Repairs are alternatives; lint findings are independent.
  std::vector<Fix> Fixes;
  /// They apply together, and only if the user asks for them.
  std::vector<TestUpdate> TestUpdates;
  /// What was passed over and why, a line each.
  std::vector<std::string> Skipped;
  Stats Counts;
  /// Which part of a search this is; 1 of 1 for the whole.
  unsigned Shard = 1, Shards = 1;
};

} // namespace repair
