#include "project/database/Preprocessed.h"

#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

/// `# LINE "NAME" FLAGS`
struct LineMarker {
  std::string Name;
  bool Enters = false, Leaves = false;

  /// The compiler's own macros and the command line have such names.
  bool isFile() const { return !StringRef(Name).starts_with("<"); }
};

std::optional<LineMarker> readLineMarker(StringRef Line) {
  unsigned Number = 0;
  if (!Line.consume_front("# ") || Line.consumeInteger(10, Number) ||
      !Line.consume_front(" \""))
    return std::nullopt;
  LineMarker Marker;
  while (!Line.empty() && !Line.consume_front("\"")) {
    unsigned Byte = 0;
    const bool IsOctal =
        Line.consume_front("\\") && !Line.take_front(3).getAsInteger(8, Byte);
    Marker.Name +=
        IsOctal ? std::string(1, static_cast<char>(Byte)) : Line.take_front();
    Line = Line.substr(IsOctal ? 3 : 1);
  }
  Marker.Enters = Line.starts_with(" 1");
  Marker.Leaves = Line.starts_with(" 2");
  return Marker;
}

bool isListedCode(StringRef Line) {
  return Line.starts_with("#") ? Line.starts_with("#pragma")
                               : !Line.trim().empty();
}

/// A file that the preprocessor has entered and not yet left.
struct EnteredFile {
  /// The line that includes it.
  std::string Directive;
  /// The lines that do what it has done ahead of its first code.
  std::string Lead;
  /// It cannot be included whole, as it is or includes an edited file.
  bool IsSplit = false;
  bool HasCode = false;

  void takeIn(const EnteredFile &Inner) {
    if (!HasCode)
      Lead += Inner.IsSplit ? Inner.Lead : Inner.Directive;
    IsSplit |= Inner.IsSplit;
    HasCode |= Inner.IsSplit && Inner.HasCode;
  }
};

} // namespace

std::string
leadingIncludes(StringRef Listing,
                llvm::function_ref<ListedFile(const std::string &)> Resolve) {
  std::vector<EnteredFile> Stack(1);
  bool InFile = false;
  // A system header must be found by search, or its `#include_next` is lost.
  StringRef Searched;
  for (const StringRef Line : llvm::split(Listing, '\n')) {
    EnteredFile &Top = Stack.back();
    if (const std::optional<LineMarker> Marker = readLineMarker(Line)) {
      InFile = Marker->isFile();
      if (Marker->Enters && !InFile) {
        Stack.push_back({.IsSplit = true});
      } else if (Marker->Enters) {
        const ListedFile File = Resolve(Marker->Name);
        Stack.push_back({.Directive = Searched.empty()
                                          ? "#include \"" + File.Path + "\"\n"
                                          : Searched.str() + "\n",
                         .IsSplit = File.IsEdited});
        Searched = "";
      } else if (Marker->Leaves && Stack.size() > 1) {
        Stack.end()[-2].takeIn(Top);
        Stack.pop_back();
      }
    } else if (Line.starts_with("#include")) {
      Searched = Line.starts_with("#include <")
                     ? Line.take_front(Line.find('>') + 1)
                     : "";
    } else if (Line.starts_with("#define") || Line.starts_with("#undef")) {
      // A header's macros stay out, since one of them is its include guard.
      if (Stack.size() == 1 && InFile && !Top.HasCode)
        Top.Lead += Line.str() + "\n";
    } else {
      Top.HasCode |= isListedCode(Line);
    }
  }
  return Stack.front().Lead;
}

std::string listedCode(StringRef Listing) {
  std::string Code;
  for (const StringRef Line : llvm::split(Listing, '\n'))
    if (isListedCode(Line))
      llvm::copy_if(Line, std::back_inserter(Code), std::not_fn(llvm::isSpace));
  return Code;
}

} // namespace repair
