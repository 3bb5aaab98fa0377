// Showing a result: the terminal view, and every file that the options name.
#pragma once

#include "config/Options.h"
#include "core/Candidate.h"
#include "llvm/Support/raw_ostream.h"

namespace repair {

/// Which command a report comes from. A report whose fixes name a check counts
/// as `Findings` whatever is said, but `lint` must say so in case it has none.
enum class ReportKind { Repair, Suspects, Findings };

/// Fails, naming it, if an output would replace one of the user's own files.
Error checkOverwrites(const Options &Opts);

/// Where the terminal view goes: `Out`, unless an output takes that.
llvm::raw_ostream &viewStream(const Options &Opts, llvm::raw_ostream &Out);

/// Fails if a named output cannot be written, or if two share a destination.
/// Creates nothing.
Error checkOutputs(const Options &Opts);

/// Prints the terminal view to `Out`, and writes `--report`, `--diff`,
/// `--export-fixes`, `--sarif` and `--html`. An output named "-" takes `Out`,
/// and the view goes to stderr. One output that fails does not stop the others.
/// A result whose status is an error has no view, and is returned as that
/// error. `Result` must come from `fitToShow`. The view does not repeat
/// what is in `Shown`.
Error writeOutputs(const Report &Result, const SourceFiles &Sources,
                   const Options &Opts, llvm::raw_ostream &Out,
                   ReportKind Kind = ReportKind::Repair,
                   const Report &Shown = {});

/// For `--dry-run`: each as a diff, headed by its place, message and patterns.
void printCandidates(ArrayRef<Candidate> Candidates, const SourceFiles &Sources,
                     llvm::raw_ostream &Out);

/// The fixes that `--fix`, `--diff` and `--export-fixes` take: the best
/// complete repair, or each lint finding that clashes with none before it.
std::vector<const Fix *> chosenFixes(const Report &Result);
/// Those fixes as one patch; empty if there are none.
Patch chosenPatch(const Report &Result);

} // namespace repair
