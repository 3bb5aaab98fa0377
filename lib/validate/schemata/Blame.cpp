#include "validate/schemata/Blame.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::woven {
namespace {

/// One error, and the first marked line among the places that led to it.
struct Complaint {
  StringRef Message;
  const Marker *At = nullptr;
};

/// The marker of "FILE:LINE:COLUMN: ...".
const Marker *markerOfMessage(StringRef Line, const Weave &Woven) {
  const StringRef Place = Line.take_front(Line.find(": "));
  for (StringRef Part : llvm::split(Place, ':')) {
    uint64_t Number = 0;
    if (!Part.getAsInteger(10, Number))
      return Woven.markerAt(Number);
  }
  return nullptr;
}

/// GCC names the instantiations ahead of an error, and Clang in notes after it.
std::vector<Complaint> readComplaints(StringRef Diagnostics,
                                      const Weave &Woven) {
  std::vector<Complaint> Found;
  const Marker *RequiredFrom = nullptr;
  for (StringRef Line : llvm::split(Diagnostics, '\n')) {
    if (Line.starts_with(" "))
      continue;
    const Marker *At = markerOfMessage(Line, Woven);
    if (const size_t Start = Line.find("error: "); Start != StringRef::npos) {
      Found.push_back({Line.substr(Start), At ? At : RequiredFrom});
      RequiredFrom = nullptr;
    } else if (Line.contains(":   required ")) {
      RequiredFrom = RequiredFrom ? RequiredFrom : At;
    } else if (!Found.empty() && !Found.back().At) {
      Found.back().At = At;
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

void blameUndefinedNames(StringRef Diagnostics,
                         ArrayRef<const Placement *> Placed,
                         const SourceFiles &Sources, Blame &Out) {
  const llvm::StringSet<> Names = readUndefinedNames(Diagnostics);
  for (auto [Index, Each] : llvm::enumerate(Placed))
    for (const Arm &Made : Each->Arms) {
      const StringRef Old =
          Made.Where.Span.in(cantFail(Sources.get(Made.Where.File))->Text);
      const Snippet Code(Made.Text);
      for (const Snippet::Token &Word : Code.tokens())
        if (Names.contains(Word.Text) && !Old.contains(Word.Text))
          Out.Patches[Index] =
              format("error: undefined reference to '{0}'", Word.Text);
    }
}

} // namespace

Blame assignBlame(StringRef Diagnostics, const Weave &Woven,
                  ArrayRef<const Placement *> Placed,
                  const SourceFiles &Sources) {
  Blame Out;
  std::map<Switch, StringRef> Refused;
  for (const auto &[Message, At] : readComplaints(Diagnostics, Woven)) {
    if (At && At->FirstArm == 0)
      Out.Sites.insert(Woven.site(At->Site));
    else if (At)
      for (unsigned Arm = At->FirstArm; Arm <= At->LastArm; ++Arm)
        Refused.try_emplace({At->Site, Arm}, Message);
  }
  for (auto [Index, Each] : llvm::enumerate(Woven.Patches))
    for (Switch On : Each.Switches)
      if (Refused.contains(On) && !Out.Sites.contains(Woven.site(On.Site)))
        Out.Patches[Index] = Refused[On].str();
  if (Out.empty())
    blameUndefinedNames(Diagnostics, Placed, Sources, Out);
  return Out;
}

} // namespace repair::woven
