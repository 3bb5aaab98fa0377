#include "review/FailureNotes.h"

#include "report/Disclosure.h"
#include "report/Json.h"
#include "report/Wording.h"
#include "support/Files.h"
#include "support/Masking.h"

namespace repair::review {

/// Line numbers hold only in the text that was tested.
static Location placeAtHead(const Location &Where, const StoredReport &Stored,
                            HeadFiles &Head) {
  const auto Tested = Stored.DiagnosedHashes.find(Where.File);
  const std::string File = Stored.RootInRepository.empty()
                               ? Where.File
                               : Stored.RootInRepository + '/' + Where.File;
  if (Tested == Stored.DiagnosedHashes.end() || !Head.has(File) ||
      hashOf(llvm::cantFail(Head.sources().get(File))->Text) != Tested->second)
    return {};
  return {File, Where.Line};
}

static FailureNote noteOf(TestFailure Failed, const StoredReport &Stored,
                          HeadFiles &Head) {
  maskFailure(Failed);
  FailureNote Note{placeAtHead(Failed.Where, Stored, Head), detailsOf(Failed)};
  std::vector<std::string> &Lines = Note.Lines;
  Lines.insert(Lines.begin(),
               Failed.Where.Line ? format("{0}:{1}: {2}", Failed.Where.File,
                                          Failed.Where.Line, headlineOf(Failed))
                                 : headlineOf(Failed));
  if (!Stored.Summary.Suspects.empty())
    Lines.emplace_back("look first at:");
  for (const Suspect &Place : diagnosedPlaces(Stored.Summary))
    Lines.push_back(format("  {0}:{1}: {2}", Place.Where.File, Place.Where.Line,
                           maskSecrets(evidenceFor(Place))));
  return Note;
}

std::vector<FailureNote> collectFailures(ArrayRef<FixInput> Inputs,
                                         HeadFiles &Head) {
  constexpr size_t Most = 5;
  std::vector<FailureNote> Notes;
  std::set<std::string> Tests;
  for (const FixInput &Input : Inputs)
    if (const std::optional<StoredReport> Stored =
            llvm::expectedToOptional(parseReport(Input.Text, Input.Path)))
      for (const TestFailure &Failed : Stored->Summary.Failures)
        if (Notes.size() < Most && Tests.insert(Failed.Test).second)
          Notes.push_back(noteOf(Failed, *Stored, Head));
  return Notes;
}

} // namespace repair::review
