#include "report/Json.h"

#include "report/JsonFields.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include <charconv>
#include <cmath>

namespace repair {
namespace {

/// Streams the keys in the order that a person would read them.
class ReportWriter {
public:
  explicit ReportWriter(llvm::json::OStream &Json) : Json(Json) {}

  /// Each fix and each test update must have its diff.
  void report(const StoredReport &Stored) {
    const Report &Result = Stored.Summary;
    Json.object([&] {
      Json.attribute("version", ReportVersion);
      Json.attribute("tool", "clang-repair " REPAIR_VERSION);
      Json.attribute("status", wordFor(Result.Result));
      if (Result.Result == Status::Error)
        Json.attribute("error", asUtf8(Stored.ErrorText));
      if (Result.Diagnosed)
        Json.attributeObject("diagnosis", [&] {
          diagnosis(*Result.Diagnosed, Stored.RevertDiff);
        });
      Json.attributeObject("tests", [&] { tests(Result); });
      failures(Result.Failures);
      Json.attribute("timed_out", Result.TimedOut);
      objects("fixes", llvm::enumerate(Result.Fixes), [&](const auto &Entry) {
        fix(Entry.value(), Entry.index() + 1, Stored.Diffs[Entry.index()]);
      });
      testUpdates(Result.TestUpdates, Stored.UpdateDiffs);
      suspects(Result.Suspects);
      strings("skipped", Result.Skipped);
      Json.attributeObject("stats", [&] { stats(Result.Counts); });
      Json.attribute("shard", Result.Shard);
      Json.attribute("shards", Result.Shards);
      bytes("root", Stored.Root);
      bytes("root_in_repository", Stored.RootInRepository);
      hashes("files", Stored.Hashes);
      hashes("diagnosed_files", Stored.DiagnosedHashes);
    });
  }

  void diagnosis(const Diagnosis &Diagnosed, StringRef RevertDiff) {
    Json.attribute("cause", wordFor(Diagnosed.Why));
    Json.attribute("summary", asUtf8(Diagnosed.Summary));
    textIfAny("base", Diagnosed.Base);
    objects("culprits", Diagnosed.Culprits,
            [&](const LineRange &Culprit) { lines(Culprit); });
    if (!Diagnosed.Revert.empty())
      Json.attributeObject("revert",
                           [&] { patch(Diagnosed.Revert, RevertDiff); });
    objects("flow", Diagnosed.Flow, [&](const FlowStep &Step) {
      place(Step.Where);
      Json.attribute("message", asUtf8(Step.Message));
    });
  }

  void testUpdates(ArrayRef<TestUpdate> All, ArrayRef<std::string> Diffs) {
    objects("test_updates", llvm::zip_equal(All, Diffs),
            [&](const auto &Entry) {
              const TestUpdate &Update = std::get<0>(Entry);
              strings("tests", Update.Tests);
              Json.attribute("validated", Update.Validated);
              Json.attribute("message", asUtf8(Update.Message));
              place(Update.Where);
              patch(Update.Change, std::get<1>(Entry));
            });
  }

  void failure(const TestFailure &Failed) {
    Json.attribute("test", asUtf8(Failed.Test));
    Json.attribute("kind", wordFor(Failed.Kind));
    if (Failed.Where.Line)
      place(Failed.Where);
    Json.attribute("message", asUtf8(Failed.Message));
    if (Failed.ExpectedValue)
      Json.attribute("expected", asUtf8(*Failed.ExpectedValue));
    if (Failed.ActualValue)
      Json.attribute("actual", asUtf8(*Failed.ActualValue));
    objects("frames", Failed.Frames,
            [&](const Location &Frame) { place(Frame); });
    textIfAny("command", Failed.Command);
  }

  void failures(ArrayRef<TestFailure> All) {
    objects("failures", All,
            [&](const TestFailure &Failed) { failure(Failed); });
  }

  void suspects(ArrayRef<Suspect> All) {
    objects("suspects", All, [&](const Suspect &Suspect) {
      place(Suspect.Where);
      number("score", Suspect.Score);
      textIfAny("observed", Suspect.Observed);
      strings("reasons", Suspect.Reasons);
      textIfAny("function", Suspect.Function);
      if (Suspect.FunctionLines.First)
        Json.attributeObject("function_lines",
                             [&] { lines(Suspect.FunctionLines); });
      factors(Suspect.Basis);
    });
  }

