#include "lint/Finding.h"

#include "clang/Tooling/Core/Diagnostic.h"

namespace repair {

static Patch fixItFrom(const clang::tooling::DiagnosticMessage &Message,
                       FindLines Find) {
  std::vector<Edit> Edits;
  for (const auto &[Path, Replacements] : Message.Fix) {
    const NamedLines File = Find(Path);
    if (!File.Index)
      return {};
    for (const clang::tooling::Replacement &Each : Replacements)
      Edits.push_back({File.Name, Each.getOffset(), Each.getLength(),
                       Each.getReplacementText().str()});
  }
  return makePatch(std::move(Edits)).value_or(Patch());
}

std::optional<Fix> findingFrom(const clang::tooling::Diagnostic &Said,
                               FindLines Find) {
  constexpr size_t MaxNotes = 5;
  const NamedLines File = Find(Said.Message.FilePath);
  if (!File.Index)
    return std::nullopt;
  const unsigned Offset = Said.Message.FileOffset;
  Fix Finding{.Change = fixItFrom(Said.Message, Find),
              .Where = {File.Name, File.Index->lineOf(Offset),
                        File.Index->columnOf(Offset)},
              .Message = Said.Message.Message,
              .Check = Said.DiagnosticName};
  // The end of the analyzer's path says the most.
  for (const clang::tooling::DiagnosticMessage &Note :
       ArrayRef(Said.Notes).take_back(MaxNotes))
    if (const NamedLines At = Find(Note.FilePath);
        At.Index && Note.Message != Finding.Message)
      Finding.Notes.push_back(
          repair::format("{0} ({1}:{2})", Note.Message, At.Name,
                         At.Index->lineOf(Note.FileOffset)));
  return Finding;
}

void withholdFixIt(Fix &Finding, StringRef Why) {
  Finding.Change.clear();
  Finding.Notes.push_back("fix-it withheld: " + Why.str());
}

void sortFindings(std::vector<Fix> &Findings) {
  auto Key = [](const Fix &Each) {
    return std::tie(Each.Where, Each.Check, Each.Message);
  };
  std::ranges::stable_sort(Findings, {}, Key);
  Findings.erase(
      std::unique(Findings.begin(), Findings.end(),
                  [&](const Fix &A, const Fix &B) { return Key(A) == Key(B); }),
      Findings.end());
}

} // namespace repair
