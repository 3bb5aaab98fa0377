#include "report/OutputFormats.h"

#include "report/Wording.h"
#include "support/Files.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"

namespace repair {
namespace {

namespace json = llvm::json;

/// Braces mark placeholders in SARIF, so literal ones are doubled. `a[i](0)`
/// would be a link, so in a text with such a part brackets are escaped.
json::Object sarifMessage(StringRef Bytes) {
  std::string Text;
  const bool LooksLikeLink = Bytes.contains("](");
  for (const char Byte : asUtf8(Bytes)) {
    if (LooksLikeLink && (Byte == '[' || Byte == ']' || Byte == '\\'))
      Text += '\\';
    Text.append(Byte == '{' || Byte == '}' ? 2 : 1, Byte);
  }
  return json::Object{{"text", std::move(Text)}};
}

/// In UTF-16 code units from 1. A byte order mark does not count.
unsigned sarifColumn(const SourceFile &Source, size_t Offset) {
  const size_t Start = Source.Index.startOf(Source.Index.lineOf(Offset));
  StringRef Before = StringRef(Source.Text).slice(Start, Offset);
  if (Start == 0)
    Before.consume_front("\xEF\xBB\xBF");
  unsigned Column = 1;
  for (const unsigned char Byte : asUtf8(Before))
    Column += Byte >= 0xF0 ? 2 : (Byte & 0xC0) == 0x80 ? 0 : 1;
  return Column;
}

json::Object sarifRegion(const SourceFile &Source, size_t From, size_t To) {
  return json::Object{{"startLine", Source.Index.lineOf(From)},
                      {"startColumn", sarifColumn(Source, From)},
                      {"endLine", Source.Index.lineOf(To)},
                      {"endColumn", sarifColumn(Source, To)}};
}

json::Object sarifReplacement(const SourceFile &Source, const Edit &Edit) {
  json::Object Inserted{{"text", asUtf8(Edit.Text)}};
  if (!json::isUTF8(Edit.Text))
    Inserted["binary"] = llvm::encodeBase64(Edit.Text);
  return json::Object{
      {"deletedRegion", sarifRegion(Source, Edit.Offset, Edit.end())},
      {"insertedContent", std::move(Inserted)}};
}

json::Object sarifRule(const std::string &Id, bool IsCheck) {
  const std::string Short =
      IsCheck ? format("A finding of the check {0}", Id)
              : format("A failing test is fixed by the pattern {0}", Id);
  const StringRef Help =
      IsCheck ? "Run `clang-repair lint --fix` to apply the fix, if it has one."
              : "The fix was built and run against every test. Read it, then "
                "apply it with `clang-repair apply`.";
  return json::Object{{"id", Id},
                      {"shortDescription", sarifMessage(Short)},
                      {"fullDescription", sarifMessage(Short + ".")},
                      {"help", sarifMessage(Help)}};
}

json::Object failureRule(StringRef Id) {
  return json::Object{
      {"id", Id},
      {"shortDescription", sarifMessage("A test fails")},
      {"fullDescription", sarifMessage("A test fails in every run.")},
      {"help", sarifMessage("The related locations are the lines most likely "
                            "to hold the fault, best first.")}};
}

json::Object failureMessage(const TestFailure &Failed) {
  std::vector<std::string> Lines = detailsOf(Failed);
  Lines.insert(Lines.begin(), headlineOf(Failed));
  for (std::string &Line : Lines)
    Line = asPrintable(Line);
  return sarifMessage(llvm::join(Lines, "\n"));
}

class SarifRun {
public:
  SarifRun(const Report &Result, const SourceFiles &Sources)
      : Result(Result), Sources(Sources),
        Top(workTreeOf(Sources.root()).value_or(Sources.root())) {}

  Expected<json::Object> build() {
    json::Array Results, Notices;
    for (const Fix &Found : Result.Fixes)
      Results.push_back(TRY(result(Found, Results.size() + 1)));
    for (const TestFailure &Failed : Result.Failures)
      // Code hosts refuse a result that has no place.
      if (const Location *Where = anchorOf(Failed, Result))
        Results.push_back(result(Failed, *Where));
      else
        Notices.push_back(json::Object{{"level", "note"},
                                       {"message", failureMessage(Failed)}});
    const bool Succeeded = Result.Result != Status::Error;
    if (const StringRef Why = explanationOf(Result); !Why.empty())
      Notices.push_back(json::Object{{"level", Succeeded ? "warning" : "error"},
                                     {"message", sarifMessage(Why)}});
    for (const std::string &Why : Result.Skipped)
      Notices.push_back(
          json::Object{{"level", "note"}, {"message", sarifMessage(Why)}});
    json::Object Driver{{"name", "clang-repair"},
                        {"version", REPAIR_VERSION},
                        {"rules", std::move(Rules)}};
    json::Object Base{
        {"uri",
         format("file://{0}/", percentEncoded(StringRef(Top).rtrim('/')))}};
    return json::Object{
        {"tool", json::Object{{"driver", std::move(Driver)}}},
        {"columnKind", "utf16CodeUnits"},
        {"originalUriBaseIds", json::Object{{"%SRCROOT%", std::move(Base)}}},
        {"invocations",
         json::Array{
             json::Object{{"executionSuccessful", Succeeded},
                          {"toolExecutionNotifications", std::move(Notices)}}}},
        {"results", std::move(Results)}};
  }

private:
  /// Code hosts want paths from the top of the repository.
  json::Object artifact(StringRef File) const {
    const std::string Path = joinPath(Sources.root(), File);
    if (const std::optional<std::string> Inside = relativePath(Top, Path))
      return json::Object{{"uri", percentEncoded(*Inside)},
                          {"uriBaseId", "%SRCROOT%"}};
    return json::Object{{"uri", "file://" + percentEncoded(Path)}};
  }

