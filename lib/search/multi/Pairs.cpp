#include "search/multi/Pairs.h"

#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

/// Pairs are made from this many edits.
constexpr size_t PairedEdits = 1200;
/// What each sign multiplies the chance by.
constexpr double GetsFurther = 8, FailsOtherwise = 2;
constexpr double SharesMistake = 30, SharesLine = 6, SharesVariable = 3;

struct PairMember {
  const CandidateRecord *Record;
  double Chance;
  /// The variables on its line, hashed into a set.
  uint64_t Variables = 0;
};

double chanceInPair(const CandidateRecord &Record) {
  const Symptom &Remaining = Record.Validation.Remaining;
  return weightOf(Record) * (Remaining.Progress > 0 ? GetsFurther
                             : Remaining.Digest     ? FailsOtherwise
                                                    : 1);
}

double affinityOf(const PairMember &A, const PairMember &B) {
  const Candidate &First = *A.Record, &Second = *B.Record;
  const bool SameFile = First.Where.File == Second.Where.File;
  const double Nearness = !SameFile                               ? 1
                          : First.Where.Line == Second.Where.Line ? SharesLine
                          : A.Variables & B.Variables ? SharesVariable
                                                      : 1;
  return Nearness * (First.Message == Second.Message ? SharesMistake : 1);
}

/// Two edits at one offset are alternatives, whose order would be arbitrary.
bool canPair(const Patch &First, const Patch &Second) {
  return llvm::none_of(First, [&](const Edit &A) {
    return llvm::any_of(Second, [&](const Edit &B) {
      return (A.Offset == B.Offset ||
              (A.Offset < B.end() && B.Offset < A.end())) &&
             A.File == B.File;
    });
  });
}

} // namespace

std::vector<std::pair<const CandidateRecord *, const CandidateRecord *>>
likeliestPairs(ArrayRef<CandidateRecord *> Failed, CodeIndex &Index,
               size_t Count) {
  std::vector<PairMember> Members;
  for (const CandidateRecord *Record : Failed)
    Members.push_back({Record, chanceInPair(*Record)});
  std::ranges::stable_sort(Members, std::greater<>(), &PairMember::Chance);
  Members.resize(std::min(Members.size(), PairedEdits));

  llvm::StringMap<size_t> Numbers;
  for (PairMember &Member : Members) {
    const Location &Where = Member.Record->Where;
    const CodeText *Code = Index.of(Where.File);
    const TokenRange Line = Code ? Code->onLine(Where.Line) : TokenRange();
    for (size_t Pos = Line.First; Pos < Line.End; ++Pos)
      if (Code->isVariable(Pos))
        Member.Variables |= uint64_t{1}
                            << Numbers.try_emplace(Code->Tokens[Pos].Text,
                                                   Numbers.size())
                                       .first->second %
                                   64;
  }

  std::vector<std::tuple<double, unsigned, unsigned>> Ranked;
  for (unsigned A = 0; A < Members.size(); ++A)
    for (unsigned B = A + 1; B < Members.size(); ++B)
      if (canPair(Members[A].Record->Change, Members[B].Record->Change))
        Ranked.emplace_back(-Members[A].Chance * Members[B].Chance *
                                affinityOf(Members[A], Members[B]),
                            A, B);
  Count = std::min(Count, Ranked.size());
  std::ranges::partial_sort(Ranked, Ranked.begin() + Count);
  std::vector<std::pair<const CandidateRecord *, const CandidateRecord *>>
      Pairs;
  for (const auto &[Chance, A, B] : ArrayRef(Ranked).take_front(Count))
    Pairs.emplace_back(Members[A].Record, Members[B].Record);
  return Pairs;
}

} // namespace repair
