// doctest, through its XML reporter. Every option has the `dt-` prefix, which
// works even where a program keeps the short forms for itself.

#include "testing/frameworks/TestFramework.h"

#include "testing/frameworks/Xml.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::suite {
namespace {

class Doctest : public TestFramework {
public:
  bool isUsedBy(StringRef Strings) const override {
    return Strings.contains("7doctest6detail7regTest") ||
           Strings.contains("7doctest9IReporter");
  }

  std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const override {
    TestArguments TestArgs;
    for (const StringRef Arg : Args) {
      auto [Name, Value] = Arg.ltrim('-').split('=');
      Name.consume_front("dt-");
      if (llvm::is_contained(Opaque, Name))
        return std::nullopt;
      if (Name == "tc" || Name == "test-case") {
        TestArgs.Filter = {Arg.str()};
        TestArgs.OnlyCase = plainName(Value);
      } else if (!llvm::is_contained(Cosmetic, Name)) {
        TestArgs.Kept.push_back(Arg.str());
      }
    }
    return TestArgs;
  }

  void askForList(Command &Cmd, const TestArguments &TestArgs,
                  StringRef) const override {
    askForRun(Cmd, TestArgs.Filter, false);
    Cmd.Args.emplace_back("--dt-list-test-cases");
  }

  std::optional<std::vector<ListedCase>> readList(const ProcessResult &Proc,
                                                  const TestArguments &,
                                                  StringRef) const override {
    if (!Proc.succeeded() || !StringRef(Proc.Out).contains(" unskipped=\""))
      return std::nullopt;
    std::vector<ListedCase> Cases;
    for (const StringRef Element : xmlSplit(Proc.Out, "TestCase"))
      Cases.push_back({xmlAttribute(Element, "name"),
                       xmlAttribute(Element, "filename"),
                       static_cast<unsigned>(xmlNumber(Element, "line"))});
    return Cases;
  }

  Arguments filter(const CaseSelection &Cases) const override {
    std::vector<std::string> Patterns(Cases.Chosen.begin(), Cases.Chosen.end());
    // Only later versions have escapes; all have the wildcard.
    for (std::string &Pattern : Patterns)
      std::ranges::replace_if(
          Pattern, [](char C) { return StringRef(",\\*").contains(C); }, '?');
    return {"--dt-test-case=" + llvm::join(Patterns, ","),
            "--dt-case-sensitive=true"};
  }

  // It cannot fail fast: --abort-after counts the failures that a case expects.
  void askForRun(Command &Cmd, const Arguments &Filter, bool) const override {
    llvm::append_range(Cmd.Args, Filter);
    llvm::append_range(Cmd.Args,
                       Arguments{"--dt-reporters=xml", "--dt-duration=true",
                                 "--dt-no-skipped-summary=true"});
  }

  FrameworkReport read(const ProcessResult &Proc) const override {
    FrameworkReport Parsed{.Finished =
                               StringRef(Proc.Out).contains("</doctest>"),
                           .CleanStatus = Proc.Code == 0};
    for (const StringRef Element : xmlSplit(Proc.Out, "TestCase"))
      if (xmlAttribute(Element, "skipped") != "true")
        Parsed.Reports.push_back(readCase(Element));
    return Parsed;
  }

private:
  static constexpr StringRef Opaque[] = {
      "f",  "first",  "l", "last", "ob", "order-by", "aa",  "abort-after",
      "nr", "no-run", "h", "help", "v",  "version",  "ltc", "list-test-cases"};
  static constexpr StringRef Cosmetic[] = {"r", "reporters", "o", "out",
                                           "s", "success",   "d", "duration",
                                           "q", "quiet",     "m", "minimal"};

  /// The name that a filter spells out, or "" if it is a pattern.
  static std::string plainName(StringRef Filter) {
    std::string Name;
    for (size_t I = 0; I < Filter.size(); ++I) {
      if (Filter.substr(I).starts_with("\\,"))
        ++I;
      else if (StringRef("*?,").contains(Filter[I]))
        return "";
      Name += Filter[I];
    }
    return Name;
  }

  static bool succeeded(StringRef Element, StringRef Totals) {
    if (const std::string Attribute = xmlAttribute(Totals, "test_case_success");
        !Attribute.empty())
      return Attribute == "true";
    // Older versions leave the verdict to the reader.
    const bool Threw = !xmlFind(Element, "Exception").empty();
    const double Failures = xmlNumber(Totals, "failures");
    if (xmlAttribute(Element, "should_fail") == "true")
      return Threw || Failures > 0;
    return xmlAttribute(Element, "may_fail") == "true" ||
           (!Threw && Failures == xmlNumber(Totals, "expected_failures"));
  }

  static CaseReport readCase(StringRef Element) {
    CaseReport Report{.Id = xmlAttribute(Element, "name"),
                      .Output = xmlUpToEnd(Element)};
    const StringRef Totals = xmlFind(Element, "OverallResultsAsserts");
    Report.Wall = Seconds(xmlNumber(Totals, "duration"));
    if (Element.contains("<Exception crash=\"true\""))
      Report.Result = Outcome::Crashed;
    else if (!Totals.empty())
      Report.Result =
          succeeded(Element, Totals) ? Outcome::Passed : Outcome::Failed;
    return Report;
  }
};

} // namespace

const TestFramework &doctestFramework() {
  static const Doctest Instance;
  return Instance;
}

} // namespace repair::suite
