#include "report/Json.h"

#include "report/Wording.h"
#include "support/Files.h"
#include "support/Input.h"
#include "vcs/Git.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace repair {
namespace {

/// Reads the fields of one object. A missing field keeps its default, an
/// unknown one is ignored, and the first of a wrong type is told in `Fault`.
class ReportFields {
public:
  ReportFields(const llvm::json::Object &Object, std::string Path,
               std::string &Fault)
      : Object(Object), Path(std::move(Path)), Fault(Fault) {}

  template <class T> void get(StringRef Key, T &Value) const {
    llvm::json::Path::Root Unused;
    if (const llvm::json::Value *Found = find(Key))
      require(fromJSON(*Found, Value, Unused), Key, "has the wrong type");
  }

  void get(StringRef Key, unsigned &Value) const {
    uint64_t Wide = Value;
    get(Key, Wide);
    require(Wide <= INT32_MAX, Key, "is too large");
    Value = Wide;
  }

  template <class Enum>
  void word(StringRef Key, Enum &Value, ArrayRef<StringRef> Words) const {
    std::string Word = Words[static_cast<int>(Value)].str();
    get(Key, Word);
    const size_t Index = llvm::find(Words, Word) - Words.begin();
    if (require(Index < Words.size(), Key,
                "must be one of " + llvm::join(Words, ", ")))
      Value = static_cast<Enum>(Index);
  }

  void bytes(StringRef Key, std::string &Value) const {
    get(Key, Value);
    const std::string Exact = Key.str() + "_base64";
    std::vector<char> Decoded;
    if (const std::optional<StringRef> Encoded = Object.getString(Exact))
      if (require(!errorToBool(llvm::decodeBase64(*Encoded, Decoded)), Exact,
                  "is not base64"))
        Value.assign(Decoded.begin(), Decoded.end());
  }

  void place(Location &Where) const {
    bytes("file", Where.File);
    get("line", Where.Line);
    get("column", Where.Column);
  }

  void placeInProject(Location &Where) const {
    place(Where);
    requireInProject(Where.File);
  }

  void lines(LineRange &Range) const {
    bytes("file", Range.File);
    get("line", Range.First);
    Range.Last = Range.First;
    get("end_line", Range.Last);
  }

  void patch(Patch &Change, std::string &Diff) const {
    bytes("diff", Diff);
    std::vector<Edit> Edits;
    objects("edits", [&](const ReportFields &Item) {
      Edit &Edit = Edits.emplace_back();
      Item.bytes("file", Edit.File);
      Item.require(!Edit.File.empty(), "file", "must be given");
      Item.requireInProject(Edit.File);
      Item.get("offset", Edit.Offset);
      Item.get("length", Edit.Length);
      Item.bytes("text", Edit.Text);
    });
    std::optional<Patch> Sorted = makePatch(std::move(Edits));
    if (require(Sorted.has_value(), "edits", "overlap"))
      Change = std::move(*Sorted);
  }

  template <class Reader> void object(StringRef Key, Reader Read) const {
    if (const llvm::json::Value *Found = find(Key))
      visit(*Found, Key, Read);
  }

  template <class Reader> void objects(StringRef Key, Reader Read) const {
    const llvm::json::Value *Found = find(Key);
    if (Found && require(Found->getAsArray(), Key, "must be an array"))
      for (const auto &[Index, Item] : llvm::enumerate(*Found->getAsArray()))
        visit(Item, format("{0}[{1}]", Key, Index), Read);
  }

  bool require(bool Holds, StringRef Key, StringRef Problem) const {
    if (!Holds && Fault.empty())
      Fault = format("'{0}{1}' {2}", Path, Key, Problem);
    return Holds;
  }

private:
  void requireInProject(StringRef File) const {
    require(staysUnderRoot(File), "file", "must be a path within the project");
  }

  const llvm::json::Value *find(StringRef Key) const {
    const llvm::json::Value *Found = Object.get(Key);
    return Found && !Found->getAsNull() ? Found : nullptr;
  }

  template <class Reader>
  void visit(const llvm::json::Value &Value, StringRef Key, Reader Read) const {
    if (require(Value.getAsObject(), Key, "must be an object"))
      Read(ReportFields(*Value.getAsObject(), Path + Key.str() + '.', Fault));
  }

