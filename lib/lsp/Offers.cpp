#include "lsp/Offers.h"

#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::lsp {

/// Only for a file that `fits` has passed.
static const SourceFile &testedSource(const Offer &Source, StringRef File) {
  return *llvm::cantFail(Source.Sources->get(File));
}

static json::Object rangeOf(StringRef Bytes, size_t Begin, size_t End) {
  auto PositionAt = [&](size_t Offset) {
    const EditorPosition Place = positionOf(Bytes, Offset);
    return json::Object{{"line", Place.Line}, {"character", Place.Character}};
  };
  return json::Object{{"start", PositionAt(Begin)}, {"end", PositionAt(End)}};
}

std::string Offers::uriOf(const std::string &Path) const {
  const auto OpenBuffer = Buffers.find(Path);
  return OpenBuffer == Buffers.end() ? uriOfPath(Path) : OpenBuffer->second.Uri;
}

bool Offers::fits(const Offer &Source, const std::string &File) const {
  const auto Tested = llvm::expectedToOptional(Source.Sources->get(File));
  if (!Tested)
    return false;
  const std::string Path = joinPath(Source.Sources->root(), File);
  if (const auto OpenBuffer = Buffers.find(Path); OpenBuffer != Buffers.end())
    return sameText(OpenBuffer->second.Text, (*Tested)->Text);
  return llvm::expectedToOptional(readFile(Path)) == (*Tested)->Text;
}

std::vector<Offers::VisibleFix> Offers::shown() const {
  std::vector<VisibleFix> All;
  for (const auto *Kind : {&Repairs, &Findings}) {
    for (const Offer &Source : llvm::make_second_range(*Kind)) {
      std::map<std::string, bool> Known;
      auto Fits = [&](const std::string &File) {
        return Known.contains(File) ? Known[File]
                                    : Known[File] = fits(Source, File);
      };
      for (const Fix &Found : Source.Summary.Fixes)
        if (Fits(Found.Where.File) &&
            llvm::all_of(Found.Change,
                         [&](const Edit &Part) { return Fits(Part.File); }))
          All.push_back({Found, Source,
                         joinPath(Source.Sources->root(), Found.Where.File)});
    }
  }
  return All;
}

json::Object Offers::diagnosticOf(const VisibleFix &Visible) {
  const SourceFile &Source =
      testedSource(Visible.Source, Visible.Found.Where.File);
  const size_t Begin = offsetIn(Source, Visible.Found.Where);
  // The token there: a word, or else a run of operator characters.
  const StringRef Rest = StringRef(Source.Text).substr(Begin);
  size_t Length =
      Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; })
          .size();
  if (Length == 0)
    Length = Rest.take_while([](char C) {
                   return StringRef("!%&*+-/<=>^|~").contains(C);
                 })
                 .size();

  std::vector<std::string> Notes =
      evidenceFor(Visible.Found, Visible.Source.Summary.PassingTests);
  Notes.insert(Notes.begin(), Visible.Found.Message);
  constexpr int Severities[] = {3, 2, 1};
  return json::Object{
      {"range", rangeOf(Source.Text, Begin, Begin + Length)},
      {"severity", Severities[static_cast<int>(Visible.Found.Level)]},
      {"code", asUtf8(ruleOf(Visible.Found))},
      {"source", "clang-repair"},
      {"message", asUtf8(llvm::join(Notes, "\n"))}};
}

