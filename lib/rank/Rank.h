// Which of the patches that pass is the right one, and how sure that is.
#pragma once

#include "core/Candidate.h"
#include "core/Report.h"
#include "core/Verdict.h"

namespace repair {

/// Signs that a survivor passes the tests without being right.
struct OverfittingSignals {
  /// Inputs like those of the passing cases, and on how many of them it does
  /// not do what the original does.
  unsigned Inputs = 0, Changed = 0;
  /// It adds a compiler warning.
  bool Warns = false;
  /// Survivors on its line that a plain build then failed. Such edits pass by
  /// luck, as when they let the program read what was never written.
  unsigned Overturned = 0;
  /// It also edits copies of the mistake, which no test shows to be wrong.
  bool HasUntestedCopies = false;
};

/// What a survivor does to the purpose of the user's change.
enum class Intent {
  /// There is no change, or it is not known to be to blame.
  NotInQuestion,
  Kept,
  /// It edits a rewrite, which stays alive; but no test asks for that rewrite.
  LikelyKept,
  /// No test shows that the culprit still has an effect with it. It edits the
  /// change, or other code.
  Unproven,
  UnprovenElsewhere,
  /// It reverts a part of the change, or makes it dead or constant.
  Undone,
};

/// Whether the old tests see the values that they saw at the base.
enum class Agreement {
  Unknown,
  /// They come nearer to them with another survivor.
  Less,
  Full,
};

struct BaseSignals {
  Intent Intended = Intent::NotInQuestion;
  Agreement Agreed = Agreement::Unknown;
  /// What it writes is what the base had there.
  bool Restores = false;

  bool keepsIntent() const {
    return Intended == Intent::Kept || Intended == Intent::LikelyKept;
  }
  bool mayUndo() const { return Intended > Intent::LikelyKept; }
};

/// A candidate, and all that the search has learnt of it.
struct CandidateRecord : Candidate {
  /// The chance that the fault is on its line.
  double Suspicion = 0;
  /// Against the whole suite.
  Verdict Validation;
  /// `Validation` comes from a plain build and every test, and has been
  /// audited.
  bool Confirmed = false;
  OverfittingSignals Overfitting;
  /// For the reader of the fix, a line each.
  std::vector<std::string> Notes;
  BaseSignals Base;

  /// The chance that it is the fix, before any test has run.
  double priorScore() const { return Suspicion * Prior; }
};

/// How likely a survivor is to be the fix, relative to others. It is at most
/// `priorScore()`, which lets the search stop early.
double weightOf(const CandidateRecord &Survivor);
Factors factorsOf(const CandidateRecord &Survivor);

/// Survivors that behave alike in every test, the likeliest first.
struct EquivalenceClass {
  std::vector<CandidateRecord *> Members;

  CandidateRecord &best() const { return *Members.front(); }
};

/// The likeliest first, in an order that never varies. Those that may undo the
/// change come after all that do not.
std::vector<EquivalenceClass>
rankSurvivors(ArrayRef<CandidateRecord *> Survivors);

/// What confidence goes by, each a number above 0.
Factors groundsFor(const Fix &Found, const Stats &Counts);

/// `Odds` are those of the fix being right.
Confidence confidenceAt(double Odds);

/// Sets a fix's probability, confidence and reason, from how it stands among
/// the survivors.
void assessConfidence(Fix &Found, const Report &Summary);

} // namespace repair
