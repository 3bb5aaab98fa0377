// Telling each part of a result when it is known: on the terminal, and in
// `--events`.
#pragma once

#include "config/Options.h"
#include "support/Progress.h"
#include "llvm/Support/JSON.h"

namespace repair {

class LiveView {
public:
  /// `Out` is stdout. `Line` is cleared before printing.
  /// A run that has a fix within `ShortRun` will soon give its result.
  LiveView(const Options &Opts, Progress &Line, llvm::raw_ostream &Out,
           Seconds ShortRun = Seconds(5))
      : Opts(Opts), Line(Line), Out(Out), ShortRun(ShortRun) {}

  /// Creates the file of `--events`.
  Error open();
  /// Shows the failures, culprits and suspects that are new. It masks secrets
  /// itself.
  void update(const Report &SoFar, const SourceFiles &Sources);
  /// Shows the fix on stderr and as a provisional event, since a likelier one
  /// may yet be found.
  void showLeader(Fix Leader, const SourceFiles &Sources);
  /// Writes the remaining events of a result that came from `fitToShow`.
  Error finish(const Report &Result, const SourceFiles &Sources);
  /// Ends the events of a run that has no result, unless they have ended.
  void abandon(StringRef Why);

  /// What the terminal has shown so far, masked.
  const Report &shown() const { return Shown; }
  /// The root of the project that it is about; "" before the first `update`.
  const std::string &root() const { return Root; }

private:
  void writeNews(const Report &Result, const SourceFiles &Sources,
                 bool HasDiagnosis);
  void writeEvent(StringRef Name,
                  llvm::function_ref<void(llvm::json::OStream &)> Fields);

  const Options &Opts;
  Progress &Line;
  llvm::raw_ostream &Out;
  const Seconds ShortRun;
  const Stopwatch Clock;
  Report Shown;
  std::string Root;
  std::unique_ptr<llvm::raw_fd_ostream> File;
  /// Null if there are no events, or no more.
  llvm::raw_ostream *Events = nullptr;
  std::error_code Unwritten;
  std::string LastDiagnosis;
};

} // namespace repair
