#include "testing/run/SteadyOutput.h"

#include "testing/frameworks/Xml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair {

/// The length of what varies at the start of `Text`, where a word begins.
static size_t varyingPrefix(StringRef Text) {
  constexpr size_t Longest = 512;
  static const llvm::Regex Varying(
      "^([0-9]+(\\.[0-9]+)? ?(ns|us|ms|s|secs?|(milli)?seconds?)"
      "|0x[0-9a-fA-F]{9,}"
      "|[0-9]+-byte object <[^>]*>"
      "|[sS]eed(ed)?( to| of)?[ :=]+[0-9]+"
      "|==[0-9]+=)([^A-Za-z0-9_]|$)");
  if (!llvm::isDigit(Text.front()) && !Text.starts_with_insensitive("seed") &&
      !Text.starts_with("=="))
    return 0;
  llvm::SmallVector<StringRef> Groups;
  return Varying.match(Text.take_front(Longest), &Groups) ? Groups[1].size()
                                                          : 0;
}

std::string steadyOutput(StringRef Output) {
  std::string Steady, Content;
  if (Output.starts_with("<TestCase ")) {
    const auto [Report, Errors] = Output.split("</TestCase>");
    Output = Content = suite::xmlContent(Report) + Errors.str();
  }
  bool Quoted = false, InWord = false;
  while (!Output.empty()) {
    if (!Quoted && !InWord)
      Output = Output.drop_front(varyingPrefix(Output));
    if (Output.empty())
      break;
    const char C = Output.front();
    Output = Output.drop_front();
    Steady += C;
    Quoted = C != '\n' && Quoted != (C == '"');
    InWord = llvm::isAlnum(C) || C == '_';
  }
  return Steady;
}

} // namespace repair
