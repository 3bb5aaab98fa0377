#include "report/PatchFile.h"

#include "report/Disclosure.h"
#include "report/Json.h"
#include "report/Observation.h"
#include "report/PatchReader.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "support/Input.h"
#include "support/Masking.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <set>

namespace repair {

Expected<std::string> PatchReader::locate(StringRef Path) const {
  const std::string Root = canonicalPath("/", Sources.root());
  auto Usable = [&](const std::string &File) {
    // The repository's own files hold credentials and hooks, not sources.
    return !llvm::is_contained(llvm::split(File, '/'), ".git") &&
           !StringRef(File).contains('\0') &&
           (ReadOpts.Supply
                ? ReadOpts.Supply(File)
                : llvm::sys::fs::is_regular_file(joinPath(Root, File)));
  };
  const std::string Real = canonicalPath(Root, Path);
  if (const std::optional<std::string> File = relativePath(Root, Real)) {
    if (Usable(*File))
      return *File;
    if (auto Below = relativePath(
            Root, canonicalPath(joinPath(Root, ReadOpts.Folder), Path));
        Below && Usable(*Below))
      return *Below;
    return fail("the project has no source file '{0}'", Path);
  }
  // A tool that ran in a container or on another machine saw another root.
  if (Path.starts_with("/") && !llvm::sys::fs::exists(Real))
    for (StringRef Tail = StringRef(Real).drop_front(); !Tail.empty();
         Tail = Tail.split('/').second)
      if (auto File = relativePath(Root, canonicalPath(Root, Tail));
          File && Usable(*File))
        return *File;
  return fail("'{0}' lies outside the project", Path);
}

Expected<Location> PatchReader::locationOf(StringRef File,
                                           size_t Offset) const {
  const SourceFile *Source = TRY(Sources.get(File));
  Offset = std::min(Offset, Source->Text.size());
  return Location{File.str(), Source->Index.lineOf(Offset),
                  Source->Index.columnOf(Offset)};
}

void PatchReader::add(Fix Found, std::vector<Edit> Edits) {
  std::optional<Patch> Change = makePatch(std::move(Edits));
  if (!Change) {
    refuse(Found, fail("its edits overlap"));
    return;
  }
  if (Error Why = applyPatch(*Change, Sources).takeError()) {
    addStale(std::move(Found), "", std::move(Why));
    return;
  }
  Found.Change = std::move(*Change);
  if (Found.Where.File.empty() && !Found.Change.empty())
    Found.Where =
        cantFail(locationOf(Found.Change[0].File, Found.Change[0].Offset));
  Result.Fixes.push_back(std::move(Found));
}

void PatchReader::addStale(Fix Found, std::string Diff, Error Why) {
  Result.Stale.push_back({std::move(Found), std::move(Diff),
                          toString(std::move(Why)), Result.Fixes.size()});
}

void PatchReader::refuse(const Fix &Found, Error Why) {
  const std::string Rule = ruleOf(Found);
  Result.Refused.push_back((Rule.empty() ? "" : Rule + ": ") +
                           toString(std::move(Why)));
}

/// The folder, seen from the reader's root, that a report's paths start from.
static std::string baseOfReport(const PatchReader &Reader,
                                const StoredReport &Stored) {
  auto Holds = [&](StringRef Base) {
    return llvm::all_of(Stored.Hashes, [&](const auto &Entry) {
      return !errorToBool(
          Reader.locate(joinPath(Base, Entry.first)).takeError());
    });
  };
  return !Stored.RootInRepository.empty() && Holds(Stored.RootInRepository)
             ? Stored.RootInRepository
             : "";
}

/// Whether the edits still stand as they are. They get the reader's file names.
static Expected<bool> editsAreFresh(const PatchReader &Reader,
                                    const StoredReport &Stored, StringRef Base,
                                    Patch &Change) {
  std::map<std::string, std::string> Renamed;
  bool Fresh = true;
  for (Edit &Edit : Change) {
    auto [Name, First] = Renamed.try_emplace(Edit.File);
    if (First) {
      Name->second = TRY(Reader.locate(joinPath(Base, Edit.File)));
      const auto Tested = Stored.Hashes.find(Edit.File);
      Fresh &=
          Tested != Stored.Hashes.end() &&
          Tested->second == hashOf(TRY(Reader.Sources.get(Name->second))->Text);
    }
    Edit.File = Name->second;
  }
  return Fresh;
}

static Error addReportedFix(PatchReader &Reader, const StoredReport &Stored,
                            StringRef Base, size_t Index) {
  Fix Found = Stored.Summary.Fixes[Index];
  const std::string &Diff = Stored.Diffs[Index];
  Patch Change = std::exchange(Found.Change, {});
  if (!Found.Where.File.empty())
    Found.Where.File = TRY(Reader.locate(joinPath(Base, Found.Where.File)));
  const bool Fresh = TRY(editsAreFresh(Reader, Stored, Base, Change));
  if (!Fresh || (Change.empty() && !Diff.empty())) {
    Expected<Patch> Moved = Reader.wholeDiff(Diff, Base);
    if (!Moved && !Moved.errorIsA<StaleHunk>())
      return Moved.takeError();
    if (!Moved) {
      Reader.addStale(Found, Diff, Moved.takeError());
      return Error::success();
    }
    Change = std::move(*Moved);
    Found.Where = {};
  }
  if (!Fresh)
    Found.Notes.emplace_back("it was tested on another version of the file, "
                             "in which the lines around it are the same");
  Reader.add(std::move(Found), std::move(Change));
  return Error::success();
}

static void addReportedFixes(PatchReader &Reader, const StoredReport &Stored) {
  Reader.Result.Kind = PatchFile::Json;
  Reader.Result.Alternatives = !holdsFindings(Stored.Summary);
  Reader.Result.PassingTests = Stored.Summary.PassingTests;
  Reader.Result.Ended = Stored.Summary.Result;
  Reader.Result.ErrorText = Stored.ErrorText;
  const std::string Base = baseOfReport(Reader, Stored);
  for (const auto &[Index, Found] : llvm::enumerate(Stored.Summary.Fixes))
    if (Error Why = addReportedFix(Reader, Stored, Base, Index))
      Reader.refuse(Found, std::move(Why));
}

static PatchFile::Format formatOfPatch(StringRef Text) {
  if (Text.ltrim().starts_with("{"))
    return Text.contains("\"MainSourceFile\"") && !Text.contains("\"fixes\"")
               ? PatchFile::Yaml
               : PatchFile::Json;
  const llvm::Regex Key("^(MainSourceFile|Diagnostics|Replacements):",
                        llvm::Regex::Newline);
  return Key.match(Text) && !Text.contains("\n+++ ") ? PatchFile::Yaml
                                                     : PatchFile::Diff;
}

/// A stored fix may be from an earlier version, or from another tool.
static void fitFixesToShow(PatchFile &Read, const SourceFiles &Sources) {
  std::set<std::string> Files;
  for (const Fix &Found : Read.Fixes)
    for (const Edit &Part : Found.Change)
      if (Files.insert(Part.File).second)
        rememberSecretsIn(cantFail(Sources.get(Part.File))->Text);
  auto Fit = [&](Fix &Found) {
    if (StringRef(Found.Message).contains(" should "))
      wordAsObserved(Found, Sources);
    screenForSecrets(Found, Sources);
  };
  llvm::for_each(Read.Fixes, Fit);
  for (StaleFix &Stale : Read.Stale) {
    rememberSecretsIn(Stale.Diff);
    Fit(Stale.Found);
    if (!findSecrets(Stale.Diff, TextKind::Code).empty()) {
      Stale.Diff.clear();
      Stale.Found.Notes.emplace_back(WithheldNote);
    }
  }
}

Expected<PatchFile> readPatchFile(StringRef Path, const SourceFiles &Sources,
                                  const PatchFileOptions &ReadOpts) {
  return parsePatchFile(TRY(readInput(Path)), Path, Sources, ReadOpts);
}

Expected<PatchFile> parsePatchFile(StringRef Text, StringRef Path,
                                   const SourceFiles &Sources,
                                   const PatchFileOptions &ReadOpts) {
  PatchReader Reader{Sources, ReadOpts};
  const PatchFile::Format Kind = formatOfPatch(Text);
  if (Kind == PatchFile::Json)
    addReportedFixes(Reader, TRY(parseReport(Text, Path)));
  else if (Error Why =
               Kind == PatchFile::Yaml
                   ? Reader.readYaml(Text)
                   : Reader.readDiff(Text, llvm::sys::path::filename(Path)))
    return fail("cannot read '{0}': {1}", Path, toString(std::move(Why)));
  if (ReadOpts.ForShowing)
    fitFixesToShow(Reader.Result, Sources);
  return std::move(Reader.Result);
}

Expected<Patch> patchFromDiff(StringRef Diff, const SourceFiles &Sources) {
  return PatchReader{Sources, {}}.wholeDiff(Diff);
}

Expected<std::vector<Fix>> readFixes(StringRef Path,
                                     const SourceFiles &Sources) {
  PatchFile Read = TRY(readPatchFile(Path, Sources));
  if (!Read.Refused.empty())
    return fail("cannot use '{0}': {1}", Path, Read.Refused.front());
  if (!Read.Stale.empty())
    return fail("'{0}' does not apply: {1}", Path, Read.Stale.front().Why);
  return std::move(Read.Fixes);
}

} // namespace repair
