#include "change/Intent.h"

#include "support/Diff.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace repair::change {
namespace {

std::string valueOf(Words Tokens) {
  if (!isString(Tokens.front()))
    return llvm::join(Tokens, "");
  std::string Value;
  for (const StringRef Token : Tokens)
    Value += unescaped(Token.split('"').second.drop_back());
  return Value;
}

/// Many a slip turns one of these into another.
bool isTrivial(StringRef Value) {
  return llvm::is_contained({"0", "1", "-1", "true", "false", "NULL"},
                            Value.trim());
}

/// The first edit of a statement is of something other than a value.
bool isRewritten(const Part &Own) {
  const Words New = Own.newTokens();
  const std::vector<Replacement> Runs = differences(Own.oldTokens(), New);
  return Own.Old.size() == 1 && Own.New.size() == 1 && !Runs.empty() &&
         llvm::none_of(Runs.front().New.in(New), isValue);
}

IntentEvidence::Strength weakIn(const Part &Own) {
  return isRewritten(Own) ? IntentEvidence::Slight : IntentEvidence::Weak;
}

struct ValueEdit {
  std::string Old, New;
  Location Where;
  const Part *In;
  /// Nothing else in its statement has changed.
  bool Alone;
};

std::vector<ValueEdit> valueEditsOf(const Blame &Known) {
  const auto AreValues = [](Words Tokens) {
    if (!Tokens.empty() && Tokens.front() == "-")
      Tokens = Tokens.drop_front();
    return !Tokens.empty() && isValue(Tokens.front()) &&
           (Tokens.size() == 1 || llvm::all_of(Tokens, isString));
  };
  std::vector<ValueEdit> All;
  for (const unsigned Index : Known.Involved) {
    const Part &Own = Known.code()[Index];
    const Words Old = Own.oldTokens(), New = Own.newTokens();
    const size_t Before = All.size();
    bool Alone = true;
    for (Replacement Run : differences(Old, New)) {
      if (Run.Old.Begin > 0 && Old[Run.Old.Begin - 1] == "-")
        Run = {{Run.Old.Begin - 1, Run.Old.End},
               {Run.New.Begin - 1, Run.New.End}};
      if (AreValues(Run.Old.in(Old)) && AreValues(Run.New.in(New)))
        All.push_back(
            {valueOf(Run.Old.in(Old)),
             valueOf(Run.New.in(New)),
             {Own.File->Name, Own.File->New.lineOf(New[Run.New.Begin])},
             &Own});
      else
        Alone = false;
      // A message that gains or loses arguments is still the same message.
      if (All.size() == Before && !Run.Old.empty() && !Run.New.empty() &&
          isString(Old[Run.Old.Begin]) && isString(New[Run.New.Begin]))
        All.push_back(
            {valueOf(Old[Run.Old.Begin]),
             valueOf(New[Run.New.Begin]),
             {Own.File->Name, Own.File->New.lineOf(New[Run.New.Begin])},
             &Own});
    }
    for (ValueEdit &Found : llvm::drop_begin(All, Before))
      Found.Alone = Alone;
  }
  return All;
}

/// Whether one edit of words turns both old texts into the new ones.
bool shareAnEdit(StringRef Old, StringRef New, const Mismatch &Seen) {
  if (Seen.Old == Old && Seen.New == New)
    return !isTrivial(Old) || !isTrivial(New);
  const auto Theirs = wordEdits(Seen.Old, Seen.New);
  return llvm::any_of(wordEdits(Old, New), [&](const auto &Own) {
    return !(isTrivial(Own.first) && isTrivial(Own.second)) &&
           llvm::any_of(Theirs, [&](const auto &Other) {
             return Own.first.trim() == Other.first.trim() &&
                    Own.second.trim() == Other.second.trim() &&
                    (Own == Other ||
                     !(Own.first.trim().empty() && Own.second.trim().empty()));
           });
  });
}

/// A text without the conversions of `printf` and `std::format`.
std::string withoutConversions(std::string Format) {
  static const llvm::Regex Conversion(
      "%[-+#0-9.*]*[hlLqjzt]*[diouxXeEfFgGaAcsp]|\\{[0-9]*(:[^{}]*)?\\}");
  while (Conversion.match(Format))
    Format = Conversion.sub(" ", Format);
  return Format;
}

std::set<std::string> longWordsIn(StringRef Text) {
  std::set<std::string> Long;
  for (const StringRef Word : wordsOf(Text))
    if (Word.size() > 2 && llvm::all_of(Word, llvm::isAlpha))
      Long.insert(Word.str());
  return Long;
}

/// The change drops words from a message, and the test misses just those.
bool dropsTheSameWords(const ValueEdit &Own, const Mismatch &Seen) {
  const auto Lost = [](StringRef Old, StringRef New) {
    return llvm::set_difference(longWordsIn(Old), longWordsIn(New));
  };
  const std::set<std::string> Missed = Lost(Seen.Old, Seen.New);
  return !Missed.empty() && Lost(Seen.New, Seen.Old).empty() &&
         llvm::set_is_subset(Missed, Lost(Own.Old, Own.New));
}

/// The change only picks other conversions in a format, and the test sees the
/// same numbers in another style.
bool restylesNumbers(const ValueEdit &Own, const Mismatch &Seen) {
  const std::string Plain = withoutConversions(Own.Old);
  if (!Own.Alone || Plain == Own.Old || Plain != withoutConversions(Own.New))
    return false;
  const auto Digits = [](StringRef Text) {
    std::string Kept = Text.lower();
    std::erase_if(Kept,
                  [](char Next) { return StringRef("0. ").contains(Next); });
    return Kept;
  };
  return Digits(Seen.Old) == Digits(Seen.New);
}

/// The pieces of strings that are printed as they stand.
std::vector<std::string> phrasesIn(Words Tokens) {
  std::vector<std::string> Phrases;
  for (const StringRef Token : llvm::make_filter_range(Tokens, isString)) {
    const std::string Value = valueOf(Token);
    for (StringRef Rest = Value; !Rest.empty();) {
      const StringRef Phrase = Rest.take_front(Rest.find_first_of("%{"));
      if (Phrase.trim().size() > 1)
        Phrases.push_back(Phrase.trim().str());
      Rest = Rest.drop_front(Phrase.size());
      Rest =
          Rest.substr(std::min(Rest.find_first_of(
                                   Rest.starts_with("{") ? "}" : "diuxXfgescp"),
                               Rest.size()) +
                      1);
    }
  }
  return Phrases;
}

struct NewPhrase {
  std::string Text;
  Location Where;
  const Part *In;
};

std::vector<NewPhrase> newPhrasesOf(const Blame &Known) {
  std::set<std::string> Old;
  for (const Part &Each : Known.code().parts())
    for (std::string &Phrase : phrasesIn(Each.oldTokens()))
      Old.insert(std::move(Phrase));
  std::vector<NewPhrase> Written;
  for (const unsigned Index : Known.Involved) {
    const Part &Own = Known.code()[Index];
    for (const StringRef &Token : Own.newTokens())
      for (std::string &Phrase : phrasesIn(Token))
        if (!Old.contains(Phrase))
          Written.push_back({std::move(Phrase),
                             {Own.File->Name, Own.File->New.lineOf(Token)},
                             &Own});
  }
  return Written;
}

/// A new message in place of a result is as likely a check that fires wrongly.
/// One in place of an older message, or in addition, is not.
bool losesOnlyMessages(const Blame &Known, const Mismatch &Seen) {
  std::set<const ChangedFile *> Files;
  for (const unsigned Index : Known.Involved)
    Files.insert(Known.code()[Index].File);
  std::string Messages;
  for (const ChangedFile *File : Files)
    Messages +=
        llvm::join(phrasesIn(File->Old.tokensOf({0, File->Old.size()})), "\n");
  bool HasMessage = false, LosesAny = false;
  for (const auto &[Lost, Fresh] : wordEdits(Seen.Old, Seen.New))
    for (const StringRef Word : wordsOf(Lost)) {
      LosesAny |= llvm::isAlnum(Word.front());
      if (Word.size() < 3 || !llvm::isAlpha(Word.front()))
        continue;
      if (!StringRef(Messages).contains(Word))
        return false;
      HasMessage = true;
    }
  return !StringRef(Seen.Old).trim().empty() && (HasMessage || !LosesAny);
}

/// A line of a test or its data, as it was and as the change has made it.
struct EditedLine {
  StringRef Old, New;
  Location Where;
};

std::vector<EditedLine> editedTestLines(const Blame &Known,
                                        const SourceFiles &Sources) {
  constexpr size_t Most = 2000;
  std::vector<EditedLine> All;
  for (const auto &[File, Text] : Known.Tree.Others) {
    const auto Now = llvm::expectedToOptional(Sources.get(File));
    if (!Now || Text.empty() || StringRef(Text).contains('\0'))
      continue;
    const std::vector<StringRef> Was = linesWithEnds(Text);
    for (const LineChange &Hunk : diffLines(Text, (*Now)->Text))
      for (unsigned Step = 0;
           Step < std::min(Hunk.OldCount, Hunk.NewCount) && All.size() < Most;
           ++Step) {
        const StringRef Old = Was[Hunk.OldStart - 1 + Step].trim(),
                        New = (*Now)->Index.text(Hunk.NewStart + Step).trim();
        if (likeness(wordsOf(Old), wordsOf(New)) >= 0.5 ||
            Hunk.OldCount == Hunk.NewCount)
          All.push_back({Old, New, {File, Hunk.NewStart + Step}});
      }
  }
  return All;
}

IntentEvidence fromCulprit(const Blame &Known, const Mismatch &Seen) {
  IntentEvidence Best;
  for (const ValueEdit &Own : valueEditsOf(Known))
    if (const bool IsExact = shareAnEdit(Own.Old, Own.New, Seen);
        (IsExact || dropsTheSameWords(Own, Seen) ||
         restylesNumbers(Own, Seen)) &&
        Best.Weight != IntentEvidence::Strong)
      Best = {
          IsExact && Own.Alone ? IntentEvidence::Strong : weakIn(*Own.In),
          format("the test now sees what the change wrote at {0}:{1}: {2} in "
                 "place of {3}",
                 Own.Where.File, Own.Where.Line, inQuotes(Own.New),
                 inQuotes(Own.Old))};
  for (const auto &[Phrase, Where, In] : newPhrasesOf(Known))
    if (Best.Weight == IntentEvidence::None &&
        StringRef(Seen.New).count(Phrase) > StringRef(Seen.Old).count(Phrase) &&
        losesOnlyMessages(Known, Seen))
      Best = {weakIn(*In),
              format("the test now sees what the change wrote at {0}:{1}: {2}",
                     Where.File, Where.Line, inQuotes(Phrase))};
  return Best;
}

IntentEvidence fromOtherTests(const Lab &With, const Blame &Known,
                              ArrayRef<Mismatch> Seen) {
  const std::vector<EditedLine> Edited =
      editedTestLines(Known, With.Env.Sources);
  const auto Citing = [](IntentEvidence::Strength Weight,
                         const Location &Where) {
    return IntentEvidence{Weight,
                          format("the change has updated another expected "
                                 "value to match, at {0}:{1}",
                                 Where.File, Where.Line),
                          true};
  };
  for (const EditedLine &Line : Edited)
    for (const Mismatch &Own : Seen)
      if (shareAnEdit(Line.Old, Line.New, Own))
        return Citing(Known.Witnessed ? IntentEvidence::Strong
                                      : IntentEvidence::Weak,
                      Line.Where);
  // Or one that fails at the base on just the line that was updated.
  for (const auto &[Id, AtBase] : Known.Witnesses) {
    const Location Check = With.failureOf(Id, AtBase).Where;
    const std::vector<Mismatch> Theirs = mismatchesIn(With, Id, AtBase);
    for (const EditedLine &Line : Edited)
      if ((Line.Where == Location{Check.File, Check.Line} &&
           wordEdits(Line.Old, Line.New).size() == 1) ||
          llvm::any_of(Theirs, [&](const Mismatch &Other) {
            return shareAnEdit(Line.New, Line.Old, Other);
          }))
        return Citing(IntentEvidence::Weak, Line.Where);
  }
  return {};
}

} // namespace