  void fix(const Fix &Found, size_t Rank, StringRef Diff) {
    Json.attribute("rank", Rank);
    Json.attribute("complete", Found.Complete);
    Json.attribute("validated", Found.Validated);
    Json.attribute("confidence", wordFor(Found.Sure));
    if (Found.Probability)
      number("probability", *Found.Probability);
    Json.attribute("reason", asUtf8(Found.Reason));
    Json.attribute("undoes_change", Found.UndoesChange);
    if (!Found.Check.empty())
      Json.attribute("check", asUtf8(Found.Check));
    if (Found.Check.empty() || !Found.Patterns.empty())
      strings("patterns", Found.Patterns);
    Json.attribute("severity", wordFor(Found.Level));
    Json.attribute("message", asUtf8(Found.Message));
    place(Found.Where);
    strings("mends", Found.Mends);
    strings("notes", Found.Notes);
    number("score", Found.Score);
    factors(Found.Basis);
    if (!Found.Grounds.empty())
      factors(Found.Grounds, "grounds");
    Json.attribute("alike", Found.Alike);
    Json.attribute("behaviour", asUtf8(Found.Behaviour));
    patch(Found.Change, Diff);
  }

private:
  void patch(const Patch &Change, StringRef Diff) {
    bytes("diff", Diff);
    objects("edits", Change, [&](const Edit &Edit) {
      bytes("file", Edit.File);
      Json.attribute("offset", Edit.Offset);
      Json.attribute("length", Edit.Length);
      bytes("text", Edit.Text);
    });
  }

  void tests(const Report &Result) {
    Json.attribute("total", Result.TotalTests);
    Json.attribute("passing", Result.PassingTests);
    strings("failing", Result.Failing);
    strings("flaky", Result.Flaky);
  }

  void hashes(StringRef Key, const std::map<std::string, std::string> &ByFile) {
    objects(Key, ByFile, [&](const auto &Entry) {
      bytes("file", Entry.first);
      Json.attribute("sha256", Entry.second);
    });
  }

  void stats(const Stats &Counts) {
    for (const auto &[Key, Member] : StatsKeys)
      Json.attribute(Key, Counts.*Member);
    number("survivor_scores", Counts.SurvivorScores);
    number("seconds", std::round(Counts.Seconds * 1e3) / 1e3);
    number("validation_seconds",
           std::round(Counts.ValidationSeconds * 1e3) / 1e3);
    Json.attributeObject("by_pattern", [&] {
      for (const auto &[Name, Count] : Counts.ByPattern)
        Json.attribute(asUtf8(Name), Count);
    });
  }

  void factors(const Factors &Basis, StringRef Key = "factors") {
    Json.attributeObject(Key, [&] {
      for (const auto &[Name, Value] : Basis)
        number(asUtf8(Name), Value);
    });
  }

  void place(const Location &Where) {
    bytes("file", Where.File);
    Json.attribute("line", Where.Line);
    Json.attribute("column", Where.Column);
  }

  void lines(const LineRange &Range) {
    bytes("file", Range.File);
    Json.attribute("line", Range.First);
    Json.attribute("end_line", Range.Last);
  }

  void textIfAny(StringRef Key, StringRef Text) {
    if (!Text.empty())
      Json.attribute(Key, asUtf8(Text));
  }

  /// The fewest digits that read back as the same value.
  void number(StringRef Key, double Value) {
    char Digits[32];
    const char *End = std::to_chars(Digits, std::end(Digits),
                                    std::isfinite(Value) ? Value : 0.0)
                          .ptr;
    Json.attributeBegin(Key);
    Json.rawValue(StringRef(Digits, End - Digits));
    Json.attributeEnd();
  }

  /// What is not UTF-8 is written twice: to read, and exactly.
  void bytes(StringRef Key, StringRef Bytes) {
    Json.attribute(Key, asUtf8(Bytes));
    if (!llvm::json::isUTF8(Bytes))
      Json.attribute(Key.str() + "_base64", llvm::encodeBase64(Bytes));
  }

