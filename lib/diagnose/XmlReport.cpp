#include "diagnose/Readers.h"
#include "diagnose/Values.h"
#include "testing/frameworks/Xml.h"

namespace repair::diagnose {

using suite::xmlAttribute;
using suite::xmlFind;

static std::string trimmedText(StringRef Element) {
  return StringRef(suite::xmlText(Element)).trim().str();
}

/// Such a check may fail without failing its test.
static bool isAdvisory(StringRef Macro) {
  return Macro.starts_with("WARN") || Macro.starts_with("CHECKED_") ||
         Macro.ends_with("_NOFAIL");
}

static bool tellsOfFailure(StringRef Name, StringRef Element) {
  const std::string Type = xmlAttribute(Element, "type");
  if (Name == "Expression")
    return xmlAttribute(Element, "success") == "false" && !isAdvisory(Type);
  return Name != "Message" || Type.ends_with("ERROR");
}

static void readExpression(StringRef Element, TestFailure &Failed) {
  Element = Element.split("</Expression>").first;
  const std::string Macro = xmlAttribute(Element, "type"),
                    Code = trimmedText(xmlFind(Element, "Original")),
                    Values = trimmedText(xmlFind(Element, "Expanded"));
  // Catch2 makes up an expression for what happens between two checks.
  if (!Macro.empty() && !Code.starts_with("{Unknown expression"))
    Failed.Message = format("{0}( {1} )\n", Macro, Code);
  for (const auto &[Name, Kind] :
       {std::pair{"FatalErrorCondition", FailureKind::Crash},
        {"Exception", FailureKind::Exception}})
    if (const StringRef Cause = xmlFind(Element, Name); !Cause.empty()) {
      Failed.Kind = Kind;
      Failed.Message += trimmedText(Cause);
      return;
    }
  if (!Values.empty())
    Failed.Message += "with expansion: " + Values;
  const StringRef Separator = Macro.ends_with("_EQ") ? ", " : " == ";
  const auto Written = splitOperands(Code, Separator),
             Expanded = splitOperands(Values, Separator);
  if (Written && Expanded && !Macro.ends_with("_FALSE"))
    setCompared(Failed, *Written, *Expanded, Custom::ExpectedLast);
}

Reading readXmlReport(const Printed &Output) {
  const StringRef Cases = xmlFind(Output.Text, "TestCase");
  StringRef First, FirstName;
  for (StringRef Name :
       {"Expression", "Exception", "FatalErrorCondition", "Failure", "Message"})
    for (const StringRef Element : suite::xmlSplit(Cases, Name))
      if ((First.empty() || Element.data() < First.data()) &&
          tellsOfFailure(Name, Element)) {
        First = Element;
        FirstName = Name;
      }
  if (First.empty())
    return std::nullopt;

  TestFailure Failed{.Kind = FailureKind::Check};
  if (std::string File = Output.Paths.resolve(xmlAttribute(First, "filename"));
      !File.empty()) {
    Failed.Where.File = std::move(File);
    StringRef(xmlAttribute(First, "line")).getAsInteger(10, Failed.Where.Line);
  }
  if (FirstName == "Expression")
    readExpression(First, Failed);
  else
    Failed.Message =
        trimmedText(FirstName == "Message" ? xmlFind(First, "Text") : First);
  if (FirstName == "FatalErrorCondition" ||
      xmlAttribute(First, "crash") == "true")
    Failed.Kind = FailureKind::Crash;
  else if (FirstName == "Exception")
    Failed.Kind = FailureKind::Exception;
  return Failed;
}

} // namespace repair::diagnose
