#include "config/CommandLine.h"

#include "config/Commands.h"
#include "config/ConfigFile.h"
#include "config/OptionTable.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

namespace repair {

constexpr CommandInfo RepairCommands[] = {
    {"", ForRepair, "[PATH...] [-- FLAGS]",
     "Run the tests and, where some fail, find, confirm and rank fixes.\n"
     "PATHs limit which files may be edited."},
    {"apply", ForApply, "REPORT", "Apply a fix from an earlier run."},
    {"localize", ForLocalize, "[PATH...] [-- FLAGS]",
     "Print the suspicious statements, best first."},
    {"validate", ForValidate, "PATCH...",
     "Tell whether patches build, and which tests they mend or break."},
    {"lint", ForLint, "[PATH...] [-- FLAGS]",
     "Run static checks that have fix-its."},
    {"suggest", ForSuggest, "FILE...",
     "Turn fixes into suggestions on a pull request."},
    {"lsp", ForLsp, "", "Serve an editor on stdio, beside clangd."},
    {"merge", ForMerge, "REPORT...", "Join the reports of shards."},
};

constexpr ProgramInfo RepairProgram{
    "clang-repair", RepairCommands,
    "Exit status: 0 the tests pass, or done; 1 a complete fix is offered;\n"
    "2 it could not run; 3 no complete fix was found.\n"};

const ProgramInfo &repairProgram() { return RepairProgram; }

unsigned availableCores() {
  const unsigned Cores = llvm::hardware_concurrency().compute_thread_count();
  const std::string Limit =
      llvm::expectedToOptional(readFile("/sys/fs/cgroup/cpu.max")).value_or("");
  auto [QuotaText, PeriodText] = StringRef(Limit).trim().split(' ');
  uint64_t Quota = 0, Period = 0;
  if (QuotaText.getAsInteger(10, Quota) ||
      PeriodText.getAsInteger(10, Period) || Period == 0)
    return Cores;
  return std::clamp<uint64_t>((Quota + Period - 1) / Period, 1, Cores);
}

static bool takesSources(const CommandInfo &Chosen) {
  return Chosen.Operands.contains("PATH");
}

static Error setPaths(const CommandInfo &Chosen, const Arguments &Given,
                      Options &Opts) {
  for (const std::string &Operand : Given.Operands) {
    Opts.Paths.push_back(Operand == "-" ? Operand
                                        : joinPath(Opts.Directory, Operand));
    if (!takesSources(Chosen) || llvm::sys::fs::exists(Opts.Paths.back()))
      continue;
    if (std::string Nearest = RepairProgram.nearestCommand(Operand);
        Chosen.Name.empty() && !Nearest.empty())
      return fail("'{0}' is no file or subcommand; did you mean '{1}'?",
                  Operand, Nearest);
    return fail("there is no file or folder '{0}'", Operand);
  }
  return Error::success();
}

/// The value of a flag that says where the configuration is, or "".
static Expected<std::string> earlyPath(const Arguments &Given, StringRef Name,
                                       StringRef Directory) {
  const Flag *Found = Given.find(Name);
  if (!Found)
    return "";
  TRY(applyFlags(*Found, Directory));
  return Found->Row->Value.Get().front();
}

static Error configure(const CommandInfo &Chosen, const Arguments &Given,
                       const OptionTable &Table, Options &Opts) {
  Opts.ConfigFile = TRY(earlyPath(Given, "config-file", Opts.Directory));
  if (Opts.ConfigFile.empty())
    Opts.ConfigFile = findConfigFile(
        takesSources(Chosen) && !Opts.Paths.empty() ? Opts.Paths.front() : "",
        TRY(earlyPath(Given, "build-dir", Opts.Directory)), Opts.Directory);
  if (!Opts.ConfigFile.empty())
    TRY(readConfigFile(Opts.ConfigFile, Table));
  return applyFlags(Given.Flags, Opts.Directory);
}

static Error checkConflicts(const Options &Opts) {
  if (Opts.ApplyFix && Opts.DryRun)
    return fail("--dry-run confirms no fix for --fix to apply; drop one");
  std::map<StringRef, StringRef> Writers;
  for (auto [Name, Path] :
       {std::pair<StringRef, StringRef>{"export-fixes", Opts.ExportFixes},
        {"diff", Opts.Diff},
        {"sarif", Opts.Sarif},
        {"html", Opts.Html},
        {"report", Opts.ReportFile},
        {"time-trace", Opts.TimeTrace}}) {
    if (Path.empty() || Path == "/dev/null")
      continue;
    if (auto [Other, New] = Writers.emplace(Path, Name); !New)
      return fail("--{0} and --{1} both write to '{2}'; give each its own file",
                  Other->second, Name, Path);
  }
  return Error::success();
}

Expected<Request> parseCommandLine(ArrayRef<std::string> Words,
                                   std::string Directory, Environment Env) {
  Request Asked;
  Options &Opts = Asked.Opts;
  Opts.Directory = std::move(Directory);
  Opts.Env = std::move(Env);
  Opts.Jobs = 0;
  const OptionTable Table = optionTable(Opts);

  Arguments Given = TRY(splitArguments(Words, Table));
  const CommandInfo &Chosen = RepairProgram.takeCommand(Given);
  Asked.Subcommand = Chosen.Name;
  Asked.Answer = RepairProgram.answer(Chosen, Given, Table);
  if (Asked.Answer)
    return Asked;

  TRY(RepairProgram.checkFlags(Chosen, Given));
  TRY(setPaths(Chosen, Given, Opts));
  Opts.CompilerFlags = Given.Rest;
  TRY(configure(Chosen, Given, Table, Opts));
  if (Opts.DumpConfig) {
    Asked.Answer = dumpConfig(Table);
    return Asked;
  }

  TRY(RepairProgram.checkOperands(Chosen, Given));
  TRY(checkConflicts(Opts));
  if (Opts.Jobs == 0)
    Opts.Jobs = availableCores();
  // The checks belong to `lint`, but are listed without it too.
  if (Opts.Lint.ListChecks && !Opts.ListPatterns)
    Asked.Subcommand = "lint";
  return Asked;
}

} // namespace repair
