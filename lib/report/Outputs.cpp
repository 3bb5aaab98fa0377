#include "report/Outputs.h"

#include "report/Json.h"
#include "report/OutputFormats.h"
#include "report/Overwrite.h"
#include "report/Terminal.h"
#include "report/Wording.h"
#include "support/DiffParser.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>
#include <unistd.h>

namespace repair {
namespace {

struct OutputKind {
  StringRef Flag;
  std::string Options::*Path;
  /// Null for one that another part of the program writes.
  Expected<std::string> (*Render)(const Report &, const SourceFiles &,
                                  ReportKind);
};

constexpr OutputKind OutputKinds[] = {
    {"--report", &Options::ReportFile,
     [](const Report &Result, const SourceFiles &Sources, ReportKind) {
       return reportJson(Result, Sources);
     }},
    {"--diff", &Options::Diff,
     [](const Report &Result, const SourceFiles &Sources, ReportKind) {
       return diffOf(chosenPatch(Result), Sources);
     }},
    {"--export-fixes", &Options::ExportFixes,
     [](const Report &Result, const SourceFiles &Sources, ReportKind) {
       return fixesYaml(Result, Sources);
     }},
    {"--sarif", &Options::Sarif,
     [](const Report &Result, const SourceFiles &Sources, ReportKind) {
       return sarifLog(Result, Sources);
     }},
    {"--html", &Options::Html, htmlPage},
    {"--events", &Options::Events, nullptr},
    {"--dump-facts", &Options::DumpFacts, nullptr},
    {"--time-trace", &Options::TimeTrace, nullptr}};

/// Why the file could not be written, or "" if it could.
std::string obstacleToWriting(StringRef Path) {
  namespace fs = llvm::sys::fs;
  if (fs::is_directory(Path))
    return "it is a folder";
  StringRef Nearest = Path;
  while (Nearest != "/" && !fs::exists(Nearest))
    Nearest = llvm::sys::path::parent_path(Nearest);
  if (Nearest != Path && !fs::is_directory(Nearest))
    return format("'{0}' is not a folder", Nearest);
  if (::access(Nearest.str().c_str(), Nearest == Path ? W_OK : W_OK | X_OK) !=
      0)
    return llvm::errnoAsErrorCode().message();
  return "";
}

Error writeOutput(const OutputKind &Output, const Report &Result,
                  const SourceFiles &Sources, const Options &Opts,
                  llvm::raw_ostream &Out, ReportKind Kind) {
  const std::string &Path = Opts.*Output.Path;
  if (Path.empty() || !Output.Render)
    return Error::success();
  const std::string Text = TRY(Output.Render(Result, Sources, Kind));
  if (Path != "-")
    return writeFile(Path, Text);
  Out << Text;
  return Error::success();
}

Error warnOfTidying(const Report &Result, const SourceFiles &Sources,
                    TerminalView &Terminal) {
  for (const std::string &File :
       TRY(filesThatWouldBeTidied(chosenPatch(Result), Sources)))
    Terminal.warn(format("clang-apply-replacements also tidies the code around "
                         "the fix in '{0}', which was not tested; use --diff "
                         "or --fix for the exact text",
                         File));
  return Error::success();
}

/// Git takes a hunk with no context after it to be at the end of its file.
Error warnOfCutContext(const Report &Result, const SourceFiles &Sources,
                       TerminalView &Terminal) {
  const Patch Change = chosenPatch(Result);
  const std::vector<FileDiff> Files =
      TRY(parseUnifiedDiff(TRY(diffOf(Change, Sources))));
  for (const auto &[File, Edits] : llvm::zip(Files, editsByFile(Change))) {
    const unsigned Last = TRY(Sources.get(Edits[0].File))->Index.count();
    if (llvm::any_of(File.Hunks, [&](const Hunk &Part) {
          return Part.Body.back().Kind != ' ' &&
                 Part.Range.OldStart + Part.Range.OldCount <= Last;
        }))
      Terminal.warn(format("the diff leaves out a line of '{0}' that holds a "
                           "secret, so 'git apply' needs --unidiff-zero",
                           Edits[0].File));
  }
  return Error::success();
}

bool editsClash(const Edit &A, const Edit &B) {
  return A.Offset < B.end() && B.Offset < A.end() && A != B;
}

} // namespace

Error checkOverwrites(const Options &Opts) {
  for (const OutputKind &Output : OutputKinds)
    TRY(checkOverwrite(Output.Flag, Opts.*Output.Path, Opts));
  return Error::success();
}

llvm::raw_ostream &viewStream(const Options &Opts, llvm::raw_ostream &Out) {
  const bool OutIsTaken =
      llvm::any_of(OutputKinds, [&](const OutputKind &Output) {
        return Opts.*Output.Path == "-";
      });
  return OutIsTaken ? llvm::errs() : Out;
}

Error checkOutputs(const Options &Opts) {
  std::map<std::string, StringRef> Writers;
  for (const OutputKind &Output : OutputKinds) {
    const std::string &Path = Opts.*Output.Path;
    if (Path.empty() || Path == "/dev/null")
      continue;
    const std::string Real = Path == "-" ? Path : canonicalPath("/", Path);
    if (auto [Other, Fresh] = Writers.try_emplace(Real, Output.Flag); !Fresh)
      return fail("{0} and {1} both write to '{2}'; give each its own file",
                  Other->second, Output.Flag, Path);
    if (Path == "-")
      continue;
    if (const std::string Why = obstacleToWriting(joinPath("/", Path));
        !Why.empty())
      return fail("{0}: cannot write '{1}': {2}", Output.Flag, Path, Why);
  }
  return Error::success();
}

Error writeOutputs(const Report &Result, const SourceFiles &Sources,
                   const Options &Opts, llvm::raw_ostream &Out, ReportKind Kind,
                   const Report &Shown) {
  if (holdsFindings(Result))
    Kind = ReportKind::Findings;
  // The files come first, so that a closed pipe cannot lose them.
  Error Failures = Error::success();
  for (const OutputKind &Output : OutputKinds)
    Failures =
        joinErrors(std::move(Failures),
                   writeOutput(Output, Result, Sources, Opts, Out, Kind));
  if (Result.Result == Status::Error)
    return joinErrors(fail("{0}", explanationOf(Result)), std::move(Failures));

  TerminalView Terminal(Sources, Opts, viewStream(Opts, Out));
  if (Kind == ReportKind::Findings)
    Terminal.findings(Result);
  else if (Kind == ReportKind::Suspects)
    Terminal.suspects(Result, Shown);
  else
    Terminal.repairs(Result, Shown);
  if (!Opts.ExportFixes.empty())
    Failures = joinErrors(std::move(Failures),
                          warnOfTidying(Result, Sources, Terminal));
  if (!Opts.Diff.empty())
    Failures = joinErrors(std::move(Failures),
                          warnOfCutContext(Result, Sources, Terminal));
  Out.flush();
  return Failures;
}

void printCandidates(ArrayRef<Candidate> Candidates, const SourceFiles &Sources,
                     llvm::raw_ostream &Out) {
  TerminalView(Sources, Options(), Out).candidates(Candidates);
}

std::vector<const Fix *> chosenFixes(const Report &Result) {
  if (!holdsFindings(Result)) {
    for (const Fix &Found : Result.Fixes)
      if (Found.Complete)
        return {&Found};
    return {};
  }
  std::vector<const Fix *> Chosen;
  std::map<StringRef, std::vector<const Edit *>> Taken;
  auto Clashes = [&](const Edit &Part) {
    return llvm::any_of(Taken[Part.File], [&](const Edit *Other) {
      return editsClash(*Other, Part);
    });
  };
  for (const Fix &Found : Result.Fixes) {
    if (Found.Change.empty() || llvm::any_of(Found.Change, Clashes))
      continue;
    Chosen.push_back(&Found);
    for (const Edit &Edit : Found.Change)
      Taken[Edit.File].push_back(&Edit);
  }
  return Chosen;
}

Patch chosenPatch(const Report &Result) {
  std::set<Edit> Seen;
  std::vector<Edit> Edits;
  for (const Fix *Found : chosenFixes(Result))
    for (const Edit &Edit : Found->Change)
      if (Seen.insert(Edit).second)
        Edits.push_back(Edit);
  return makePatch(std::move(Edits)).value_or(Patch());
}

} // namespace repair
