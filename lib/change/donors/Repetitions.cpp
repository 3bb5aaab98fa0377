#include "change/donors/Repetitions.h"

#include "change/donors/Reverts.h"
#include "rank/Scorer.h"
#include "llvm/ADT/STLExtras.h"

namespace repair::change {
namespace {

/// One edit of the change, made where a line has the same tokens around it.
void repeatEdit(const Part &Model, const Replacement &Run, Words Line,
                const Location &Where, const SourceFile &Source,
                std::vector<Candidate> &All) {
  const Words Old = Model.oldTokens(), From = Run.Old.in(Old),
              To = Run.New.in(Model.newTokens());
  for (unsigned Start = 0; Start + From.size() <= Line.size(); ++Start) {
    const unsigned End = Start + From.size();
    const bool Left = Start > 0 && Run.Old.Begin > 0 &&
                      Line[Start - 1] == Old[Run.Old.Begin - 1],
               Right = End < Line.size() && Run.Old.End < Old.size() &&
                       Line[End] == Old[Run.Old.End];
    if (Line.slice(Start, From.size()) != From ||
        (From.empty()
             ? !Left && !(Right && Start > 0 && likeness(Old, Line) >= 0.4)
             : !Left && !Right && llvm::none_of(From, isName) &&
                   llvm::none_of(From, isValue)))
      continue;
    const char *Begin =
        From.empty() ? Line[Start - 1].end() : Line[Start].begin();
    const std::string Text =
        From.empty() && Run.New.Begin > 0
            ? std::string(Model.newTokens()[Run.New.Begin - 1].end(),
                          To.back().end())
            : spelling(To).str();
    const unsigned Offset = Begin - Source.Text.data();
    All.push_back(
        {.Change = {{Where.File, Offset,
                     unsigned(spelling(Line.slice(Start, From.size())).size()),
                     Text}},
         .Where = {Where.File, Where.Line, Source.Index.columnOf(Offset)},
         .Patterns = {CompletePattern.str()},
         .Message =
             format("the change missed this place: at {0}:{1} it {2}",
                    Model.File->Name, Model.lines().First,
                    From.empty() ? "added " + inQuotes(Text)
                    : To.empty() ? "dropped " + inQuotes(spelling(From))
                                 : format("put {0} for {1}", inQuotes(Text),
                                          inQuotes(spelling(From)))),
         .Prior =
             weigh("source.repeat-an-edit") * (0.1 + likeness(Old, Line))});
  }
}

/// A statement that the change added, put after a line like the one before it.
void repeatAddition(const Part &Model, Words Line, const Location &Where,
                    const SourceFile &Source, std::vector<Candidate> &All) {
  const Version &Now = Model.File->New;
  const double Alike =
      Model.New.Begin ? likeness(Now[Model.New.Begin - 1].Tokens, Line) : 0;
  if (Alike < 0.6 || Model.isDeclaration() || Model.New.size() > 4)
    return;
  const StringRef Own = Source.Index.text(Where.Line);
  All.push_back(
      {.Change = {{Where.File, unsigned(Source.Index.startOf(Where.Line + 1)),
                   0,
                   (Own.drop_back(Own.ltrim().size()) +
                    spelling(Model.newTokens()) + lineEndOf(Source.Text))
                       .str()}},
       .Where = Where,
       .Patterns = {CompletePattern.str()},
       .Message =
           format("the change missed this place: at {0}:{1} it added {2}",
                  Model.File->Name, Model.lines().First,
                  inQuotes(spelling(Model.newTokens()))),
       .Prior = weigh("source.repeat-an-edit") * Alike});
}

} // namespace

std::vector<Candidate> repetitionsAt(const Blame &Known, const Location &Line,
                                     const SourceFile &Source) {
  const std::vector<StringRef> Tokens =
      codeTokensOf(Source.Index.text(Line.Line));
  std::vector<Candidate> All;
  const ArrayRef<Part> Parts = Known.code().parts();
  if (Tokens.empty() || llvm::any_of(Parts, [&](const Part &Each) {
        const LineRange Own = Each.lines();
        return !Each.New.empty() && Own.File == Line.File &&
               Own.First <= Line.Line && Line.Line <= Own.Last;
      }))
    return All;
  for (const Part &Model : Parts.take_front(MostParts))
    if (Model.Old.empty())
      repeatAddition(Model, Tokens, Line, Source, All);
    else if (Model.Old.size() == 1 && Model.New.size() == 1)
      for (const Replacement &Run :
           differences(Model.oldTokens(), Model.newTokens()))
        repeatEdit(Model, Run, Tokens, Line, Source, All);
  return All;
}

} // namespace repair::change
