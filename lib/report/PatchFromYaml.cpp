#include "report/PatchReader.h"

#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"
#include <set>

// Clang's own mappings reject a file for one key that another version added.
namespace repair::exported {

struct Message {
  std::string Text, File;
  unsigned Offset = 0;
  std::vector<Edit> Edits;
};

struct Diagnostic {
  std::string Name, Level, Directory;
  Message Main;
  std::vector<Message> Notes;
};

struct FixesDocument {
  std::vector<Diagnostic> Diagnostics;
  /// The older form, which refactoring tools write.
  std::vector<Edit> Edits;
};

} // namespace repair::exported

LLVM_YAML_IS_SEQUENCE_VECTOR(repair::Edit)
LLVM_YAML_IS_SEQUENCE_VECTOR(repair::exported::Message)
LLVM_YAML_IS_SEQUENCE_VECTOR(repair::exported::Diagnostic)

namespace llvm::yaml {

template <> struct MappingTraits<repair::Edit> {
  static void mapping(IO &Io, repair::Edit &Read) {
    Io.mapRequired("FilePath", Read.File);
    Io.mapRequired("Offset", Read.Offset);
    Io.mapRequired("Length", Read.Length);
    Io.mapRequired("ReplacementText", Read.Text);
  }
};

template <> struct MappingTraits<repair::exported::Message> {
  static void mapping(IO &Io, repair::exported::Message &Read) {
    Io.mapOptional("Message", Read.Text);
    Io.mapOptional("FilePath", Read.File);
    Io.mapOptional("FileOffset", Read.Offset);
    Io.mapOptional("Replacements", Read.Edits);
  }
};

template <> struct MappingTraits<repair::exported::Diagnostic> {
  static void mapping(IO &Io, repair::exported::Diagnostic &Read) {
    Io.mapRequired("DiagnosticName", Read.Name);
    Io.mapRequired("DiagnosticMessage", Read.Main);
    Io.mapOptional("Notes", Read.Notes);
    Io.mapOptional("Level", Read.Level);
    Io.mapOptional("BuildDirectory", Read.Directory);
  }
};

template <> struct MappingTraits<repair::exported::FixesDocument> {
  static void mapping(IO &Io, repair::exported::FixesDocument &Read) {
    Io.mapOptional("Diagnostics", Read.Diagnostics);
    Io.mapOptional("Replacements", Read.Edits);
  }
};

} // namespace llvm::yaml

namespace repair {
namespace {

/// The parser recurses once for each level, so depth is bounded beforehand.
bool yamlNestsTooDeep(StringRef Text) {
  constexpr int Deepest = 100;
  std::string Tokens;
  llvm::raw_string_ostream Out(Tokens);
  llvm::yaml::dumpTokens(Text, Out);
  int Depth = 0;
  for (StringRef Line : llvm::split(Tokens, '\n')) {
    const StringRef Token = Line.split(':').first;
    if (Token.ends_with("Sequence-Start") || Token.ends_with("Mapping-Start"))
      ++Depth;
    else if (Token.ends_with("-End"))
      --Depth;
    if (Depth > Deepest)
      return true;
  }
  return false;
}

Expected<std::vector<exported::Diagnostic>> parseFixesYaml(StringRef Text) {
  std::string ErrorText;
  llvm::yaml::Input Reader(
      Text, nullptr,
      [](const llvm::SMDiagnostic &Diag, void *First) {
        auto &Kept = *static_cast<std::string *>(First);
        if (Kept.empty() && Diag.getKind() == llvm::SourceMgr::DK_Error)
          Kept = format("line {0}: {1}", Diag.getLineNo(), Diag.getMessage());
      },
      &ErrorText);
  Reader.setAllowUnknownKeys(true);
  std::vector<exported::Diagnostic> All;
  do {
    exported::FixesDocument Read;
    Reader >> Read;
    if (Reader.error() || !ErrorText.empty())
      return fail("it is not valid fixes YAML: {0}", ErrorText);
    llvm::append_range(All, Read.Diagnostics);
    if (!Read.Edits.empty())
      All.push_back({.Main = {.Text = "replacements", .Edits = Read.Edits}});
  } while (Reader.nextDocument());
  return All;
}

/// As `clang-apply-replacements` chooses: the message's own fix-it, else that
/// of the first note that has one.
const exported::Message &messageWithFix(const exported::Diagnostic &Read) {
  for (const exported::Message &Note : Read.Notes)
    if (Read.Main.Edits.empty() && !Note.Edits.empty())
      return Note;
  return Read.Main;
}

Error placeDiagnostic(const PatchReader &Reader,
                      const exported::Diagnostic &Read, Fix &Found) {
  auto Locate = [&](StringRef File) {
    return Reader.locate(joinPath(Read.Directory, File));
  };
  const exported::Message &Chosen = messageWithFix(Read);
  if (&Chosen != &Read.Main)
    Found.Notes.push_back(Chosen.Text);
  for (Edit Edit : Chosen.Edits) {
    Edit.File = TRY(Locate(Edit.File));
    if (std::max(Edit.Offset, Edit.Length) > INT32_MAX)
      return fail("an edit reaches past the end of '{0}'", Edit.File);
    if (!llvm::is_contained(Found.Change, Edit))
      Found.Change.push_back(std::move(Edit));
  }
  if (auto File = llvm::expectedToOptional(Locate(Read.Main.File)))
    Found.Where = TRY(Reader.locationOf(*File, Read.Main.Offset));
  return Error::success();
}

} // namespace

Error PatchReader::readYaml(StringRef Text) {
  Result.Kind = PatchFile::Yaml;
  if (yamlNestsTooDeep(Text))
    return fail("it is not valid fixes YAML: it nests too deep");
  // A header's diagnostic comes once for each unit that includes it.
  std::set<std::tuple<std::string, Location, std::string, Patch>> Seen;
  for (const exported::Diagnostic &Read : TRY(parseFixesYaml(Text))) {
    Fix Found{.Message = Read.Main.Text,
              .Check = Read.Name,
              .Level = Read.Level == "Error"    ? Severity::Error
                       : Read.Level == "Remark" ? Severity::Note
                                                : Severity::Warning};
    if (Error Why = placeDiagnostic(*this, Read, Found))
      refuse(Found, std::move(Why));
    else if (Seen.emplace(Found.Check, Found.Where, Found.Message, Found.Change)
                 .second) {
      std::vector<Edit> Edits = std::exchange(Found.Change, {});
      add(std::move(Found), std::move(Edits));
    }
  }
  return Error::success();
}

} // namespace repair
