#include "testing/discovery/JUnit.h"

#include "support/Text.h"
#include "testing/frameworks/Xml.h"

namespace repair::suite {

/// The names that a `testcase` element may go by here. Catch2 adds sections
/// after a slash. Meson puts the project and suite in front, and gives each
/// line of a TAP test as a case of the class `project.test`.
static Arguments namesOfReported(StringRef Element) {
  const std::string Name = xmlAttribute(Element, "name");
  std::string Class = xmlAttribute(Element, "classname");
  Arguments Names{Name, Class + "." + Name};
  Arguments MesonNames{Name, StringRef(Class).split('.').second.str()};
  Names.push_back(MesonNames.back());
  std::ranges::replace(Class, '.', '/');
  Names.push_back(Class + "/" + Name);
  for (size_t Pos = 0; (Pos = Name.find('/', Pos + 1)) != std::string::npos;)
    Names.push_back(Name.substr(0, Pos));
  for (const StringRef Long : MesonNames)
    for (const StringRef Mark : {" / ", ":"})
      Names.push_back(Long.split(Mark).second.str());
  return Names;
}

static bool reportedToPass(StringRef Element) {
  for (const StringRef Child : {"failure", "error", "skipped"})
    if (!xmlFind(Element, Child).empty())
      return false;
  const std::string State = xmlAttribute(Element, "status");
  return State != "fail" && State != "notrun" && State != "disabled" &&
         xmlAttribute(Element, "result") != "skipped";
}

Error assumeFromReport(StringRef Path, TestEntries &Entries) {
  const std::string Text = TRY(readTextFile(Path));
  const std::vector<StringRef> Elements = xmlSplit(Text, "testcase");
  if (Elements.empty())
    return fail("'{0}' names no test; --failed-from takes a JUnit report, such "
                "as 'ctest --output-junit' writes",
                Path);
  llvm::StringMap<TestResult> Reported;
  for (const StringRef Element : Elements) {
    const bool Passes = reportedToPass(Element);
    for (const std::string &Name : namesOfReported(Element)) {
      TestResult &Sum =
          Reported.try_emplace(Name, TestResult{Outcome::Passed}).first->second;
      Sum.Wall = std::max(Sum.Wall, Seconds(xmlNumber(Element, "time")));
      if (!Passes)
        Sum.Result = Outcome::Failed;
    }
  }
  Reported.erase("");

  bool Matched = false;
  for (TestEntry &Entry : Entries)
    for (TestCase &Case : Entry.Cases) {
      if (!Case.InSuite)
        continue;
      const bool ByCase = Reported.contains(Case.Id);
      const auto Found =
          Reported.find(ByCase ? Case.Id : Entries[*Case.Origin].Name);
      Matched |= Found != Reported.end();
      if (Found == Reported.end() || !Found->second.passed())
        continue;
      Case.Assumed = true;
      Case.FirstRun = Found->second;
      if (!ByCase && !Entry.OneProcessPerCase)
        Case.FirstRun.Wall /= Entry.Cases.size();
    }
  if (!Matched)
    return fail("none of the tests in '{0}' is one of this build's; give "
                "--failed-from a report of the same suite",
                Path);
  return Error::success();
}

} // namespace repair::suite
