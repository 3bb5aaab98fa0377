#include "search/multi/Pairs.h"

#include "llvm/ADT/StringMap.h"

namespace repair {
namespace {

/// Pairs are made from this many edits.
constexpr size_t PairedEdits = 1200;
/// What each sign multiplies the chance by.
constexpr double GetsFurther = 8, FailsOtherwise = 2;
constexpr double SharesMistake = 30, SharesLine = 6, SharesVariable = 3;

struct Half {
  const Attempt *Tried;
  double Chance;
  /// The variables on its line, hashed into a set.
  uint64_t Variables = 0;
};

double chanceAsHalf(const Attempt &Tried) {
  const Symptom &Still = Tried.Out.Still;
  return weightOf(Tried) * (Still.Headway > 0 ? GetsFurther
                            : Still.Digest    ? FailsOtherwise
                                              : 1);
}

double affinityOf(const Half &A, const Half &B) {
  const Candidate &First = A.Tried->What, &Second = B.Tried->What;
  const bool SameFile = First.Where.File == Second.Where.File;
  const double Nearness = !SameFile                               ? 1
                          : First.Where.Line == Second.Where.Line ? SharesLine
                          : A.Variables & B.Variables ? SharesVariable
                                                      : 1;
  return Nearness * (First.Message == Second.Message ? SharesMistake : 1);
}

/// Two edits at one offset are rivals, whose order would be arbitrary.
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

std::vector<std::pair<const Attempt *, const Attempt *>>
likeliestPairs(ArrayRef<Attempt *> Failed, CodeIndex &Index, size_t Count) {
  std::vector<Half> Halves;
  for (const Attempt *Each : Failed)
    Halves.push_back({Each, chanceAsHalf(*Each)});
  std::ranges::stable_sort(Halves, std::greater<>(), &Half::Chance);
  Halves.resize(std::min(Halves.size(), PairedEdits));

  llvm::StringMap<size_t> Numbers;
  for (Half &Each : Halves) {
    const Location &Where = Each.Tried->What.Where;
    const CodeText *Code = Index.of(Where.File);
    const TokenRange Line = Code ? Code->onLine(Where.Line) : TokenRange();
    for (size_t At = Line.First; At < Line.End; ++At)
      if (Code->isVariable(At))
        Each.Variables |= uint64_t{1}
                          << Numbers.try_emplace(Code->Tokens[At].Text,
                                                 Numbers.size())
                                     .first->second %
                                 64;
  }

  std::vector<std::tuple<double, unsigned, unsigned>> Ranked;
  for (unsigned A = 0; A < Halves.size(); ++A)
    for (unsigned B = A + 1; B < Halves.size(); ++B)
      if (canPair(Halves[A].Tried->What.Change, Halves[B].Tried->What.Change))
        Ranked.emplace_back(-Halves[A].Chance * Halves[B].Chance *
                                affinityOf(Halves[A], Halves[B]),
                            A, B);
  Count = std::min(Count, Ranked.size());
  std::ranges::partial_sort(Ranked, Ranked.begin() + Count);
  std::vector<std::pair<const Attempt *, const Attempt *>> Pairs;
  for (const auto &[Chance, A, B] : ArrayRef(Ranked).take_front(Count))
    Pairs.emplace_back(Halves[A].Tried, Halves[B].Tried);
  return Pairs;
}

} // namespace repair