  void strings(StringRef Key, ArrayRef<std::string> Values) {
    Json.attributeArray(Key, [&] {
      for (const std::string &Value : Values)
        Json.value(asUtf8(Value));
    });
  }

  template <class Range, class Writer>
  void objects(StringRef Key, Range &&Values, Writer Write) {
    Json.attributeArray(Key, [&] {
      for (const auto &Value : Values)
        Json.object([&] { Write(Value); });
    });
  }

  llvm::json::OStream &Json;
};

std::string storedReportJson(const StoredReport &Stored) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::json::OStream Json(Out, /*IndentSize=*/2);
  ReportWriter(Json).report(Stored);
  return Text + '\n';
}

/// Notes where the project is, and the text that the diagnosis points into.
void recordProject(StoredReport &Stored, const SourceFiles &Sources) {
  Stored.Root = Sources.root();
  if (const std::optional<std::string> Top = workTreeOf(Stored.Root))
    Stored.RootInRepository = relativePath(*Top, Stored.Root).value_or("");
  for (const std::string &File : diagnosedFiles(Stored.Summary))
    if (auto Source = llvm::expectedToOptional(Sources.get(File)))
      Stored.DiagnosedHashes[File] = hashOf((*Source)->Text);
}

/// Notes the text that the patch was tested on, and returns its diff.
Expected<std::string> recordPatch(StoredReport &Stored, const Patch &Change,
                                  const SourceFiles &Sources) {
  for (const Edit &Edit : Change)
    if (!Stored.Hashes.contains(Edit.File))
      Stored.Hashes[Edit.File] = hashOf(TRY(Sources.get(Edit.File))->Text);
  return diffOf(Change, Sources);
}

} // namespace

void writeFailureFields(llvm::json::OStream &Json, const TestFailure &Failed) {
  ReportWriter(Json).failure(Failed);
}

void writeDiagnosisFields(llvm::json::OStream &Json, const Report &Result,
                          StringRef RevertDiff) {
  ReportWriter Writer(Json);
  Writer.diagnosis(Result.Diagnosed.value_or(Diagnosis()), RevertDiff);
  Writer.suspects(diagnosedPlaces(Result));
  Writer.failures(Result.Failures);
}

void writeFixFields(llvm::json::OStream &Json, const Fix &Found, size_t Rank,
                    StringRef Diff) {
  ReportWriter(Json).fix(Found, Rank, Diff);
}

void writeTestUpdates(llvm::json::OStream &Json, ArrayRef<TestUpdate> Updates,
                      ArrayRef<std::string> Diffs) {
  ReportWriter(Json).testUpdates(Updates, Diffs);
}

std::string errorReportJson(Report Result, StringRef ErrorText,
                            StringRef Root) {
  Result.Result = Status::Error;
  // Their files' hashes are not known, so they could not be applied.
  Result.Fixes.clear();
  Result.TestUpdates.clear();
  if (Result.Diagnosed)
    Result.Diagnosed->Revert.clear();
  StoredReport Stored{.Summary = std::move(Result),
                      .ErrorText = ErrorText.str()};
  if (!Root.empty())
    recordProject(Stored, SourceFiles(Root.str()));
  return storedReportJson(Stored);
}

Expected<std::string> reportJson(const Report &Result,
                                 const SourceFiles &Sources) {
  StoredReport Stored{.Summary = Result,
                      .ErrorText = explanationOf(Result).str()};
  recordProject(Stored, Sources);
  if (Result.Diagnosed)
    Stored.RevertDiff =
        TRY(recordPatch(Stored, Result.Diagnosed->Revert, Sources));
  for (const TestUpdate &Update : Result.TestUpdates)
    Stored.UpdateDiffs.push_back(
        TRY(recordPatch(Stored, Update.Change, Sources)));
  for (const Fix &Found : Result.Fixes) {
    Stored.Diffs.push_back(TRY(recordPatch(Stored, Found.Change, Sources)));
    // An editor withdraws a finding without a fix-it, too, when its file
    // changes.
    if (const std::string &File = Found.Where.File;
        Found.Change.empty() && !Stored.Hashes.contains(File))
      if (auto Source = llvm::expectedToOptional(Sources.get(File)))
        Stored.Hashes[File] = hashOf((*Source)->Text);
  }
  return storedReportJson(Stored);
}

} // namespace repair
