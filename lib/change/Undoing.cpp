#include "change/Undoing.h"

#include "llvm/ADT/STLExtras.h"

namespace repair::change {
namespace {

size_t countOf(Words Tokens, Words Sought) {
  return llvm::count_if(Tokens, [&](StringRef Token) {
    return llvm::is_contained(Sought, Token);
  });
}

size_t clauseCount(Words Tokens) { return countOf(Tokens, {"&&", "||", "?"}); }

/// How many tokens it takes to get from one to the other.
size_t distance(Words Old, Words New) {
  size_t Count = 0;
  for (const Replacement &Run : differences(Old, New))
    Count += Run.Old.size() + Run.New.size();
  return Count;
}

/// The statement of `Among` that is most like `Tokens`, if one is much like it.
const Statement *mostAlike(Words Tokens, ArrayRef<const Statement *> Among) {
  double Most = 0.4;
  const Statement *Best = nullptr;
  for (const Statement *Other : Among)
    if (const double Alike = likeness(Tokens, Other->Tokens); Alike > Most)
      std::tie(Most, Best) = std::pair(Alike, Other);
  return Best;
}

/// It puts something short in place of a longer expression that the change
/// wrote, as `doc` for `node->next()`. That the old code had a `doc` says
/// nothing.
bool dropsNewCode(Words Old, Words Today, Words Fixed) {
  return llvm::any_of(differences(Today, Fixed), [&](const Replacement &Run) {
    const size_t Novel =
        llvm::count_if(Run.Old.in(Today), [&](StringRef Token) {
          return isName(Token) && !llvm::is_contained(Old, Token);
        });
    return Novel > 0 && Run.Old.size() > Run.New.size() + 1;
  });
}

/// Relates one run of a patch's edits to the change.
class Comparison {
public:
  Comparison(const Blame &Known, const ChangedFile *File)
      : Known(Known), Code(Known.code()), File(File) {}

  /// `First` is the index in today's file of the first statement of `Before`.
  Relation of(const Version &Before, const Version &After, unsigned First) {
    Relation Result = Relation::Outside;
    const std::vector<Replacement> Hunks = differences(
        Before.keysOf({0, Before.size()}), After.keysOf({0, After.size()}));
    for (const Replacement &Hunk : Hunks)
      for (const Statement &Each : Hunk.New.in(After.statements()))
        Added.push_back(&Each);
    for (const Replacement &Hunk : Hunks) {
      for (unsigned Index = Hunk.Old.Begin; Index < Hunk.Old.End; ++Index)
        Result = std::max(
            Result, ofEdited(Before[Index],
                             File ? Code.partAt(*File, First + Index) : nullptr,
                             Hunk.Old.size() == 1 && Hunk.New.size() == 1
                                 ? &After[Hunk.New.Begin]
                                 : mostAlike(Before[Index].Tokens, Added)));
      if (Hunk.New.size() > Hunk.Old.size())
        for (const Statement &Each : Hunk.New.in(After.statements()))
          Result = std::max(Result, ofInserted(Each, First + Hunk.Old.Begin));
    }
    return Result;
  }

private:
  /// The change has replaced code in that function, or has moved code to it.
  bool isRewritten(const Part &Own, const Part *Except = nullptr) const {
    constexpr size_t Substantial = 8;
    size_t Lost = 0, Written = 0;
    bool IsExtracted = false;
    for (const Part &Each : Code.parts()) {
      if (&Each == Except)
        continue;
      const bool IsBeside = Each.File == Own.File && !Own.function().empty() &&
                            Each.function() == Own.function();
      const bool CallsIt = Own.isDeclaration() && Own.Old.empty() &&
                           llvm::is_contained(Each.newTokens(), Own.function());
      if (!IsBeside && !(CallsIt && &Each != &Own))
        continue;
      for (const Replacement &Run :
           differences(Each.oldTokens(), Each.newTokens())) {
        Lost += Run.Old.size();
        Written += Run.New.size();
      }
      // The call of a new function stands in for what was deleted beside it.
      IsExtracted |= !IsBeside;
      if (!IsBeside)
        for (const Part &Near : Code.parts())
          if (Near.Hunk == Each.Hunk && Near.New.empty())
            Lost += Near.oldTokens().size();
    }
    return Written > 0 && Lost >= (Except || IsExtracted ? 2 : Substantial);
  }

