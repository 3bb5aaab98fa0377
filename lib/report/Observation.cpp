#include "report/Observation.h"

#include "report/Wording.h"
#include "llvm/ADT/StringExtras.h"

namespace repair {
namespace {

constexpr size_t LongestQuotation = 50;

bool isQuotable(StringRef Code) {
  return Code.size() <= LongestQuotation && !Code.contains('\n');
}

std::string quotedOrCounted(StringRef Code) {
  if (isQuotable(Code))
    return format("'{0}'", Code);
  return Code.contains('\n') ? counted(Code.count('\n') + 1, "line") : "code";
}

/// "with '>=' here", for edits to one place in a file.
std::string describeEdits(ArrayRef<Edit> Edits, const SourceFile &Source) {
  const StringRef Text = Source.Text;
  const unsigned Begin = Edits.front().Offset, End = Edits.back().end();
  const Edit Whole{Edits.front().File, Begin, End - Begin,
                   applyEdits(Text.slice(Begin, End), Edits, Begin)};
  const Edit Narrow = narrowedEdit(Whole, Text);
  const StringRef Old = Text.substr(Narrow.Offset, Narrow.Length).trim();
  const StringRef New = StringRef(Narrow.Text).trim();
  // The pattern's own bounds are those of a whole token or expression.
  if (const StringRef All = StringRef(Whole.Text).trim();
      !New.empty() && Whole.Length > 0 && isQuotable(All))
    return format("with '{0}' here", All);
  if (New.empty() && !Old.empty())
    return format("without {0}{1} here", isQuotable(Old) ? "" : "the ",
                  quotedOrCounted(Old));
  if (Old.empty() && !New.empty())
    return format("with {0} added here", quotedOrCounted(New));
  return !New.empty() && isQuotable(New) ? format("with '{0}' here", New)
                                         : "with this edit";
}

struct EditedPlace {
  ArrayRef<Edit> Edits;
  const SourceFile *Source;
  unsigned Line;
};

/// The patch's edits, those that share a line together. None if a file cannot
/// be read, or is too short.
std::vector<EditedPlace> editedPlaces(const Patch &Change,
                                      const SourceFiles &Sources) {
  std::vector<EditedPlace> Places;
  for (ArrayRef<Edit> Rest : editsByFile(Change)) {
    const SourceFile *Source =
        llvm::expectedToOptional(Sources.get(Rest[0].File)).value_or(nullptr);
    if (!Source || Rest.back().end() > Source->Text.size())
      return {};
    while (!Rest.empty()) {
      const unsigned Line = Source->Index.lineOf(Rest[0].Offset);
      Places.push_back({Rest.take_while([&](const Edit &Edit) {
                          return Source->Index.lineOf(Edit.Offset) == Line;
                        }),
                        Source, Line});
      Rest = Rest.drop_front(Places.back().Edits.size());
    }
  }
  return Places;
}

/// A fix of several edits has a note on each: "FILE:LINE: MESSAGE", and perhaps
/// what that edit fixes alone.
void wordNoteAsObserved(std::string &Note, ArrayRef<EditedPlace> Places) {
  const EditedPlace *Nearest = nullptr;
  unsigned Line = 0;
  auto Distance = [&](const EditedPlace &Place) {
    return std::abs(int64_t{Place.Line} - Line);
  };
  for (const EditedPlace &Place : Places)
    if (StringRef Rest = Note;
        Rest.consume_front(Place.Edits[0].File + ":") &&
        !Rest.consumeInteger(10, Line) && Rest.starts_with(": ") &&
        (!Nearest || Distance(Place) < Distance(*Nearest)))
      Nearest = &Place;
  if (Nearest)
    Note = format("{0}:{1}: {2}{3}", Nearest->Edits[0].File, Line,
                  describeEdits(Nearest->Edits, *Nearest->Source),
                  StringRef(Note).substr(Note.rfind("; on its own")));
}

} // namespace

void wordAsObserved(Fix &Found, const SourceFiles &Sources) {
  if (Found.Sure == Confidence::High || !Found.Check.empty() ||
      !Found.Validated)
    return;
  const std::vector<EditedPlace> Places = editedPlaces(Found.Change, Sources);
  const std::string Condition =
      Places.size() == 1 ? describeEdits(Places[0].Edits, *Places[0].Source)
      : Places.empty()   ? "with this edit"
                         : format("with these {0} edits", Places.size());
  Found.Message =
      format("{0}, {1}", Condition,
             Found.Complete ? "the tests pass"
                            : counted(Found.Mends.size(), "more test passes",
                                      "more tests pass"));
  for (std::string &Note : Found.Notes)
    wordNoteAsObserved(Note, Places);
}

Edit narrowedEdit(const Edit &Whole, StringRef Text) {
  StringRef Old = Text.substr(Whole.Offset, Whole.Length), New = Whole.Text;
  auto Joined = [](StringRef Side, size_t Pos) {
    auto Word = [](char C) {
      return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
    };
    auto Sign = [](char C) { return StringRef("<>=!&|+-").contains(C); };
    return Pos > 0 && Pos < Side.size() &&
           ((Word(Side[Pos - 1]) && Word(Side[Pos])) ||
            (Sign(Side[Pos - 1]) && Sign(Side[Pos])) || Side[Pos - 1] == '\r');
  };
  size_t Head = std::ranges::mismatch(Old, New).in1 - Old.begin();
  while (Joined(Old, Head) || Joined(New, Head))
    --Head;
  Old = Old.drop_front(Head);
  New = New.drop_front(Head);
  size_t Tail = 0;
  while (Tail < std::min(Old.size(), New.size()) &&
         Old[Old.size() - Tail - 1] == New[New.size() - Tail - 1])
    ++Tail;
  while (Joined(Old, Old.size() - Tail) || Joined(New, New.size() - Tail))
    --Tail;
  return {Whole.File, static_cast<unsigned>(Whole.Offset + Head),
          static_cast<unsigned>(Old.size() - Tail), New.drop_back(Tail).str()};
}

} // namespace repair