/// An edit to any file that the run points into may have mended the tests.
void Offers::addFailures(const Offer &Source,
                         std::map<std::string, json::Array> &ByFile) const {
  const Report &Summary = Source.Summary;
  std::set<std::string> Files = diagnosedFiles(Summary);
  for (const Fix &Found : Summary.Fixes)
    for (const Edit &Part : Found.Change)
      Files.insert(Part.File);
  if (Summary.Failures.empty() ||
      !llvm::all_of(
          Files, [&](const std::string &File) { return fits(Source, File); }))
    return;
  const auto PathOf = [&](const Location &Where) {
    return joinPath(Source.Sources->root(), Where.File);
  };
  const auto RestOfLine = [&](const Location &Where) {
    const SourceFile &File = testedSource(Source, Where.File);
    return rangeOf(File.Text, offsetIn(File, Where),
                   File.Index.startOf(Where.Line) +
                       File.Index.text(Where.Line).size());
  };
  for (const TestFailure &Failed : Summary.Failures) {
    const Location *Anchor = anchorOf(Failed, Summary);
    if (!Anchor)
      continue;
    json::Array Related;
    const auto Relate = [&](const Location &Where, StringRef Text) {
      Related.push_back(
          json::Object{{"location", json::Object{{"uri", uriOf(PathOf(Where))},
                                                 {"range", RestOfLine(Where)}}},
                       {"message", asUtf8(Text)}});
    };
    for (const Suspect &Place : diagnosedPlaces(Summary))
      Relate(Place.Where, evidenceFor(Place));
    for (size_t Depth = 1; Depth < Failed.Frames.size(); ++Depth)
      Relate(Failed.Frames[Depth], roleOfFrame(Failed, Depth));
    std::string Message = asPrintable(headlineOf(Failed));
    for (const std::string &Line : detailsOf(Failed))
      Message += '\n' + asPrintable(Line);
    ByFile[PathOf(*Anchor)].push_back(
        json::Object{{"range", RestOfLine(*Anchor)},
                     {"severity", 1},
                     {"code", "failing-test"},
                     {"source", "clang-repair"},
                     {"message", std::move(Message)},
                     {"relatedInformation", std::move(Related)}});
  }
}

std::map<std::string, json::Array> Offers::diagnostics() const {
  std::map<std::string, json::Array> ByFile;
  for (const VisibleFix &Visible : shown())
    ByFile[Visible.Path].push_back(diagnosticOf(Visible));
  for (const Offer &Source : llvm::make_second_range(Repairs))
    addFailures(Source, ByFile);
  return ByFile;
}

json::Object Offers::editOf(const VisibleFix &Visible) const {
  json::Object Plain;
  json::Array Versioned;
  for (const ArrayRef<Edit> Run : editsByFile(Visible.Found.Change)) {
    const StringRef Tested =
        testedSource(Visible.Source, Run.front().File).Text;
    const std::string Path =
        joinPath(Visible.Source.Sources->root(), Run.front().File);
    const auto OpenBuffer = Buffers.find(Path);
    const Buffer Now = OpenBuffer == Buffers.end()
                           ? Buffer{uriOfPath(Path), Tested.str()}
                           : OpenBuffer->second;
    json::Array Edits;
    for (const Edit &Part : Run)
      Edits.push_back(json::Object{
          {"range", rangeOf(Tested, Part.Offset, Part.end())},
          {"newText", editorText(Part.Text, lineEndOf(Now.Text))}});
    Plain[Now.Uri] = json::Array(Edits);
    Versioned.push_back(
        json::Object{{"textDocument",
                      json::Object{{"uri", Now.Uri}, {"version", Now.Version}}},
                     {"edits", std::move(Edits)}});
  }
  if (VersionedEdits)
    return json::Object{{"documentChanges", std::move(Versioned)}};
  return json::Object{{"changes", std::move(Plain)}};
}

json::Array Offers::actions(const std::string &Path, unsigned FirstLine,
                            unsigned LastLine) const {
  json::Array Actions;
  for (const VisibleFix &Visible : shown()) {
    auto Near = [&](const std::string &File, size_t Begin, size_t End) {
      const StringRef Bytes = testedSource(Visible.Source, File).Text;
      return joinPath(Visible.Source.Sources->root(), File) == Path &&
             positionOf(Bytes, Begin).Line <= LastLine &&
             positionOf(Bytes, End).Line >= FirstLine;
    };
    const Fix &Found = Visible.Found;
    const size_t Mark =
        offsetIn(testedSource(Visible.Source, Found.Where.File), Found.Where);
    if (Found.Change.empty() ||
        (!Near(Found.Where.File, Mark, Mark) &&
         llvm::none_of(Found.Change, [&](const Edit &Part) {
           return Near(Part.File, Part.Offset, Part.end());
         })))
      continue;
    const bool Best = &Found == &Visible.Source.Summary.Fixes.front() &&
                      Found.Complete && Found.Sure > Confidence::Low;
    Actions.push_back(json::Object{
        {"title", asUtf8(repair::format("Fix: {0} ({1})", Found.Message,
                                        llvm::join(evidenceFor(Found), "; ")))},
        {"kind", "quickfix"},
        {"diagnostics", json::Array{diagnosticOf(Visible)}},
        {"isPreferred", Actions.empty() && (Best || !Found.Check.empty())},
        {"edit", editOf(Visible)}});
  }
  return Actions;
}

} // namespace repair::lsp
