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
    for (const clang::tooling::Replacement &Replacement : Replacements)
      Edits.push_back({File.Name, Replacement.getOffset(),
                       Replacement.getLength(),
                       Replacement.getReplacementText().str()});
  }
  return makePatch(std::move(Edits)).value_or(Patch());
}

std::optional<Fix> findingFrom(const clang::tooling::Diagnostic &Diag,
                               FindLines Find) {
  constexpr size_t MaxNotes = 5;
  const NamedLines File = Find(Diag.Message.FilePath);
  if (!File.Index)
    return std::nullopt;
  const unsigned Offset = Diag.Message.FileOffset;
  Fix Finding{.Change = fixItFrom(Diag.Message, Find),
              .Where = {File.Name, File.Index->lineOf(Offset),
                        File.Index->columnOf(Offset)},
              .Message = Diag.Message.Message,
              .Check = Diag.DiagnosticName};
  // The end of the analyzer's path says the most.
  for (const clang::tooling::DiagnosticMessage &Note :
       ArrayRef(Diag.Notes).take_back(MaxNotes))
    if (const NamedLines NoteFile = Find(Note.FilePath);
        NoteFile.Index && Note.Message != Finding.Message)
      Finding.Notes.push_back(
          repair::format("{0} ({1}:{2})", Note.Message, NoteFile.Name,
                         NoteFile.Index->lineOf(Note.FileOffset)));
  return Finding;
}

void withholdFixIt(Fix &Finding, StringRef Why) {
  Finding.Change.clear();
  Finding.Notes.push_back("fix-it withheld: " + Why.str());
}

void sortFindings(std::vector<Fix> &Findings) {
  auto Key = [](const Fix &Finding) {
    return std::tie(Finding.Where, Finding.Check, Finding.Message);
  };
  std::ranges::stable_sort(Findings, {}, Key);
  Findings.erase(
      std::unique(Findings.begin(), Findings.end(),
                  [&](const Fix &A, const Fix &B) { return Key(A) == Key(B); }),
      Findings.end());
}

} // namespace repair
