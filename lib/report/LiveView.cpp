#include "report/LiveView.h"

#include "report/Disclosure.h"
#include "report/JsonFields.h"
#include "report/Outputs.h"
#include "report/Terminal.h"
#include "report/Wording.h"
#include "support/Masking.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace repair {

Error LiveView::open() {
  if (Opts.Events == "-")
    Events = &Out;
  if (Opts.Events.empty() || Events)
    return Error::success();
  std::error_code Code = llvm::sys::fs::create_directories(
      llvm::sys::path::parent_path(Opts.Events));
  if (!Code)
    File = std::make_unique<llvm::raw_fd_ostream>(Opts.Events, Code);
  if (Code)
    return fail("--events: cannot write '{0}': {1}", Opts.Events,
                Code.message());
  Events = File.get();
  return Error::success();
}

void LiveView::update(const Report &SoFar, const SourceFiles &Sources) {
  Report Now = SoFar;
  Now.Suspects = diagnosedPlaces(SoFar);
  Now = fitToShow(std::move(Now), Sources);
  // The stdout of a dry run is a diff.
  if (!Opts.DryRun) {
    Line.phase("", 0);
    llvm::raw_ostream &View = viewStream(Opts, Out);
    TerminalView Terminal(Sources, Opts, View);
    Terminal.failures(Now, Shown);
    Terminal.diagnosis(Now, Shown);
    View.flush();
  }
  writeNews(Now, Sources, !Now.Suspects.empty() || !explanationOf(Now).empty());
  Root = Sources.root();
  Shown = std::move(Now);
}

void LiveView::showLeader(Fix Leader, const SourceFiles &Sources) {
  if (Clock.elapsed() < ShortRun)
    return;
  Report Holder;
  Holder.Fixes.push_back(std::move(Leader));
  Holder = fitToShow(std::move(Holder), Sources);
  for (const Fix *Found : offeredFixes(Holder)) {
    const auto Diff = llvm::expectedToOptional(diffOf(Found->Change, Sources));
    if (Found->Validated && Diff)
      writeEvent("fix", [&](llvm::json::OStream &Json) {
        Json.attribute("provisional", true);
        writeFixFields(Json, *Found, 1, *Diff);
      });
    if (!Opts.Quiet) {
      Line.phase("", 0);
      TerminalView(Sources, Opts, llvm::errs()).leader(*Found);
    }
  }
}

Error LiveView::finish(const Report &Result, const SourceFiles &Sources) {
  writeNews(Result, Sources, Result.Diagnosed.has_value());
  for (const auto &Entry : llvm::enumerate(Result.Fixes)) {
    const std::string Diff = TRY(diffOf(Entry.value().Change, Sources));
    writeEvent("fix", [&](llvm::json::OStream &Json) {
      writeFixFields(Json, Entry.value(), Entry.index() + 1, Diff);
    });
  }
  std::vector<std::string> UpdateDiffs;
  UpdateDiffs.reserve(Result.TestUpdates.size());
  for (const TestUpdate &Update : Result.TestUpdates)
    UpdateDiffs.push_back(TRY(diffOf(Update.Change, Sources)));
  writeEvent("done", [&](llvm::json::OStream &Json) {
    Json.attribute("status", wordFor(Result.Result));
    if (Result.Result == Status::Error)
      Json.attribute("error", asUtf8(explanationOf(Result)));
    Json.attribute("timed_out", Result.TimedOut);
    writeTestUpdates(Json, Result.TestUpdates, UpdateDiffs);
  });
  Events = nullptr;
  if (Unwritten)
    return fail("--events: cannot write '{0}': {1}", Opts.Events,
                Unwritten.message());
  return Error::success();
}

void LiveView::abandon(StringRef Why) {
  writeEvent("done", [&](llvm::json::OStream &Json) {
    Json.attribute("status", wordFor(Status::Error));
    Json.attribute("error", asUtf8(maskSecrets(Why)));
    Json.attribute("timed_out", false);
  });
  Events = nullptr;
}

void LiveView::writeNews(const Report &Result, const SourceFiles &Sources,
                         bool HasDiagnosis) {
  for (const TestFailure &Failed : Result.Failures)
    if (!failureOf(Shown, Failed.Test))
      writeEvent("failure", [&](llvm::json::OStream &Json) {
        writeFailureFields(Json, Failed);
      });
  if (!HasDiagnosis || !Result.Diagnosed)
    return;
  // Scores shift as the search goes on, which is no news.
  const Diagnosis &Known = *Result.Diagnosed;
  const std::string RevertDiff =
      llvm::expectedToOptional(diffOf(Known.Revert, Sources)).value_or("");
  std::string News =
      format("{0}\n{1}\n{2}", wordFor(Known.Why), Known.Summary, RevertDiff);
  for (const auto &[File, First, Last] : Known.Culprits)
    News += format("\n{0}:{1}-{2}", File, First, Last);
  for (const FlowStep &Step : Known.Flow)
    News += '\n' + Step.Message;
  for (const Suspect &Place : diagnosedPlaces(Result))
    News += '\n' + describedPlace(Place);
  if (std::exchange(LastDiagnosis, News) != News)
    writeEvent("diagnosis", [&](llvm::json::OStream &Json) {
      writeDiagnosisFields(Json, Result, RevertDiff);
    });
}

void LiveView::writeEvent(
    StringRef Name, llvm::function_ref<void(llvm::json::OStream &)> Fields) {
  if (!Events)
    return;
  std::string Text;
  llvm::raw_string_ostream Buffer(Text);
  llvm::json::OStream Json(Buffer);
  Json.object([&] {
    Json.attribute("event", Name);
    Json.attributeBegin("seconds");
    Json.rawValue(format("{0:F3}", Clock.elapsed().count()));
    Json.attributeEnd();
    Fields(Json);
  });
  *Events << Text + '\n';
  Events->flush();
  if (File && File->has_error()) {
    Unwritten = File->error();
    File->clear_error();
  }
}

} // namespace repair
