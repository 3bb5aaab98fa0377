// GoogleTest. Its console report is flushed case by case, so it survives a
// crash, which its XML and JSON reports do not.

#include "testing/frameworks/TestFramework.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace repair::suite {
namespace {

class GoogleTest : public TestFramework {
public:
  bool isUsedBy(StringRef Strings) const override {
    return Strings.contains("N7testing4TestE") ||
           Strings.contains("7testing8internal23MakeAndRegisterTestInfo");
  }

  std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const override {
    TestArguments TestArgs;
    for (const StringRef Arg : Args) {
      const auto [Flag, Value] = Arg.split('=');
      if (llvm::is_contained(Opaque, Flag))
        return std::nullopt;
      if (Flag == "--gtest_filter") {
        TestArgs.Filter = {Arg.str()};
        const bool Plain = Value.find_first_of("*?:-") == StringRef::npos;
        TestArgs.OnlyCase = Plain ? Value.str() : "";
      } else if (!llvm::is_contained(Cosmetic, Flag)) {
        TestArgs.Kept.push_back(Arg.str());
      }
    }
    // gtest_discover_tests passes it with every case.
    if (!TestArgs.OnlyCase.empty() && !isDisabled(TestArgs.OnlyCase))
      llvm::erase(TestArgs.Kept, RunDisabled);
    return TestArgs;
  }

  void askForList(Command &Cmd, const TestArguments &TestArgs,
                  StringRef SideFile) const override {
    llvm::append_range(Cmd.Args, TestArgs.Filter);
    Cmd.Args.emplace_back("--gtest_list_tests");
    Cmd.Args.push_back("--gtest_output=json:" + SideFile.str());
  }

  std::optional<std::vector<ListedCase>>
  readList(const ProcessResult &Proc, const TestArguments &TestArgs,
           StringRef SideText) const override {
    if (!Proc.succeeded() || StringRef(Proc.Out).contains(Summary))
      return std::nullopt;
    const bool TakeDisabled = llvm::is_contained(TestArgs.Kept, RunDisabled);
    const llvm::StringMap<ListedCase> Places = readPlaces(SideText);
    std::vector<ListedCase> Cases;
    StringRef Group;
    for (StringRef Line : llvm::split(Proc.Out, '\n')) {
      Line = Line.split("  # ").first.rtrim();
      const bool IsCase = Line.consume_front("  ");
      if (Line.empty() || !IsCase) {
        Group = Line.ends_with(".") ? Line : "";
        continue;
      }
      const std::string Id = (Group + Line).str();
      // A name may have spaces, and so has whatever else the program prints.
      if (StringRef(Id).contains(' ') && !Places.contains(Id))
        continue;
      if (Group.empty() || (isDisabled(Id) && !TakeDisabled))
        continue;
      Cases.push_back(Places.lookup(Id));
      Cases.back().Id = Id;
    }
    return Cases;
  }

  // Matching costs patterns times cases, so a whole suite is one pattern.
  Arguments filter(const CaseSelection &Cases) const override {
    llvm::StringSet<> Mixed, Taken;
    if (Cases.Others)
      for (const StringRef Id : *Cases.Others)
        Mixed.insert(Id.split('.').first);
    std::vector<std::string> Patterns;
    for (const StringRef Id : Cases.Chosen) {
      const StringRef Group = Id.split('.').first;
      if (!Cases.Others || Mixed.contains(Group))
        Patterns.push_back(Id.str());
      else if (Taken.insert(Group).second)
        Patterns.push_back(Group.str() + ".*");
    }
    // A filter has no escape for its separators, as in `std::string`.
    for (std::string &Pattern : Patterns)
      std::ranges::replace_if(
          Pattern, [](char C) { return C == ':' || C == '-'; }, '?');
    return {"--gtest_filter=" + llvm::join(Patterns, ":")};
  }

  void askForRun(Command &Cmd, const Arguments &Filter,
                 bool FailFast) const override {
    llvm::append_range(Cmd.Args, Filter);
    // Older versions refuse flags that they do not know, but not variables.
    Cmd.Env["GTEST_COLOR"] = "no";
    Cmd.Env["GTEST_BRIEF"] = "0";
    Cmd.Env["GTEST_FAIL_FAST"] = FailFast ? "1" : "0";
  }

