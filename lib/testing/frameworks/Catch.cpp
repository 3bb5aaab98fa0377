// Catch 1 and Catch2 2 and 3, through their XML reporter.

#include "testing/frameworks/TestFramework.h"

#include "testing/frameworks/Xml.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::suite {
namespace {

class Catch : public TestFramework {
public:
  explicit Catch(unsigned Version) : Version(Version) {}

  bool isUsedBy(StringRef Strings) const override {
    if (Version == 3)
      return Strings.contains("5Catch14IEventListener") ||
             Strings.contains("5Catch7AutoRegC1ENS_6Detail10unique_ptr");
    return Strings.contains(Version == 2 ? "5Catch12ITestInvoker"
                                         : "5Catch9ITestCase");
  }

  std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const override {
    TestArguments TestArgs;
    for (size_t I = 0; I < Args.size(); ++I) {
      const StringRef Arg = Args[I];
      if (!Arg.starts_with("-")) {
        TestArgs.Filter.push_back(Arg.str());
        continue;
      }
      // catch_discover_tests passes an option and its value as one argument.
      const StringRef Name = Arg.take_front(Arg.find_first_of("= "));
      const CatchOption *Known =
          llvm::find_if(Table, [&](const CatchOption &Row) {
            return Name == Row.Short || Name == Row.Long;
          });
      if (Known == std::end(Table))
        return std::nullopt;
      const size_t Count = Known->HasValue && Name == Arg ? 2 : 1;
      if (Known->Keep)
        llvm::append_range(TestArgs.Kept, Args.drop_front(I).take_front(Count));
      I += Count - 1;
    }
    if (TestArgs.Filter.size() == 1)
      TestArgs.OnlyCase = plainName(TestArgs.Filter.front());
    return TestArgs;
  }

  void askForList(Command &Cmd, const TestArguments &TestArgs,
                  StringRef) const override {
    llvm::append_range(Cmd.Args, TestArgs.Filter.empty() ? Arguments{"~[.]"}
                                                         : TestArgs.Filter);
    const Arguments ByVersion[] = {
        {"--list-test-names-only"},
        {"--list-test-names-only", "--verbosity", "high"},
        {"--list-tests", "--reporter", "xml", "--order", "decl"}};
    llvm::append_range(Cmd.Args, ByVersion[Version - 1]);
  }

  std::optional<std::vector<ListedCase>> readList(const ProcessResult &Proc,
                                                  const TestArguments &,
                                                  StringRef) const override {
    if (Proc.End != Ending::Exited)
      return std::nullopt;
    return Version == 3 ? readXmlList(Proc.Out) : readNames(Proc);
  }

  Arguments filter(const CaseSelection &Cases) const override {
    std::vector<std::string> Patterns;
    for (const StringRef Id : Cases.Chosen)
      Patterns.push_back(Version == 1 ? quoted(Id) : escaped(Id));
    return {llvm::join(Patterns, ",")};
  }

  void askForRun(Command &Cmd, const Arguments &Filter,
                 bool FailFast) const override {
    llvm::append_range(Cmd.Args, Filter);
    llvm::append_range(Cmd.Args,
                       Arguments{"--reporter", "xml", "--durations", "yes"});
    if (Version == 3)
      llvm::append_range(Cmd.Args, Arguments{"--order", "decl"});
    if (Version == 3 && llvm::none_of(Cmd.Args, [](StringRef Arg) {
          return Arg.starts_with("--rng-seed");
        }))
      llvm::append_range(Cmd.Args, Arguments{"--rng-seed", "1"});
    if (FailFast)
      Cmd.Args.emplace_back("--abort");
  }

