#include "diagnose/Readers.h"
#include "diagnose/Values.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::diagnose {

/// Whether one of the words stands by itself, and not in a name or a path.
static bool saysAny(StringRef Text, ArrayRef<StringRef> Words) {
  const auto InName = [](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '/';
  };
  while (!(Text = Text.drop_until(InName)).empty()) {
    const StringRef Word = Text.take_while(InName);
    if (llvm::any_of(Words, [&](StringRef Sought) {
          return Word.equals_insensitive(Sought);
        }))
      return true;
    Text = Text.drop_front(Word.size());
  }
  return false;
}

static bool saysPass(StringRef Line) {
  return saysAny(Line.take_until([](char C) { return C == '"' || C == '`'; }),
                 {"pass", "passed", "ok"}) &&
         !Line.ltrim().starts_with("not ok");
}

static bool saysFailure(StringRef Line) {
  // A check may quote code, as in "x.c:3: check failed: r.ok()".
  for (StringRef Word : {"fail", "not ok"})
    if (const size_t Pos = Line.find_insensitive(Word); Pos != StringRef::npos)
      return !saysPass(Line.take_front(Pos)) &&
             (Word != "fail" ||
              saysAny(Line, {"fail", "fails", "failed", "failure"}));
  return false;
}

static bool hintsAtFailure(StringRef Line) {
  return saysAny(Line, {"error", "assertion", "assert", "expected", "mismatch",
                        "wrong"}) &&
         !saysPass(Line);
}

static bool startsWithLabel(StringRef Line) {
  return Line.starts_with_insensitive("expected") ||
         Line.starts_with_insensitive("actual") ||
         Line.starts_with_insensitive("got");
}

static TestFailure checkAt(const Printed &Output, size_t Index) {
  const PlaceInLine Place = Output.Paths.placeIn(Output.Lines[Index]);
  const bool StartsWithPlace = Place.Before.trim().empty();
  size_t Current = Index;
  // A label that stands alone has its value below it, up to an empty line.
  bool IsBelowLabel = false;
  const auto Ends = [&](StringRef Line) {
    ++Current;
    if (startsWithLabel(Line)) {
      IsBelowLabel = Line.ends_with(':');
      return false;
    }
    if (IsBelowLabel)
      return Line.empty() && !startsWithLabel(Output.line(Current + 1));
    return !Line.starts_with(' ') && !Line.starts_with('\t');
  };
  TestFailure Failed{
      .Kind = FailureKind::Check,
      .Where = Place.Where,
      .Message = Output.message(
          StartsWithPlace ? Place.After : Output.Lines[Index], Index, Ends)};
  setLabelled(Failed);
  return Failed;
}

Reading readHomeMadeCheck(const Printed &Output) {
  for (const auto Tells : {saysFailure, hintsAtFailure})
    for (const auto &[Index, Line] : llvm::enumerate(Output.Lines)) {
      // A heading such as "Detail of the failure:" speaks for the next line.
      const StringRef Heading = Output.line(Index - 1);
      if ((Tells(Line) || (Heading.ends_with(':') && Tells(Heading))) &&
          Output.Paths.placeIn(Line))
        return checkAt(Output, Index);
    }
  return std::nullopt;
}

Reading readPartingWords(const Printed &Output) {
  constexpr size_t LastLines = 3;
  const size_t Count = Output.Lines.size();
  for (size_t Index = Count; Index-- > Count - std::min(Count, LastLines);)
    if (const PlaceInLine Place = Output.Paths.placeIn(Output.Lines[Index]);
        Place && Place.Before.trim().empty() && !saysPass(Place.After))
      return checkAt(Output, Index);
  return std::nullopt;
}

/// For the verdict "FAIL parse", the line "TEST parse" shortly before it.
static std::optional<size_t> headingOf(size_t Verdict, const Printed &Output) {
  constexpr size_t Nearby = 30;
  const auto [Word, Name] = Output.Lines[Verdict].trim().split(' ');
  if (!saysFailure(Word) || Name.empty() || Name.contains(' '))
    return std::nullopt;
  for (size_t Index = Verdict; Index-- > Verdict - std::min(Verdict, Nearby);)
    if (Output.Lines[Index].trim().split(' ').second == Name)
      return Index;
  return std::nullopt;
}

Reading readComplaint(const Printed &Output) {
  const auto Found = llvm::find_if(Output.Lines, saysFailure);
  if (Found == Output.Lines.end())
    return std::nullopt;
  const size_t Index = Found - Output.Lines.begin();
  // What follows the verdict of a case with a heading is of the next case.
  const std::optional<size_t> Heading = headingOf(Index, Output);
  TestFailure Failed{.Message =
                         Heading ? Output.message(*Found, *Heading, saysFailure)
                                 : Output.message(*Found, Index, saysPass)};
  setLabelled(Failed);
  return Failed;
}

} // namespace repair::diagnose
