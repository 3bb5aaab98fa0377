// Comparing survivors with the original under warnings and sanitizers.

#include "search/Challenge.h"
#include "support/Parallel.h"
#include "validate/Testbed.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace repair {
namespace {

/// Messages without what moves with an edit or a run, so that they compare.
struct Objections {
  std::multiset<std::string> Warnings;
  std::set<std::string> Reports;
};

/// "signed integer overflow", "heap-buffer-overflow".
std::optional<std::string> sanitizerReportIn(StringRef Output) {
  if (StringRef Kind = Output.split("ERROR: AddressSanitizer: ").second;
      !Kind.empty())
    return llvm::getToken(Kind).first.str();
  if (StringRef Kind = Output.split(": runtime error: ").second; !Kind.empty())
    return Kind.take_front(Kind.find_first_of(":'-0123456789\n")).trim().str();
  return std::nullopt;
}

/// Nothing if it cannot be built so.
Expected<std::optional<Objections>>
objectionsTo(const Session &Open, FileTexts Files, const Deadline &Until) {
  constexpr size_t MaxFailing = 8;
  const std::string Sanitize = "-fsanitize=address,undefined";
  const Goal Whole = Open.wholeSuite();
  const auto Failing = ArrayRef(Whole.Failing).take_front(MaxFailing);
  const BuildResult Made =
      TRY(Open.Space->build({.Files = std::move(Files),
                             .Programs = Open.testbed().programsOf(Failing),
                             .CompileFlags = {"-O0", "-g0", "-Wall", "-Wextra",
                                              "-Wno-error", Sanitize},
                             .LinkFlags = {Sanitize},
                             .Quick = true,
                             .Jobs = Open.Opts.Jobs},
                            Until));
  if (!Made.Built)
    return std::nullopt;

  Objections Found;
  for (StringRef Line : llvm::split(Made.Diagnostics, '\n'))
    if (StringRef Text = Line.split(": warning: ").second; !Text.empty())
      Found.Warnings.insert(Text.str());
  const auto Box = TRY(Open.Space->sandbox(Made.Built));
  for (TestId Id : Failing) {
    const TestResult Ran =
        TRY(Open.Tests->run(*Box, Id, Until, [](Command &What) {
          What.Env["ASAN_OPTIONS"] =
              "detect_leaks=0:symbolize=0:detect_container_overflow=0:"
              "verify_asan_link_order=0:hard_rss_limit_mb=2048";
          What.Env["UBSAN_OPTIONS"] = "halt_on_error=1:symbolize=0";
          // The shadow memory counts against any limit on address space.
          What.Limit.MemoryBytes = 0;
        }));
    if (const std::optional<std::string> Kind = sanitizerReportIn(Ran.Output))
      Found.Reports.insert(*Kind);
  }
  return Found;
}

void noteNewObjections(const Objections &Original, const Objections &Patched,
                       Attempt &Survivor) {
  std::vector<std::string> Warnings, Reports;
  std::ranges::set_difference(Patched.Warnings, Original.Warnings,
                              std::back_inserter(Warnings));
  std::ranges::set_difference(Patched.Reports, Original.Reports,
                              std::back_inserter(Reports));
  // A warning that is only reworded is not new.
  Survivor.Tried.Warns = Patched.Warnings.size() > Original.Warnings.size();
  Survivor.Tried.Misbehaves = !Reports.empty();
  if (Survivor.Tried.Warns)
    Survivor.Notes.push_back("it adds a warning: " + Warnings.front());
  if (Survivor.Tried.Misbehaves)
    Survivor.Notes.push_back("with it, a sanitizer reports " + Reports.front());
}

} // namespace

Error compareUnderSanitizers(const Session &Open, const Attempts &Survivors,
                             const Deadline &Until) {
  // Each survivor's files, and then those files as they are, once for each set.
  std::vector<FileTexts> Builds;
  for (const Attempt *Each : Survivors)
    Builds.push_back(TRY(applyPatch(Each->What.Change, *Open.Sources)));
  std::vector<size_t> OriginalOf;
  for (size_t Index = 0; Index < Survivors.size(); ++Index) {
    FileTexts Original = Builds[Index];
    for (auto &[File, Text] : Original)
      Text = TRY(Open.Sources->get(File))->Text;
    OriginalOf.push_back(llvm::find(Builds, Original) - Builds.begin());
    if (OriginalOf.back() == Builds.size())
      Builds.push_back(std::move(Original));
  }

  std::vector<std::optional<Objections>> Found(Builds.size());
  TRY(parallelFor(
      Builds.size(), Open.Opts.Jobs, [&](size_t Index, unsigned) -> Error {
        Found[Index] = TRY(objectionsTo(Open, Builds[Index], Until));
        return Error::success();
      }));
  for (auto [Index, Each] : llvm::enumerate(Survivors))
    if (Found[Index] && Found[OriginalOf[Index]] && !Until.expired())
      noteNewObjections(*Found[OriginalOf[Index]], *Found[Index], *Each);
  return Error::success();
}

} // namespace repair
