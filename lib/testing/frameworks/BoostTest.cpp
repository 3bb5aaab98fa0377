// Boost.Test, through its readable log, which is flushed line by line.

#include "testing/frameworks/TestFramework.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::suite {
namespace {

class BoostTest : public TestFramework {
public:
  bool isUsedBy(StringRef Strings) const override {
    return Strings.contains("5boost9unit_test9test_case") ||
           Strings.contains("5boost9unit_test9ut_detail24auto_test_unit");
  }

  std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const override {
    TestArguments TestArgs;
    for (size_t I = 0; I < Args.size(); ++I) {
      const StringRef Arg = Args[I];
      if (Arg == "--") {
        llvm::append_range(TestArgs.Kept, Args.drop_front(I));
        break;
      }
      const StringRef Name = Arg.split('=').first;
      if (!Name.starts_with("--") || llvm::is_contained(Opaque, Name))
        return std::nullopt;
      if (Name == "--run_test")
        TestArgs.Filter.push_back(Arg.str());
      else if (!llvm::is_contained(Cosmetic, Name))
        TestArgs.Kept.push_back(Arg.str());
    }
    return TestArgs;
  }

  void askForList(Command &Cmd, const TestArguments &TestArgs,
                  StringRef) const override {
    addOptions(Cmd, TestArgs.Filter);
    addOptions(Cmd, {"--list_content=DOT"});
  }

  // Only the graph says where a case is written. Each line is a node, whose
  // colour says whether it is enabled; braces nest.
  std::optional<std::vector<ListedCase>> readList(const ProcessResult &Proc,
                                                  const TestArguments &TestArgs,
                                                  StringRef) const override {
    // The list ignores a filter.
    if (!Proc.succeeded() || !TestArgs.Filter.empty() ||
        !StringRef(Proc.Err).contains("digraph G"))
      return std::nullopt;
    std::vector<ListedCase> Cases;
    std::vector<StringRef> Path;
    StringRef Last;
    bool LastIsListed = false;
    for (const StringRef Line : llvm::split(Proc.Err, '\n')) {
      if (Line == "{") {
        if (std::exchange(LastIsListed, false))
          Cases.pop_back();
        Path.push_back(Last);
      } else if (Line == "}" && !Path.empty()) {
        Path.pop_back();
      } else if (Line.starts_with("tu") && Line.contains("label=\"")) {
        const auto [Name, Details] =
            Line.split("label=\"").second.rsplit('"').first.split('|');
        Last = Name;
        LastIsListed = !Path.empty() && Line.contains("color=green");
        if (LastIsListed)
          Cases.push_back(listed(idOf(ArrayRef(Path).drop_front(), Name),
                                 Details.split('|').first));
      }
    }
    return Cases;
  }

  Arguments filter(const CaseSelection &Cases) const override {
    Arguments Filter;
    for (const StringRef Id : Cases.Chosen)
      Filter.push_back("--run_test=" + Id.str());
    return Filter;
  }

  void askForRun(Command &Cmd, const Arguments &Filter, bool) const override {
    addOptions(Cmd, Filter);
    addOptions(Cmd, {"--log_level=test_suite", "--log_format=HRF",
                     "--report_level=detailed", "--report_format=HRF",
                     "--color_output=no"});
  }

  FrameworkReport read(const ProcessResult &Proc) const override {
    FrameworkReport Parsed{.CleanStatus = Proc.Code == 0};
    std::vector<StringRef> Path;
    for (const StringRef Line : llvm::split(Proc.Out, '\n')) {
      CaseReport *Current =
          Parsed.Reports.empty() || Parsed.Reports.back().Result
              ? nullptr
              : &Parsed.Reports.back();
      if (Current)
        Current->Output = {
            Current->Output.data(),
            static_cast<size_t>(Line.end() - Current->Output.data())};
      if (const auto Name = nameAfter(Line, "Entering test case \""))
        Parsed.Reports.push_back({.Id = idOf(Path, *Name), .Output = Line});
      else if (Current && Line.contains("Leaving test case \""))
        close(*Current, Line, Proc);
      else if (const auto Name = nameAfter(Line, "Entering test suite \""))
        Path.push_back(*Name);
      else if (!Path.empty() && Line.contains("Leaving test suite \""))
        Path.pop_back();
      else if (Line.contains("Leaving test module \""))
        Parsed.Finished = true;
      else if (Line.contains("is skipped because") &&
               !Line.ends_with("disabled"))
        if (const auto Id = nameAfter(Line, "Test case \""))
          Parsed.Reports.push_back({Id->str(), outcomeOfSkip(Line), {}, Line});
    }
    return Parsed;
  }

private:
  static constexpr StringRef Opaque[] = {
      "--random", "--list_content", "--list_labels", "--help", "--version"};
  static constexpr StringRef Cosmetic[] = {
      "--log_level",     "--log_format",     "--log_sink",
      "--logger",        "--report_level",   "--report_format",
      "--report_sink",   "--output_format",  "--color_output",
      "--show_progress", "--no_color_output"};

  /// What follows `--` is the program's own.
  static void addOptions(Command &Cmd, const Arguments &Added) {
    Cmd.Args.insert(llvm::find(Cmd.Args, "--"), Added.begin(), Added.end());
  }

  /// A case that waits for a failing one has to pass once that one does.
  static Outcome outcomeOfSkip(StringRef Line) {
    return Line.ends_with("has failed") ? Outcome::Failed : Outcome::NotRun;
  }

  static std::string idOf(ArrayRef<StringRef> Suites, StringRef Name) {
    return llvm::join(Suites, "/") + (Suites.empty() ? "" : "/") + Name.str();
  }

  /// `Place` is `file(line)`.
  static ListedCase listed(std::string Id, StringRef Place) {
    auto [File, Line] = Place.rsplit('(');
    ListedCase Case{std::move(Id), File.str()};
    Line.consumeInteger(10, Case.Line);
    return Case;
  }

  static std::optional<StringRef> nameAfter(StringRef Line, StringRef Mark) {
    const size_t Pos = Line.find(Mark);
    if (Pos == StringRef::npos)
      return std::nullopt;
    return Line.drop_front(Pos + Mark.size()).split('"').first;
  }

  static void close(CaseReport &Report, StringRef Line,
                    const ProcessResult &Proc) {
    StringRef Time = Line.split("testing time: ").second;
    uint64_t Count = 0;
    Time.consumeInteger(10, Count);
    Report.Wall =
        std::chrono::microseconds(Time == "ms" ? Count * 1000 : Count);

    // The log shows expected failures as errors; the closing report knows.
    const bool Passed = !Report.Output.contains("error: in \"") ||
                        StringRef(Proc.Err).contains(
                            "Test case \"" + Report.Id + "\" has passed");
    const bool Crashed =
        Report.Output.contains("\": memory access violation") ||
        Report.Output.contains("\": signal: ");
    Report.Result = Crashed  ? Outcome::Crashed
                    : Passed ? Outcome::Passed
                             : Outcome::Failed;
  }
};

} // namespace

const TestFramework &boostTest() {
  static const BoostTest Instance;
  return Instance;
}

} // namespace repair::suite
