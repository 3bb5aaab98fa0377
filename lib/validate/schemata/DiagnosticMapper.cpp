#include "validate/schemata/DiagnosticMapper.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::schemata {
namespace {

/// One error, and the first marked line among the places that led to it.
struct CompilerError {
  StringRef Message;
  const Marker *Origin = nullptr;
  /// The error itself is in a template that is instantiated from there.
  bool IsIndirect = false;
};

/// The marker of "FILE:LINE:COLUMN: ...".
const Marker *markerOfMessage(StringRef Line, const MutantSchema &Schema) {
  const StringRef Place = Line.take_front(Line.find(": "));
  for (StringRef Part : llvm::split(Place, ':')) {
    uint64_t Number = 0;
    if (!Part.getAsInteger(10, Number))
      return Schema.markerAt(Number);
  }
  return nullptr;
}

/// GCC names the instantiations ahead of an error, and Clang in notes after it.
std::vector<CompilerError> readErrors(StringRef Diagnostics,
                                      const MutantSchema &Schema) {
  std::vector<CompilerError> Found;
  const Marker *RequiredFrom = nullptr;
  for (StringRef Line : llvm::split(Diagnostics, '\n')) {
    if (Line.starts_with(" "))
      continue;
    const Marker *Origin = markerOfMessage(Line, Schema);
    if (const size_t Start = Line.find("error: "); Start != StringRef::npos) {
      Found.push_back({Line.substr(Start), Origin ? Origin : RequiredFrom,
                       !Origin && RequiredFrom});
      RequiredFrom = nullptr;
    } else if (Line.contains(":   required ")) {
      RequiredFrom = RequiredFrom ? RequiredFrom : Origin;
    } else if (!Found.empty() && !Found.back().Origin) {
      Found.back().Origin = Origin;
      Found.back().IsIndirect = Line.contains("in instantiation of");
    }
  }
  return Found;
}

/// The unqualified names that a linker misses.
llvm::StringSet<> readUndefinedNames(StringRef Diagnostics) {
  llvm::StringSet<> Names;
  for (StringRef Line : llvm::split(Diagnostics, '\n'))
    for (StringRef Lead : {"undefined reference to ",
                           "undefined symbol: ", "undefined hidden symbol: "}) {
      StringRef Name = Line.split(Lead).second.trim("`'");
      Name = Name.take_front(Name.find_first_of("([")).rtrim();
      if (Name.ends_with(">"))
        Name = Name.take_front(Name.find('<'));
      Name = Name.substr(Name.find_last_of(": ") + 1);
      if (!Name.empty())
        Names.insert(Name);
    }
  return Names;
}

void mapUndefinedNames(StringRef Diagnostics,
                       ArrayRef<const Placement *> Placed,
                       const SourceFiles &Sources, RejectedVariants &Rejected) {
  const llvm::StringSet<> Names = readUndefinedNames(Diagnostics);
  for (auto [Index, Sites] : llvm::enumerate(Placed))
    for (const Variant &Alternative : Sites->Variants) {
      const StringRef Old = Alternative.Where.Span.in(
          cantFail(Sources.get(Alternative.Where.File))->Text);
      const Snippet Code(Alternative.Text);
      for (const Snippet::Token &Word : Code.tokens())
        if (Names.contains(Word.Text) && !Old.contains(Word.Text))
          Rejected.Patches[Index] =
              format("error: undefined reference to '{0}'", Word.Text);
    }
}

} // namespace

RejectedVariants mapDiagnostics(StringRef Diagnostics,
                                const MutantSchema &Schema,
                                ArrayRef<const Placement *> Placed,
                                const SourceFiles &Sources) {
  RejectedVariants Rejected;
  std::map<Switch, CompilerError> Refused;
  for (const CompilerError &Found : readErrors(Diagnostics, Schema)) {
    const Marker *Origin = Found.Origin;
    if (Origin && Origin->FirstVariant == 0)
      Rejected.Sites.insert(Schema.site(Origin->Site));
    else if (Origin)
      for (unsigned Variant = Origin->FirstVariant;
           Variant <= Origin->LastVariant; ++Variant)
        Refused.try_emplace({Origin->Site, Variant}, Found);
  }
  for (auto [Index, Switched] : llvm::enumerate(Schema.Patches))
    for (Switch On : Switched.Switches) {
      if (!Refused.contains(On) ||
          Rejected.Sites.contains(Schema.site(On.Site)))
        continue;
      Rejected.Patches[Index] = Refused[On].Message.str();
      if (Refused[On].IsIndirect)
        Rejected.Instantiating.insert(Index);
    }
  if (Rejected.empty())
    mapUndefinedNames(Diagnostics, Placed, Sources, Rejected);
  return Rejected;
}

} // namespace repair::schemata
