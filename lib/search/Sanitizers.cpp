#include "search/Sanitizers.h"

#include "support/Parallel.h"
#include "validate/Testbed.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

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
                             .Quick = true},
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

Expected<FileTexts> Sanitizers::originalOf(FileTexts Patched) const {
  for (auto &[File, Text] : Patched)
    Text = TRY(Open.Sources->get(File))->Text;
  return Patched;
}

Error Sanitizers::compare(const Attempts &Survivors, const Deadline &Until) {
  using Build = decltype(Found)::value_type;
  std::vector<Build *> Due;
  const auto BuildOf = [&](FileTexts Files) -> const Build * {
    const auto [Known, IsNew] = Found.try_emplace(std::move(Files));
    if (IsNew)
      Due.push_back(&*Known);
    return &*Known;
  };
  std::vector<const Build *> Patched, Originals;
  for (const Attempt *Each : Survivors)
    Patched.push_back(
        BuildOf(TRY(applyPatch(Each->What.Change, *Open.Sources))));
  for (const Build *Each : Patched)
    Originals.push_back(BuildOf(TRY(originalOf(Each->first))));

  TRY(parallelFor(
      Due.size(), Open.Opts.Jobs, [&](size_t Index, unsigned) -> Error {
        Due[Index]->second = TRY(objectionsTo(Open, Due[Index]->first, Until));
        return Error::success();
      }));
  for (auto [Each, Before, After] : llvm::zip(Survivors, Originals, Patched))
    if (Before->second && After->second && !Until.expired())
      noteNewObjections(*Before->second, *After->second, *Each);
  return Error::success();
}

} // namespace repair
