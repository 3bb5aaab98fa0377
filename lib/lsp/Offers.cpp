#include "lsp/Offers.h"

#include "report/Wording.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::lsp {

/// Only for a file that `fits` has passed.
static const SourceFile &testedSource(const Offer &From, StringRef File) {
  return *llvm::cantFail(From.Sources->get(File));
}

static json::Object rangeOf(StringRef Bytes, size_t Begin, size_t End) {
  auto At = [&](size_t Offset) {
    const Position Place = positionOf(Bytes, Offset);
    return json::Object{{"line", Place.Line}, {"character", Place.Character}};
  };
  return json::Object{{"start", At(Begin)}, {"end", At(End)}};
}

std::string Offers::uriOf(const std::string &Path) const {
  const auto Open = Buffers.find(Path);
  return Open == Buffers.end() ? uriOfPath(Path) : Open->second.Uri;
}

bool Offers::fits(const Offer &From, const std::string &File) const {
  const auto Tested = llvm::expectedToOptional(From.Sources->get(File));
  if (!Tested)
    return false;
  const std::string Path = joinPath(From.Sources->root(), File);
  if (const auto Open = Buffers.find(Path); Open != Buffers.end())
    return sameText(Open->second.Text, (*Tested)->Text);
  return llvm::expectedToOptional(readFile(Path)) == (*Tested)->Text;
}

std::vector<Offers::Shown> Offers::shown() const {
  std::vector<Shown> All;
  for (const auto *Kind : {&Repairs, &Findings}) {
    for (const Offer &From : llvm::make_second_range(*Kind)) {
      std::map<std::string, bool> Known;
      auto Fits = [&](const std::string &File) {
        return Known.contains(File) ? Known[File]
                                    : Known[File] = fits(From, File);
      };
      for (const Fix &Found : From.Summary.Fixes)
        if (Fits(Found.Where.File) &&
            llvm::all_of(Found.Change,
                         [&](const Edit &Part) { return Fits(Part.File); }))
          All.push_back(
              {Found, From, joinPath(From.Sources->root(), Found.Where.File)});
    }
  }
  return All;
}

json::Object Offers::diagnosticOf(const Shown &Each) {
  const SourceFile &Source = testedSource(Each.From, Each.Found.Where.File);
  const size_t Begin = offsetIn(Source, Each.Found.Where);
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

  std::vector<std::string> Said =
      evidenceFor(Each.Found, Each.From.Summary.PassingTests);
  Said.insert(Said.begin(), Each.Found.Message);
  constexpr int Severities[] = {3, 2, 1};
  return json::Object{
      {"range", rangeOf(Source.Text, Begin, Begin + Length)},
      {"severity", Severities[static_cast<int>(Each.Found.Level)]},
      {"code", asUtf8(ruleOf(Each.Found))},
      {"source", "clang-repair"},
      {"message", asUtf8(llvm::join(Said, "\n"))}};
}

std::map<std::string, json::Array> Offers::diagnostics() const {
  std::map<std::string, json::Array> ByFile;
  for (const Shown &Each : shown())
    ByFile[Each.Path].push_back(diagnosticOf(Each));
  return ByFile;
}

json::Object Offers::editOf(const Shown &Each) const {
  json::Object Plain;
  json::Array Versioned;
  for (const ArrayRef<Edit> Run : editsByFile(Each.Found.Change)) {
    const StringRef Tested = testedSource(Each.From, Run.front().File).Text;
    const std::string Path =
        joinPath(Each.From.Sources->root(), Run.front().File);
    const auto Open = Buffers.find(Path);
    const Buffer Now = Open == Buffers.end()
                           ? Buffer{uriOfPath(Path), Tested.str()}
                           : Open->second;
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
  for (const Shown &Each : shown()) {
    auto Near = [&](const std::string &File, size_t Begin, size_t End) {
      const StringRef Bytes = testedSource(Each.From, File).Text;
      return joinPath(Each.From.Sources->root(), File) == Path &&
             positionOf(Bytes, Begin).Line <= LastLine &&
             positionOf(Bytes, End).Line >= FirstLine;
    };
    const Fix &Found = Each.Found;
    const size_t Mark =
        offsetIn(testedSource(Each.From, Found.Where.File), Found.Where);
    if (Found.Change.empty() ||
        (!Near(Found.Where.File, Mark, Mark) &&
         llvm::none_of(Found.Change, [&](const Edit &Part) {
           return Near(Part.File, Part.Offset, Part.end());
         })))
      continue;
    const bool Best = &Found == &Each.From.Summary.Fixes.front() &&
                      Found.Complete && Found.Sure > Confidence::Low;
    Actions.push_back(json::Object{
        {"title", asUtf8(repair::format("Fix: {0} ({1})", Found.Message,
                                        llvm::join(evidenceFor(Found), "; ")))},
        {"kind", "quickfix"},
        {"diagnostics", json::Array{diagnosticOf(Each)}},
        {"isPreferred", Actions.empty() && (Best || !Found.Check.empty())},
        {"edit", editOf(Each)}});
  }
  return Actions;
}

} // namespace repair::lsp
