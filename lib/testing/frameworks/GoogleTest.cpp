// GoogleTest. Its console report is flushed case by case, so it survives a
// crash, which its XML and JSON reports do not.

#include "testing/frameworks/Framework.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace repair::suite {
namespace {

class GoogleTest : public Framework {
public:
  bool isUsedBy(StringRef Strings) const override {
    return Strings.contains("N7testing4TestE") ||
           Strings.contains("7testing8internal23MakeAndRegisterTestInfo");
  }

  std::optional<TestArguments>
  parse(ArrayRef<std::string> Args) const override {
    TestArguments Given;
    for (const StringRef Arg : Args) {
      const auto [Flag, Value] = Arg.split('=');
      if (llvm::is_contained(Opaque, Flag))
        return std::nullopt;
      if (Flag == "--gtest_filter") {
        Given.Filter = {Arg.str()};
        const bool Plain = Value.find_first_of("*?:-") == StringRef::npos;
        Given.OnlyCase = Plain ? Value.str() : "";
      } else if (!llvm::is_contained(Cosmetic, Flag)) {
        Given.Kept.push_back(Arg.str());
      }
    }
    // gtest_discover_tests passes it with every case.
    if (!Given.OnlyCase.empty() && !isDisabled(Given.OnlyCase))
      llvm::erase(Given.Kept, RunDisabled);
    return Given;
  }

  void askForList(Command &What, const TestArguments &Given,
                  StringRef SideFile) const override {
    llvm::append_range(What.Args, Given.Filter);
    What.Args.emplace_back("--gtest_list_tests");
    What.Args.push_back("--gtest_output=json:" + SideFile.str());
  }

  std::optional<std::vector<ListedCase>>
  readList(const ProcessResult &Ran, const TestArguments &Given,
           StringRef SideText) const override {
    if (!Ran.succeeded() || StringRef(Ran.Out).contains(Summary))
      return std::nullopt;
    const bool TakeDisabled = llvm::is_contained(Given.Kept, RunDisabled);
    const llvm::StringMap<ListedCase> Places = readPlaces(SideText);
    std::vector<ListedCase> Cases;
    StringRef Group;
    for (StringRef Line : llvm::split(Ran.Out, '\n')) {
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
  Arguments filter(const Selection &Cases) const override {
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

  void askForRun(Command &What, const Arguments &Filter,
                 bool FailFast) const override {
    llvm::append_range(What.Args, Filter);
    // Older versions refuse flags that they do not know, but not variables.
    What.Env["GTEST_COLOR"] = "no";
    What.Env["GTEST_BRIEF"] = "0";
    What.Env["GTEST_FAIL_FAST"] = FailFast ? "1" : "0";
  }

  Transcript read(const ProcessResult &Ran) const override {
    Transcript Said{.CleanStatus = Ran.Code == 0};
    StringRef Rest = Ran.Out;
    for (size_t At; (At = Rest.find(Begins)) != StringRef::npos;) {
      Rest = Rest.drop_front(At);
      Said.Reports.push_back(readCase(Rest));
      Rest = Rest.drop_front(Said.Reports.back().Output.size());
    }
    Said.Finished = Rest.contains(Summary);
    return Said;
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
      for (const llvm::json::Object *One : members(*Group, "testsuite"))
        Places[(Group->getString("name").value_or("") + "." +
                One->getString("name").value_or(""))
                   .str()] = {
            .File = One->getString("file").value_or("").str(),
            .Line = static_cast<unsigned>(One->getInteger("line").value_or(0))};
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
    for (size_t At = 0; (At = Text.find('[', At + 1)) != StringRef::npos;) {
      for (const auto &[Mark, Result] : Endings) {
        StringRef Line = Text.drop_front(At);
        if (!Line.consume_front(Mark) || !Line.consume_front(Id))
          continue;
        Line = Line.split('\n').first;
        unsigned Milliseconds = 0;
        Line.rsplit('(').second.consumeInteger(10, Milliseconds);
        return {Id.str(), Result, std::chrono::milliseconds(Milliseconds),
                Text.take_front(At + Mark.size() + Id.size() + Line.size())};
      }
    }
    return {.Id = Id.str(), .Output = Text};
  }
};

} // namespace

const Framework &googleTest() {
  static const GoogleTest Instance;
  return Instance;
}

} // namespace repair::suite
