#include "bench/BenchOptions.h"

#include "bench/Summary.h"
#include "config/Commands.h"

namespace repair::bench {

enum BenchUse : unsigned {
  InTop = 1 << 0,
  InBreak = 1 << 1,
  InReplay = 1 << 2,
  InRun = 1 << 3,
  InFeatures = 1 << 4,
  InSpeed = 1 << 5,
  InFit = 1 << 6,
  InMine = 1 << 7,
  InMaking = InBreak | InReplay,
  InRunning = InRun | InReplay,
  InAny = ~InTop,
};

constexpr CommandInfo BenchCommands[] = {
    {"", InTop, "SUBCOMMAND", "Measure clang-repair."},
    {"break", InBreak, "SOURCE",
     "Seed faults in a copy of a project whose tests pass."},
    {"replay", InReplay, "REPOSITORY [COMMIT|RANGE...]",
     "Repair the bugs or the changes in a repository's history."},
    {"mine", InMine, "REPOSITORY [COMMIT|RANGE...]",
     "Tell which of a repository's small fixes the patterns reach."},
    {"run", InRun, "CASES", "Repair a folder of cases and score the fixes."},
    {"features", InFeatures, "[FILE[:LINE]...]",
     "List the language features of code, a test or a fix."},
    {"speed", InSpeed, "[CASE]",
     "Compare the fast validator with the plain one."},
    {"fit", InFit, "CASES...",
     "Tell from stored results what each signal adds, and fit its weight."},
};

constexpr ProgramInfo BenchProgram{
    "clang-repair-bench", BenchCommands,
    "Arguments after -- are clang-repair's, such as -- --time-limit=60.\n"
    "For mine they are the compiler's, such as -- -DHAVE_ZLIB.\n"};

static OptionTable caseOptions(BenchOptions &Opts) {
  using namespace takes;
  return {
      {"output", path(Opts.Output, "DIR"), InMaking,
       "The folder to write the cases to.", "o"},
      {"configure-arg", list(Opts.ConfigureArgs, "ARG"), InMaking,
       "An argument for CMake or Meson, such as -DBUILD_TESTS=ON."},
      {"setup", list(Opts.Setup, "CMD"), InMaking,
       "A shell command that builds the project from its root, instead of "
       "CMake or Meson."},
      {"build", text(Opts.Build, "DIR"), InMaking,
       "Where --setup puts compile_commands.json, from the root."},
      {"count", number(Opts.Count, 1), InBreak, "How many cases."},
      {"edits", number(Opts.Edits, 1), InBreak, "How many faults in each."},
      {"granularity",
       choice(Opts.Granularity,
              {"line", "like-for-like", "operator", "pattern"}),
       InBreak, "What one fault changes."},
      {"commits", list(Opts.Commits, "COMMIT|RANGE"), InBreak,
       "Seed slips in the lines that these commits of SOURCE wrote."},
      {"kind", choice(Opts.Kind, {"fix", "regression", "intended-change"}),
       InReplay, "Which cases to make."},
      {"max-change-lines", number(Opts.MaxChangeLines, 1), InMaking,
       "The most source lines that a case's change adds and removes."},
      {"max-lines", number(Opts.MaxLines, 1), InReplay | InMine,
       "In a range, the most source lines that a fix adds and removes."},
      {"max-places", number(Opts.MaxPlaces, 1), InReplay | InMine,
       "In a range, the most places that a fix changes."},
      {"limit", number(Opts.Limit, 1), InReplay | InMine,
       "Take only this many cases, newest first."},
      {"test-files", regex(Opts.TestFiles), InMaking | InMine,
       "Which paths are tests."},
      {"list", toggle(Opts.List), InReplay, "List the commits and build none."},
      {"run", toggle(Opts.Run), InReplay,
       "Repair the cases once they are made."},
  };
}

static OptionTable measuringOptions(BenchOptions &Opts) {
  using namespace takes;
  return {
      {"tool", path(Opts.Tool, "PROGRAM"), InRunning,
       "The clang-repair to measure. Without it: the one beside this program."},
      {"results", path(Opts.Results, "DIR"), InRunning,
       "Where results are kept, to resume from. Without it: 'results' among "
       "the cases."},
      {"only", regex(Opts.Only), InRun, "Take the cases whose names match."},
      {"parallel", number(Opts.Parallel, 1), InRunning,
       "How many cases at once."},
      {"features", toggle(Opts.Features), InRunning,
       "Find the language features of each case."},
      {"by", list(Opts.SplitBy, llvm::join(splitNames(), "|")), InRunning,
       "Split the table."},
      {"summary-only", toggle(Opts.SummaryOnly), InRun,
       "Sum up the stored results and run nothing."},
      {"dump-facts", path(Opts.DumpFacts, "FILE"), InMine,
       "Write the facts of the candidates, to train the ranker on."},
      {"test", list(Opts.TestNames, "NAME"), InFeatures, "A test case."},
      {"fix", list(Opts.FixFiles, "FILE"), InFeatures,
       "A diff, fixes YAML or report: the code round its first fix."},
      {"candidates", number(Opts.Candidates, 1), InSpeed,
       "How many of the highest-scoring candidates to take."},
      {"evenly", toggle(Opts.Evenly), InSpeed,
       "Draw them at random from those of all lines that a failing test runs."},
      {"sample", number(Opts.Sample, 1), InSpeed,
       "How many of them the plain validator is timed on."},
  };
}

static OptionTable benchOptionTable(BenchOptions &Opts) {
  using namespace takes;
  OptionTable Table;
  addSection(Table, "Making cases", caseOptions(Opts));
  addSection(Table, "Measuring", measuringOptions(Opts));
  addSection(
      Table, "General",
      {{"seed", number(Opts.Seed), InBreak | InSpeed, "The random seed."},
       {"setup-limit", seconds(Opts.SetupLimit), InMaking | InRun | InSpeed,
        "How long a case's set-up, or a measurement, may take. Without it: ten "
        "times --time-limit, and a minute."},
       {"json", path(Opts.Json, "FILE"),
        InRunning | InFeatures | InSpeed | InFit | InMine,
        "Write the result as JSON; '-' prints it instead of the table."},
       {"verbose", toggle(Opts.Verbose), InAny, "Say more on stderr.", "v"},
       {"quiet", toggle(Opts.Quiet), InAny, "Show no progress.", "q"}});
  addSection(Table, "General", helpOptions());
  return Table;
}

static Error checkBenchOptions(const CommandInfo &Subcommand,
                               const BenchOptions &Opts) {
  if ((Subcommand.Bit & InMaking) && Opts.Output.empty() && !Opts.List)
    return fail("name a folder for the cases with --output=DIR");
  if (!Opts.Setup.empty() && !Opts.ConfigureArgs.empty())
    return fail("--setup replaces the step that takes --configure-arg; put the "
                "argument in the command");
  for (const std::string &Name : Opts.SplitBy)
    if (!llvm::is_contained(splitNames(), Name))
      return fail("'--by' takes one of {0}, not '{1}'",
                  llvm::join(splitNames(), ", "), Name);
  return Error::success();
}

static Error missingSubcommand(const ParsedArguments &Args) {
  if (Args.Operands.empty())
    return fail("name a subcommand; --help lists them");
  const std::string &Typed = Args.Operands.front();
  if (std::string Near = BenchProgram.nearestCommand(Typed); !Near.empty())
    return fail("unknown subcommand '{0}'; did you mean '{1}'?", Typed, Near);
  return fail("unknown subcommand '{0}'; --help lists them", Typed);
}

Expected<BenchRequest> parseBenchCommandLine(ArrayRef<std::string> Words,
                                             std::string Directory,
                                             Environment Env) {
  BenchRequest Parsed;
  BenchOptions &Opts = Parsed.Opts;
  Opts.Directory = std::move(Directory);
  Opts.Env = std::move(Env);
  const OptionTable Table = benchOptionTable(Opts);

  ParsedArguments Args = TRY(splitArguments(Words, Table));
  const CommandInfo &Subcommand = BenchProgram.takeCommand(Args);
  Parsed.Subcommand = Subcommand.Name;
  Parsed.Answer = BenchProgram.answer(Subcommand, Args, Table);
  if (Parsed.Answer)
    return Parsed;
  if (Subcommand.Name.empty())
    return missingSubcommand(Args);

  TRY(BenchProgram.checkFlags(Subcommand, Args));
  TRY(BenchProgram.checkOperands(Subcommand, Args));
  TRY(applyFlags(Args.Flags, Opts.Directory));
  TRY(checkBenchOptions(Subcommand, Opts));
  Opts.Operands = Args.Operands;
  Opts.RepairArgs = Args.Rest.value_or(std::vector<std::string>());
  return Parsed;
}

} // namespace repair::bench