  const llvm::json::Object &Object;
  std::string Path;
  std::string &Fault;
};

void readStoredFix(const ReportFields &Fields, Fix &Found) {
  Fields.get("complete", Found.Complete);
  Fields.get("validated", Found.Validated);
  Fields.word("confidence", Found.Sure, ConfidenceWords);
  Fields.word("severity", Found.Level, SeverityWords);
  Fields.get("reason", Found.Reason);
  Fields.get("check", Found.Check);
  Fields.get("patterns", Found.Patterns);
  Fields.get("message", Found.Message);
  Fields.get("mends", Found.Mends);
  Fields.get("notes", Found.Notes);
  Fields.get("score", Found.Score);
  Fields.get("factors", Found.Basis);
  Fields.get("grounds", Found.Grounds);
  Fields.get("alike", Found.Alike);
  Fields.get("behaviour", Found.Behaviour);
  Fields.get("undoes_change", Found.UndoesChange);
  Fields.get("probability", Found.Probability);
  Fields.place(Found.Where);
}

void readStoredFailure(const ReportFields &Fields, TestFailure &Failed) {
  Fields.get("test", Failed.Test);
  // A kind that a later version tells apart is still a way to fail.
  std::string Word;
  Fields.get("kind", Word);
  if (const StringRef *Known = llvm::find(FailureKindWords, Word);
      Known != std::end(FailureKindWords))
    Failed.Kind = static_cast<FailureKind>(Known - FailureKindWords);
  Fields.placeInProject(Failed.Where);
  Fields.get("message", Failed.Message);
  Fields.get("expected", Failed.ExpectedValue);
  Fields.get("actual", Failed.ActualValue);
  Fields.objects("frames", [&](const ReportFields &Item) {
    Item.placeInProject(Failed.Frames.emplace_back());
  });
  Fields.get("command", Failed.Command);
}

void readStoredDiagnosis(const ReportFields &Fields, StoredReport &Stored) {
  Diagnosis &Read = Stored.Summary.Diagnosed.emplace();
  Fields.get("summary", Read.Summary);
  // The causes that a later version tells apart are all kinds of bug.
  std::string Word;
  Fields.get("cause", Word);
  if (const StringRef *Known = llvm::find(CauseWords, Word);
      Known != std::end(CauseWords))
    Read.Why = static_cast<Cause>(Known - CauseWords);
  Fields.get("base", Read.Base);
  Fields.objects("culprits", [&](const ReportFields &Item) {
    Item.lines(Read.Culprits.emplace_back());
  });
  Fields.object("revert", [&](const ReportFields &Item) {
    Item.patch(Read.Revert, Stored.RevertDiff);
  });
  Fields.objects("flow", [&](const ReportFields &Item) {
    FlowStep &Step = Read.Flow.emplace_back();
    Item.place(Step.Where);
    Item.get("message", Step.Message);
  });
}

void readStoredUpdate(const ReportFields &Fields, StoredReport &Stored) {
  TestUpdate &Update = Stored.Summary.TestUpdates.emplace_back();
  Fields.get("tests", Update.Tests);
  Fields.get("validated", Update.Validated);
  Fields.get("message", Update.Message);
  Fields.placeInProject(Update.Where);
  Fields.patch(Update.Change, Stored.UpdateDiffs.emplace_back());
}

void readStoredSuspect(const ReportFields &Fields, Suspect &Place) {
  Fields.place(Place.Where);
  Fields.get("score", Place.Score);
  Fields.get("observed", Place.Observed);
  Fields.get("reasons", Place.Reasons);
  Fields.get("function", Place.Function);
  Fields.object("function_lines", [&](const ReportFields &Item) {
    Item.lines(Place.FunctionLines);
  });
  Fields.get("factors", Place.Basis);
}

void readStoredReport(const ReportFields &Top, StoredReport &Stored) {
  Report &Result = Stored.Summary;
  Top.word("status", Result.Result, StatusWords);
  Top.get("error", Stored.ErrorText);
  Top.object("diagnosis", [&](const ReportFields &Fields) {
    readStoredDiagnosis(Fields, Stored);
  });
  Top.object("tests", [&](const ReportFields &Tests) {
    Tests.get("total", Result.TotalTests);
    Tests.get("passing", Result.PassingTests);
    Tests.get("failing", Result.Failing);
    Tests.get("flaky", Result.Flaky);
  });
  Top.objects("failures", [&](const ReportFields &Item) {
    readStoredFailure(Item, Result.Failures.emplace_back());
  });
  Top.get("timed_out", Result.TimedOut);
  Top.objects("fixes", [&](const ReportFields &Item) {
    readStoredFix(Item, Result.Fixes.emplace_back());
    Item.patch(Result.Fixes.back().Change, Stored.Diffs.emplace_back());
  });
  Top.objects("test_updates", [&](const ReportFields &Item) {
    readStoredUpdate(Item, Stored);
  });
  Top.objects("suspects", [&](const ReportFields &Item) {
    readStoredSuspect(Item, Result.Suspects.emplace_back());
  });
  Top.get("skipped", Result.Skipped);
  Top.object("stats", [&](const ReportFields &Counts) {
    for (const auto &[Key, Member] : StatsKeys)
      Counts.get(Key, Result.Counts.*Member);
    Counts.get("survivor_scores", Result.Counts.SurvivorScores);
    Counts.get("seconds", Result.Counts.Seconds);
    Counts.get("validation_seconds", Result.Counts.ValidationSeconds);
    Counts.get("by_pattern", Result.Counts.ByPattern);
  });
  Top.get("shard", Result.Shard);
  Top.get("shards", Result.Shards);
  Top.bytes("root", Stored.Root);
  Top.bytes("root_in_repository", Stored.RootInRepository);
  Top.require(staysUnderRoot(Stored.RootInRepository), "root_in_repository",
              "must be a path within the repository");
  const auto ReadHashes = [&](StringRef Key, auto &ByFile) {
    Top.objects(Key, [&](const ReportFields &Item) {
      std::string File;
      Item.bytes("file", File);
      Item.get("sha256", ByFile[File]);
    });
  };
  ReadHashes("files", Stored.Hashes);
  ReadHashes("diagnosed_files", Stored.DiagnosedHashes);
}

bool holdsFilesOf(const StoredReport &Stored, StringRef Folder) {
  return llvm::all_of(Stored.Hashes, [&](const auto &Entry) {
    return llvm::sys::fs::exists(joinPath(Folder, Entry.first));
  });
}

std::optional<std::string> rootAtOrAbove(const StoredReport &Stored,
                                         StringRef Folder) {
  for (; !Folder.empty(); Folder = llvm::sys::path::parent_path(Folder)) {
    // A build folder may hold copies of sources. Inside the recorded root, only
    // a work tree of its own is another copy of the project.
    const bool Inside =
        !Stored.Root.empty() &&
        !relativePath(Stored.Root, Folder).value_or("").empty() &&
        workTreeOf(Folder) == workTreeOf(Stored.Root) &&
        holdsFilesOf(Stored, Stored.Root);
    if (!Inside && holdsFilesOf(Stored, Folder))
      return Folder.str();
    if (std::string Below = joinPath(Folder, Stored.RootInRepository);
        workTreeOf(Folder) == Folder && holdsFilesOf(Stored, Below))
      return Below;
  }
  return std::nullopt;
}

} // namespace