  std::vector<const Statement *> deletedStatements() const {
    std::vector<const Statement *> All;
    for (const Part &Each : Code.parts())
      for (const Statement &Old : Each.Old.in(Each.File->Old.statements()))
        All.push_back(&Old);
    return All;
  }

  Relation ofEdited(const Statement &Today, const Part *Own,
                    const Statement *Fixed) const {
    if (!Own)
      return Fixed && completes(Today.Tokens, Fixed->Tokens)
                 ? Relation::Completes
                 : Relation::Outside;
    if (Today.Tokens.front() == "}")
      return Relation::Outside;
    if (!Fixed)
      return Relation::Reverts;
    const bool IsPair = Own->Old.size() == 1 && Own->New.size() == 1;
    const Statement *Old = IsPair
                               ? &File->Old[Own->Old.Begin]
                               : mostAlike(Today.Tokens, deletedStatements());
    // What has only moved is moved back.
    if (Old && Old->Key == Fixed->Key && (IsPair || Old->Key == Today.Key))
      return Relation::Reverts;
    if (clauseCount(Fixed->Tokens) < clauseCount(Today.Tokens) &&
        (!Old || clauseCount(Fixed->Tokens) <= clauseCount(Old->Tokens)) &&
        (!Old || clauseCount(Old->Tokens) < clauseCount(Today.Tokens)))
      return Relation::Reverts;
    if (rewordsNewText(Today.Tokens, Fixed->Tokens))
      return Relation::Overwrites;
    if (Old && restores(Old->Tokens, Today.Tokens, Fixed->Tokens))
      return Relation::Restores;
    if (IsPair && overwrites(Old->Tokens, Today.Tokens, Fixed->Tokens))
      return Relation::Overwrites;
    if (!isRewritten(*Own))
      return Relation::InAddition;
    return !IsPair && writesLostCode(Today.Tokens, Fixed->Tokens)
               ? Relation::Restores
               : Relation::InRewrite;
  }

  /// A string that the change brought in is what its author meant to say.
  bool rewordsNewText(Words Today, Words Fixed) const {
    const Words Base = File->Old.tokensOf({0, File->Old.size()});
    return llvm::any_of(Today, [&](StringRef Token) {
      return isString(Token) && !llvm::is_contained(Fixed, Token) &&
             !llvm::is_contained(Base, Token);
    });
  }

  static bool overwrites(Words Old, Words Today, Words Fixed) {
    const std::vector<Replacement> Written = differences(Old, Today);
    if (Written.size() != 1)
      return false;
    constexpr unsigned Tiny = 2;
    const Span Run = Written.front().New;
    // `x > 49` undoes a change of `x >= 50` to `x > 50`.
    return (Run.size() <= Tiny && Written.front().Old.size() <= Tiny) ||
           llvm::any_of(differences(Today, Fixed), [&](const Replacement &Own) {
             return Own.Old.Begin <= Run.Begin && Run.End <= Own.Old.End;
           });
  }

  /// It writes nothing but what the old statement had, and is nearer to that.
  /// A name that the rewrite has brought in may stand for an old one.
  static bool restores(Words Old, Words Today, Words Fixed) {
    if (distance(Old, Fixed) >= distance(Old, Today) ||
        dropsNewCode(Old, Today, Fixed))
      return false;
    size_t Restored = 0;
    for (const Replacement &Run : differences(Today, Fixed)) {
      for (const StringRef Token : Run.New.in(Fixed)) {
        if (!llvm::is_contained(Old, Token) && !isName(Token))
          return false;
        ++Restored;
      }
      // Or it takes out a stray sign.
      Restored += Run.New.empty() && Run.Old.size() == 1 &&
                  llvm::is_contained({"-", "!", "~"}, Today[Run.Old.Begin]);
    }
    return Restored > 0;
  }