  json::Object location(const Location &Where, const Patch &Change = {}) const {
    json::Object Region{{"startLine", std::max(Where.Line, 1U)}};
    if (auto Read = llvm::expectedToOptional(Sources.get(Where.File))) {
      const SourceFile &Source = **Read;
      const size_t From = offsetIn(Source, Where);
      size_t To = Source.Index.startOf(Where.Line) +
                  Source.Index.text(Where.Line).size();
      for (const Edit &Edit : Change)
        if (Edit.File == Where.File && Edit.Offset == From && Edit.Length)
          To = std::min<size_t>(To, Edit.end());
      Region = sarifRegion(Source, From, To);
    }
    return json::Object{
        {"physicalLocation",
         json::Object{{"artifactLocation", artifact(Where.File)},
                      {"region", std::move(Region)}}}};
  }

  json::Object remark(const Location &Where, StringRef Text) const {
    json::Object Place = location(Where);
    Place["message"] = sarifMessage(Text);
    return Place;
  }

  json::Object result(const TestFailure &Failed, const Location &Where) {
    constexpr StringRef Id = "failing-test";
    const auto [Rule, First] = RuleIndices.try_emplace(Id.str(), Rules.size());
    if (First)
      Rules.push_back(failureRule(Id));
    json::Array Related, Flow;
    for (const Suspect &Place : diagnosedPlaces(Result)) {
      json::Object Remark = remark(Place.Where, evidenceFor(Place));
      Remark["id"] = Related.size() + 1;
      Related.push_back(std::move(Remark));
    }
    for (size_t Depth = Failed.Frames.size(); Depth-- > 0;)
      Flow.push_back(
          json::Object{{"location", remark(Failed.Frames[Depth],
                                           roleOfFrame(Failed, Depth))}});
    json::Object Json{
        {"ruleId", Id},
        {"ruleIndex", Rule->second},
        {"level", "error"},
        {"message", failureMessage(Failed)},
        {"locations", json::Array{location(Where)}},
        {"relatedLocations", std::move(Related)},
        {"partialFingerprints",
         json::Object{
             {"clangRepairFailure/v1", hashOf(Failed.Test).substr(0, 16)}}},
        {"properties", json::Object{{"test", asUtf8(Failed.Test)},
                                    {"kind", wordFor(Failed.Kind)}}}};
    if (!Flow.empty())
      Json["codeFlows"] = json::Array{json::Object{
          {"threadFlows",
           json::Array{json::Object{{"locations", std::move(Flow)}}}}}};
    return Json;
  }

  Expected<json::Object> fix(const Fix &Found) const {
    json::Array Changes;
    for (ArrayRef<Edit> Edits : editsByFile(Found.Change)) {
      const SourceFile *Source = TRY(Sources.get(Edits.front().File));
      json::Array Replacements;
      for (const Edit &Edit : Edits)
        Replacements.push_back(sarifReplacement(*Source, Edit));
      Changes.push_back(
          json::Object{{"artifactLocation", artifact(Edits.front().File)},
                       {"replacements", std::move(Replacements)}});
    }
    return json::Object{{"description", sarifMessage(Found.Message)},
                        {"artifactChanges", std::move(Changes)}};
  }

  Expected<json::Object> result(const Fix &Found, size_t Rank) {
    std::string Id = asUtf8(StringRef(ruleOf(Found)).split(',').first);
    if (Id.empty())
      Id = "repair";
    const auto [Rule, First] = RuleIndices.try_emplace(Id, Rules.size());
    if (First)
      Rules.push_back(sarifRule(Id, !Found.Check.empty()));

    std::vector<std::string> Notes = evidenceFor(Found, Result.PassingTests);
    Notes.insert(Notes.begin(), Found.Message);
    if (Found.Check.empty() && Rank > 1)
      Notes.push_back(
          format("this is fix {0}, an alternative to the first", Rank));
    // GitHub does not show `fixes`, so the message has the patch too.
    Notes.push_back(TRY(diffOf(Found.Change, Sources, 0)));
    const std::string Fingerprint = TRY(fingerprintOf(Found, Sources, Seen));
    json::Object Json{
        {"ruleId", Id},
        {"ruleIndex", Rule->second},
        {"level", wordFor(Found.Level)},
        {"message", sarifMessage(StringRef(llvm::join(Notes, "\n")).rtrim())},
        {"locations", json::Array{location(Found.Where, Found.Change)}},
        {"partialFingerprints",
         json::Object{{"clangRepairFix/v1", Fingerprint}}},
        {"properties", json::Object{{"rank", Rank},
                                    {"complete", Found.Complete},
                                    {"validated", Found.Validated},
                                    {"confidence", wordFor(Found.Sure)}}}};
    if (!Found.Change.empty())
      Json["fixes"] = json::Array{TRY(fix(Found))};
    return Json;
  }

  const Report &Result;
  const SourceFiles &Sources;
  std::string Top;
  json::Array Rules;
  std::map<std::string, size_t> RuleIndices;
  std::map<std::string, unsigned> Seen;
};

} // namespace

Expected<std::string> sarifLog(const Report &Result,
                               const SourceFiles &Sources) {
  json::Object Run = TRY(SarifRun(Result, Sources).build());
  const json::Value Log = json::Object{
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                  "schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", json::Array{std::move(Run)}}};
  return format("{0:2}\n", Log);
}

} // namespace repair