bool staysUnderRoot(StringRef File) {
  return !File.starts_with("/") && !File.contains('\0') &&
         !llvm::is_contained(llvm::split(File, '/'), "..");
}

Expected<StoredReport> parseReport(StringRef Text, StringRef Name) {
  Expected<llvm::json::Value> Json = parseJsonText(Text);
  if (!Json)
    return fail("'{0}' is not a report, which --report writes as JSON: {1}",
                Name, toString(Json.takeError()));
  const llvm::json::Object *Top = Json->getAsObject();
  const int64_t Version = Top ? Top->getInteger("version").value_or(0) : 0;
  if (Version < 1)
    return fail("'{0}' is not a report: it has no 'version'; write one with "
                "--report",
                Name);
  if (Version > ReportVersion)
    return fail("'{0}' is a report of version {1}, and this program reads "
                "version {2}; upgrade clang-repair",
                Name, Version, ReportVersion);
  StoredReport Stored;
  std::string Fault;
  readStoredReport(ReportFields(*Top, "", Fault), Stored);
  if (!Fault.empty())
    return fail("'{0}' is a damaged report: {1}", Name, Fault);
  return Stored;
}

Expected<StoredReport> readReport(StringRef Path) {
  return parseReport(TRY(readInput(Path)), Path);
}

std::string findRoot(const StoredReport &Stored, StringRef ReportPath,
                     StringRef Directory) {
  const std::string Here = canonicalPath("/", Directory);
  const std::string Report = canonicalPath(Here, ReportPath);
  if (!Stored.Hashes.empty())
    for (StringRef Start :
         {StringRef(Here), llvm::sys::path::parent_path(Report)})
      if (std::optional<std::string> Root = rootAtOrAbove(Stored, Start))
        return *Root;
  return llvm::sys::fs::is_directory(Stored.Root)
             ? canonicalPath("/", Stored.Root)
             : Here;
}

Error checkFresh(const StoredReport &Stored, const Patch &Change,
                 const SourceFiles &Sources, StringRef What) {
  for (ArrayRef<Edit> Edits : editsByFile(Change)) {
    const std::string &File = Edits.front().File;
    const auto Tested = Stored.Hashes.find(File);
    if (Tested == Stored.Hashes.end() ||
        Tested->second != hashOf(TRY(Sources.get(File))->Text))
      return fail("'{0}' has changed since {1} was tested; run "
                  "clang-repair again",
                  joinPath(Sources.root(), File), What);
  }
  return Error::success();
}

} // namespace repair
