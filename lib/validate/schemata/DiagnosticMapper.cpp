#include "validate/schemata/DiagnosticMapper.h"

#include "llvm/ADT/StringExtras.h"

namespace repair::schemata {
namespace {

/// One error, with the marked lines that led to it.
struct CompilerError {
  StringRef Message;
  /// Where it stands, if that is marked.
  const Marker *Own = nullptr;
  /// From where its template is instantiated, innermost first.
  std::vector<const Marker *> Via;
  /// It is only that of a call of a function in which an error was found.
  bool IsEcho = false;
};

/// Clang gives no reason for this where the instantiation has failed before.
bool namesFailedInstantiation(StringRef Line) {
  const auto [Before, After] = Line.split("ignored: substitution failure");
  return Before != Line &&
         (After.empty() || (After.ends_with("]") && !After.contains("]: ")));
}

bool isVariant(const Marker *Mark) { return Mark && Mark->FirstVariant != 0; }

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

/// The code needs the constant that the schema has made a variable.
bool namesGlobal(StringRef Line, const Marker *Mark,
                 const MutantSchema &Schema) {
  return Mark && !isVariant(Mark) && Schema.site(Mark->Site).isGlobal() &&
         Line.contains("note: ");
}

/// GCC names the instantiations ahead of an error, and Clang in notes after it.
/// Neither repeats them for the next error in the same one.
std::vector<CompilerError> readErrors(StringRef Diagnostics,
                                      const MutantSchema &Schema) {
  std::vector<CompilerError> Found;
  std::vector<const Marker *> Via;
  bool IsInherited = false;
  for (StringRef Line : llvm::split(Diagnostics, '\n')) {
    if (Line.starts_with(" "))
      continue;
    const Marker *Mark = markerOfMessage(Line, Schema);
    const bool Follows = Line.contains("note: in instantiation of");
    if (const size_t Start = Line.find("error: "); Start != StringRef::npos) {
      Found.push_back({Line.substr(Start), Mark, Via});
      IsInherited = true;
    } else if (!Found.empty() && namesFailedInstantiation(Line)) {
      Found.back().IsEcho = true;
    } else if (Line.contains(": In ") || Line.contains(": At global scope") ||
               Line.ends_with(" generated.")) {
      Via.clear();
    } else if (Follows || Line.contains(":   required ")) {
      if (Follows && std::exchange(IsInherited, false))
        Via.clear();
      if (Mark)
        Via.push_back(Mark);
      if (Follows && !Found.empty())
        Found.back().Via = Via;
    } else if (!Found.empty() &&
               (namesGlobal(Line, Mark, Schema) ||
                (!Found.back().Own && (IsInherited || Via.empty())))) {
      // A later line may give its place, such as the use of the macro that
      // holds the error.
      Found.back().Own = Mark;
    }
  }
  std::erase_if(Found, std::mem_fn(&CompilerError::IsEcho));
  return Found;
}

/// A parser that recovers from a variant may skip a brace, and then finds fault
/// with code that has none. The next build tells the truth about that.
void dropAftermath(std::vector<CompilerError> &Errors) {
  const auto IsAstray = [](const CompilerError &Found) {
    return !isVariant(Found.Own) &&
           Found.Message.starts_with("error: expected ");
  };
  const auto Refused =
      std::ranges::find_if(Errors, isVariant, &CompilerError::Own);
  Errors.erase(std::find_if(Refused, Errors.end(), IsAstray), Errors.end());
}

/// The variants that instantiate a template whose original code then fails.
/// Whatever else fails in that instantiation is their fault too.
std::set<const Marker *> findMisusers(ArrayRef<CompilerError> Errors) {
  std::set<const Marker *> Misusers;
  for (const CompilerError &Found : Errors)
    if (const auto User = llvm::find_if(Found.Via, isVariant);
        !isVariant(Found.Own) && User != Found.Via.end())
      Misusers.insert(*User);
  return Misusers;
}

const Marker *culpritOf(const CompilerError &Found,
                        const std::set<const Marker *> &Misusers) {
  for (const Marker *User : Found.Via)
    if (Misusers.contains(User))
      return User;
  return Found.Own || Found.Via.empty() ? Found.Own : Found.Via.front();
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

} // namespace

std::map<size_t, std::string> usersOf(const llvm::StringSet<> &Undefined,
                                      ArrayRef<const Placement *> Placed,
                                      const SourceFiles &Sources) {
  std::map<size_t, std::string> Users;
  if (Undefined.empty())
    return Users;
  for (auto [Index, Sites] : llvm::enumerate(Placed))
    for (const Variant &Alternative : Sites->Variants) {
      const StringRef Old = Alternative.Where.Span.in(
          cantFail(Sources.get(Alternative.Where.File))->Text);
      const Snippet Code(Alternative.Text);
      for (const Snippet::Token &Word : Code.tokens())
        if (Undefined.contains(Word.Text) && !Old.contains(Word.Text))
          Users[Index] =
              format("error: undefined reference to '{0}'", Word.Text);
    }
  return Users;
}

RejectedVariants mapDiagnostics(StringRef Diagnostics,
                                const MutantSchema &Schema,
                                ArrayRef<const Placement *> Placed,
                                const SourceFiles &Sources) {
  RejectedVariants Rejected;
  std::vector<CompilerError> Errors = readErrors(Diagnostics, Schema);
  dropAftermath(Errors);
  const std::set<const Marker *> Misusers = findMisusers(Errors);
  std::map<Switch, std::pair<StringRef, const Marker *>> Refused;
  for (const CompilerError &Found : Errors) {
    const Marker *Culprit = culpritOf(Found, Misusers);
    if (isVariant(Culprit))
      for (unsigned Variant = Culprit->FirstVariant;
           Variant <= Culprit->LastVariant; ++Variant)
        Refused.try_emplace({Culprit->Site, Variant}, Found.Message, Culprit);
    else if (Culprit)
      Rejected.Sites.emplace(Schema.site(Culprit->Site), Found.Message);
  }
  for (auto [Index, Switched] : llvm::enumerate(Schema.Patches))
    for (Switch On : Switched.Switches) {
      if (!Refused.contains(On) ||
          Rejected.Sites.contains(Schema.site(On.Site)))
        continue;
      const auto [Message, Culprit] = Refused[On];
      Rejected.Patches[Index] = Message.str();
      if (Misusers.contains(Culprit))
        Rejected.Instantiating.insert(Index);
    }
  if (Rejected.empty()) {
    Rejected.Undefined = readUndefinedNames(Diagnostics);
    Rejected.Patches = usersOf(Rejected.Undefined, Placed, Sources);
  }
  return Rejected;
}

} // namespace repair::schemata