  /// For code that has changed too much to be paired: each thing that the fix
  /// writes stood in the culprit's old code, beside one of the same neighbours.
  bool writesLostCode(Words Today, Words Fixed) const {
    std::string Lost;
    for (const Part &Each : Code.parts())
      if (llvm::any_of(Known.Culprit, [&](unsigned Own) {
            return Code[Own].Hunk == Each.Hunk;
          }))
        Lost += " " + joined(Each.oldTokens()) + " ";
    const auto WasThere = [&](unsigned Begin, unsigned End) {
      if (Begin >= End || End > Fixed.size())
        return false;
      const Words Piece = Span{Begin, End}.in(Fixed);
      return llvm::any_of(Piece,
                          [](StringRef Token) {
                            return isName(Token) || isValue(Token);
                          }) &&
             StringRef(Lost).contains(" " + joined(Piece) + " ");
    };
    return llvm::all_of(differences(Today, Fixed), [&](const Replacement &Run) {
      return Run.Old.size() <= Run.New.size() + 1 && !Run.New.empty() &&
             (WasThere(Run.New.Begin - 1, Run.New.End) ||
              WasThere(Run.New.Begin, Run.New.End + 1));
    });
  }

  Relation ofInserted(const Statement &Inserted, unsigned Before) const {
    if (Inserted.Tokens.size() < 2)
      return Relation::Outside;
    const Part *Near = nullptr;
    for (const Part &Each : Code.parts())
      if (Each.File == File && Each.New.Begin <= Before + 1 &&
          Before <= Each.New.End + 1 && (!Near || Each.New.empty()))
        Near = &Each;
    constexpr double Renamed = 0.7;
    for (const Part &Each : Code.parts())
      for (const Statement &Old : Each.Old.in(Each.File->Old.statements())) {
        if (Old.Key != Inserted.Key &&
            (!Near || !Each.New.empty() ||
             likeness(Old.Tokens, Inserted.Tokens) < Renamed))
          continue;
        const bool InItsFunction =
            Each.File == File &&
            Each.function() == File->New.functionOf(Before);
        if (InItsFunction)
          return isLostInRewrite(Each) ? Relation::Restores : Relation::Reverts;
        if (Near)
          return Relation::Restores;
      }
    for (const Part &Each : Code.parts())
      if (!Near && Each.Old.empty() && !Each.isDeclaration() &&
          llvm::is_contained(Each.File->New.keysOf(Each.New), Inserted.Key) &&
          llvm::any_of(Inserted.Tokens, isName) &&
          Inserted.Tokens.front() != "return")
        return Relation::Completes;
    return !Near                ? Relation::Outside
           : isRewritten(*Near) ? Relation::InRewrite
                                : Relation::InAddition;
  }

  /// Its deletion is the lesser part of what was done to its function.
  bool isLostInRewrite(const Part &Deleted) const {
    size_t Others = 0;
    for (const Part &Each : Code.parts())
      if (&Each != &Deleted && Each.File == Deleted.File &&
          Each.function() == Deleted.function())
        Others += distance(Each.oldTokens(), Each.newTokens());
    return Deleted.New.empty() && isRewritten(Deleted, &Deleted) &&
           Others >= Deleted.oldTokens().size();
  }

  bool completes(Words Today, Words Fixed) const {
    const std::set<StringRef> Adapted = adaptedNames(Known);
    const std::vector<Replacement> Own = differences(Today, Fixed);
    // A use that was missed is edited, not dropped or replaced.
    if (clauseCount(Today) == clauseCount(Fixed))
      for (const StringRef Name : Adapted)
        if (llvm::is_contained(Today, Name) &&
            llvm::is_contained(Fixed, Name) &&
            isEditedLikeOtherUses(Name, Today, Fixed))
          return true;
    return !Own.empty() && llvm::any_of(Code.parts(), [&](const Part &Each) {
      if (Each.Old.size() != 1 || Each.New.size() != 1)
        return false;
      const Words Old = Each.oldTokens(), New = Each.newTokens();
      const std::vector<Replacement> Theirs = differences(Old, New);
      return llvm::all_of(Own, [&](const Replacement &Run) {
        const Words From = Run.Old.in(Today), To = Run.New.in(Fixed);
        return (llvm::any_of(To, isName) || likeness(Old, Today) >= 0.5) &&
               llvm::any_of(Theirs, [&](const Replacement &Other) {
                 return Other.Old.in(Old) == From && Other.New.in(New) == To;
               });
      });
    });
  }