  FrameworkReport read(const ProcessResult &Proc) const override {
    FrameworkReport Parsed;
    for (const StringRef Element : xmlSplit(Proc.Out, "TestCase"))
      Parsed.Reports.push_back(readCase(Element));
    // Catch 1 does not flush, so the last case shown need not be the last run.
    if (Version == 1 && Proc.End != Ending::Exited && !Parsed.Reports.empty() &&
        !Parsed.Reports.back().Result)
      Parsed.Reports.pop_back();
    Parsed.Finished = StringRef(Proc.Out).contains(
        Version == 3 ? "</Catch2TestRun>" : "</Group>");
    Parsed.CleanStatus = Proc.Code == 0 ||
                         (Version == 3 && Proc.Code == AllSkipped &&
                          llvm::all_of(Parsed.Reports, [](const CaseReport &R) {
                            return R.Result == Outcome::NotRun;
                          }));
    return Parsed;
  }

private:
  struct CatchOption {
    StringRef Short, Long;
    bool HasValue, Keep;
  };
  static constexpr CatchOption Table[] = {
      {"-r", "--reporter", true, false},
      {"-o", "--out", true, false},
      {"-d", "--durations", true, false},
      {"-v", "--verbosity", true, false},
      {"-n", "--name", true, false},
      {"-s", "--success", false, false},
      {"-a", "--abort", false, false},
      {"", "--use-colour", true, false},
      {"", "--colour-mode", true, false},
      {"", "--order", true, false},
      {"", "--rng-seed", true, true},
      {"-w", "--warn", true, true},
      {"-e", "--nothrow", false, true},
      {"", "--skip-benchmarks", false, true},
      {"", "--allow-running-no-tests", false, true}};
  static constexpr int AllSkipped = 4;

  /// The name that a test spec spells out, or "" if it is a pattern.
  static std::string plainName(StringRef Spec) {
    std::string Name;
    for (size_t I = 0; I < Spec.size(); ++I) {
      if (Spec[I] == '\\' && I + 1 < Spec.size())
        ++I;
      else if (StringRef("[*~,\"").contains(Spec[I]))
        return "";
      Name += Spec[I];
    }
    return Name;
  }

  static std::string escaped(StringRef Name) {
    std::string Spec;
    for (const char C : Name) {
      if (StringRef("\\,[]").contains(C) ||
          (Spec.empty() && StringRef("~-\"").contains(C)))
        Spec += '\\';
      Spec += C;
    }
    return Spec;
  }

  /// Catch 1 has no escapes, so the name stops short at what would need one.
  static std::string quoted(StringRef Name) {
    const StringRef Head = Name.take_front(Name.find_first_of("\"\\"));
    return "\"" + Head.str() + (Head == Name ? "\"" : "*\"");
  }

  static std::optional<std::vector<ListedCase>> readXmlList(StringRef Text) {
    if (xmlFind(Text, "MatchingTests").empty())
      return std::nullopt;
    std::vector<ListedCase> Cases;
    for (const StringRef Element : xmlSplit(Text, "TestCase")) {
      ListedCase &Case = Cases.emplace_back();
      Case.Id = StringRef(xmlText(xmlFind(Element, "Name"))).trim();
      Case.File = xmlText(xmlFind(Element, "File"));
      llvm::to_integer(xmlText(xmlFind(Element, "Line")), Case.Line);
    }
    return Cases;
  }

  std::optional<std::vector<ListedCase>>
  readNames(const ProcessResult &Proc) const {
    std::vector<ListedCase> Cases;
    for (const StringRef Line : llvm::split(Proc.Out, '\n')) {
      auto [Name, Place] = Line.rsplit("\t@");
      if (Line.empty() || (Version == 2 && Place.empty()))
        continue;
      if (Name.starts_with("\"#") && Name.ends_with("\""))
        Name = Name.drop_front().drop_back();
      ListedCase &Case = Cases.emplace_back();
      Case.Id = Name.trim();
      Case.File = Place.rsplit(':').first;
      llvm::to_integer(Place.rsplit(':').second, Case.Line);
    }
    // The status is the number of cases, wrapped or capped.
    const size_t Status = Proc.Code;
    if (Status != Cases.size() % 256 &&
        Status != std::min<size_t>(Cases.size(), 255))
      return std::nullopt;
    return Cases;
  }

  static CaseReport readCase(StringRef Element) {
    CaseReport Report{.Id = xmlAttribute(Element, "name"),
                      .Output = xmlUpToEnd(Element)};
    const StringRef Verdict = xmlFind(Element, "OverallResult");
    const std::string Success = xmlAttribute(Verdict, "success");
    Report.Wall = Seconds(xmlNumber(Verdict, "durationInSeconds"));
    if (Element.contains("<Fatal"))
      Report.Result = Outcome::Crashed;
    else if (Success == "false")
      Report.Result = Outcome::Failed;
    else if (Success == "true")
      Report.Result =
          xmlNumber(Verdict, "skips") > 0 ? Outcome::NotRun : Outcome::Passed;
    return Report;
  }

  unsigned Version;
};

} // namespace

const TestFramework &catchFramework(unsigned Version) {
  static const Catch Versions[] = {Catch(1), Catch(2), Catch(3)};
  return Versions[Version - 1];
}

} // namespace repair::suite