  FrameworkReport read(const ProcessResult &Proc) const override {
    FrameworkReport Parsed{.CleanStatus = Proc.Code == 0};
    StringRef Rest = Proc.Out;
    for (size_t Pos; (Pos = Rest.find(Begins)) != StringRef::npos;) {
      Rest = Rest.drop_front(Pos);
      Parsed.Reports.push_back(readCase(Rest));
      Rest = Rest.drop_front(Parsed.Reports.back().Output.size());
    }
    Parsed.Finished = Rest.contains(Summary);
    return Parsed;
  }

  bool keepsOutput() const override { return true; }

private:
  static constexpr StringRef Begins = "[ RUN      ] ",
                             Summary = "[==========] ",
                             RunDisabled = "--gtest_also_run_disabled_tests";
  static constexpr StringRef Opaque[] = {
      "--gtest_repeat",   "--gtest_shuffle", "--gtest_list_tests",
      "--gtest_flagfile", "--help",          "-h"};
  static constexpr StringRef Cosmetic[] = {"--gtest_output", "--gtest_color",
                                           "--gtest_brief", "--gtest_fail_fast",
                                           "--gtest_print_time"};

  static bool isDisabled(StringRef Id) {
    return Id.starts_with("DISABLED_") || Id.contains(".DISABLED_") ||
           Id.contains("/DISABLED_");
  }

  static llvm::StringMap<ListedCase> readPlaces(StringRef Json) {
    llvm::StringMap<ListedCase> Places;
    const auto List = llvm::expectedToOptional(llvm::json::parse(Json));
    const llvm::json::Object *Top = List ? List->getAsObject() : nullptr;
    if (!Top)
      return Places;
    for (const llvm::json::Object *Group : members(*Top, "testsuites"))
      for (const llvm::json::Object *Case : members(*Group, "testsuite"))
        Places[(Group->getString("name").value_or("") + "." +
                Case->getString("name").value_or(""))
                   .str()] = {
            .File = Case->getString("file").value_or("").str(),
            .Line =
                static_cast<unsigned>(Case->getInteger("line").value_or(0))};
    return Places;
  }

  static std::vector<const llvm::json::Object *>
  members(const llvm::json::Object &Parent, StringRef Key) {
    std::vector<const llvm::json::Object *> Objects;
    if (const llvm::json::Array *Values = Parent.getArray(Key))
      for (const llvm::json::Value &Value : *Values)
        if (const llvm::json::Object *Object = Value.getAsObject())
          Objects.push_back(Object);
    return Objects;
  }

  /// Reads the case that `Text` begins with. Its last line need not start a
  /// line, as the case may have printed half of one.
  static CaseReport readCase(StringRef Text) {
    static constexpr std::pair<StringRef, Outcome> Endings[] = {
        {"[       OK ] ", Outcome::Passed},
        {"[  FAILED  ] ", Outcome::Failed},
        {"[  SKIPPED ] ", Outcome::NotRun}};
    const StringRef Id = Text.drop_front(Begins.size()).split('\n').first;
    for (size_t Pos = 0; (Pos = Text.find('[', Pos + 1)) != StringRef::npos;) {
      for (const auto &[Mark, Result] : Endings) {
        StringRef Line = Text.drop_front(Pos);
        if (!Line.consume_front(Mark) || !Line.consume_front(Id))
          continue;
        Line = Line.split('\n').first;
        unsigned Milliseconds = 0;
        Line.rsplit('(').second.consumeInteger(10, Milliseconds);
        return {Id.str(), Result, std::chrono::milliseconds(Milliseconds),
                Text.take_front(Pos + Mark.size() + Id.size() + Line.size())};
      }
    }
    return {.Id = Id.str(), .Output = Text};
  }
};

} // namespace

const TestFramework &googleTest() {
  static const GoogleTest Instance;
  return Instance;
}

} // namespace repair::suite