  /// Both add the same tokens and drop the same, as when arguments change
  /// places.
  bool isEditedLikeOtherUses(StringRef Name, Words Today, Words Fixed) const {
    const auto Balance = [](Words Old, Words New) {
      std::map<StringRef, int> Counts;
      for (const StringRef Token : Old)
        --Counts[isName(Token) ? "" : Token];
      for (const StringRef Token : New)
        ++Counts[isName(Token) ? "" : Token];
      std::erase_if(Counts, [](const auto &Entry) { return !Entry.second; });
      return Counts;
    };
    return llvm::any_of(Code.parts(), [&](const Part &Each) {
      return llvm::is_contained(Each.oldTokens(), Name) &&
             llvm::is_contained(Each.newTokens(), Name) &&
             Balance(Each.oldTokens(), Each.newTokens()) ==
                 Balance(Today, Fixed);
    });
  }

  const Blame &Known;
  const CodeChange &Code;
  const ChangedFile *File;
  std::vector<const Statement *> Added;
};

/// The whole statements that hold some edits, or else their whole lines.
Span surroundingsOf(ArrayRef<Edit> Edits, const SourceFile &Source,
                    const ChangedFile *File, unsigned &First) {
  const Span Hull{Edits.front().Offset, Edits.back().end()};
  if (!File)
    return {unsigned(Source.Index.startOf(Source.Index.lineOf(Hull.Begin))),
            unsigned(Source.Index.startOf(Source.Index.lineOf(Hull.End) + 1))};
  const Span Touched = File->New.statementsAt(Hull);
  First = Touched.Begin;
  if (Touched.empty())
    return Hull;
  const Span Bytes = File->New.bytesOf(File->New.tokensOf(Touched));
  return {std::min(Bytes.Begin, Hull.Begin), std::max(Bytes.End, Hull.End)};
}

} // namespace

std::set<StringRef> adaptedNames(const Blame &Known) {
  const CodeChange &Code = Known.code();
  std::set<StringRef> Adapted;
  for (const unsigned Index : Known.Culprit) {
    const Part &Own = Code[Index];
    std::set<StringRef> Names = {Own.function()};
    if (Own.function().empty())
      Names = declaredIn(Own.newTokens());
    for (const StringRef Name : Names)
      if (llvm::any_of(Code.parts(), [&](const Part &Use) {
            return !Use.isDeclaration() && Use.function() != Name &&
                   llvm::is_contained(Use.oldTokens(), Name) &&
                   llvm::is_contained(Use.newTokens(), Name);
          }))
        Adapted.insert(Name);
  }
  return Adapted;
}

Relation relationOf(const Patch &Change, const Blame &Known,
                    const SourceFiles &Sources) {
  if (Change == Known.Revert)
    return Relation::Reverts;
  Relation Result = Relation::Outside;
  for (const ArrayRef<Edit> Edits : editsByFile(Change)) {
    const auto Source = llvm::expectedToOptional(Sources.get(Edits[0].File));
    if (!Source)
      continue;
    const ChangedFile *File = Known.code().file(Edits[0].File);
    unsigned First = 0;
    const Span Bytes = surroundingsOf(Edits, **Source, File, First);
    const StringRef Text =
        StringRef((*Source)->Text).slice(Bytes.Begin, Bytes.End);
    const Version Before(Text.str()),
        After(applyEdits(Text, Edits, Bytes.Begin));
    Result = std::max(Result, Comparison(Known, File).of(Before, After, First));
  }
  // What is rewritten around it does not make an addition any less of one.
  const bool OnlyAdds = llvm::all_of(Known.Culprit, [&](unsigned Index) {
    const Part &Own = Known.code()[Index];
    return llvm::all_of(differences(Own.oldTokens(), Own.newTokens()),
                        [](const Replacement &Run) { return Run.Old.empty(); });
  });
  return Result == Relation::InRewrite && OnlyAdds ? Relation::InAddition
                                                   : Result;
}

} // namespace repair::change