std::vector<Mismatch> replacedValues(const Blame &Known) {
  constexpr size_t Most = 4;
  std::vector<Mismatch> All;
  const auto Add = [&](StringRef Old, StringRef New) {
    if (!Old.trim().empty() && !isTrivial(Old) && All.size() < Most &&
        llvm::none_of(All,
                      [&](const Mismatch &Other) { return Other.Old == Old; }))
      All.push_back({.Old = Old.str(), .New = New.str(), .Guessed = true});
  };
  for (const ValueEdit &Own : valueEditsOf(Known)) {
    Add(Own.Old, Own.New);
    for (const auto &[Old, New] : wordEdits(Own.Old, Own.New))
      if (Old.size() > 2)
        Add(Old, New);
  }
  return All;
}

bool mayShowIntent(const Blame &Known) {
  return !Known.Witnesses.empty() || !newPhrasesOf(Known).empty() ||
         llvm::any_of(valueEditsOf(Known), [](const ValueEdit &Own) {
           return !isTrivial(Own.Old) || !isTrivial(Own.New);
         });
}

IntentEvidence evidenceOfIntent(const Lab &With, const Blame &Known,
                                ArrayRef<Mismatch> Seen) {
  constexpr size_t Most = 20;
  IntentEvidence Best = fromOtherTests(With, Known, Seen.take_front(Most));
  for (const Mismatch &Own : Seen.take_front(Most))
    if (IntentEvidence Found = fromCulprit(Known, Own);
        Found.Weight > Best.Weight)
      Best = std::move(Found);
  return Best;
}

} // namespace repair::change
