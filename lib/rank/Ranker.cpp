#include "rank/Ranker.h"

#include "TreesText.inc"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

namespace repair {

Error Ranker::parseTree(StringRef &Words) {
  StringRef Word;
  std::tie(Word, Words) = Words.split('\t');
  const bool AbsentIsYes = Word.consume_back("?");
  const bool IsLeaf = !Word.contains('<');
  const auto [Fact, Bound] = Word.rsplit('<');
  float Number = 0;
  if (Word.empty() || !llvm::to_float(IsLeaf ? Word : Bound, Number))
    return fail("tree {0} has '{1}' where a question or a number belongs",
                Roots.size(), Word);
  const size_t Own = Steps.size();
  Steps.push_back({.Number = Number, .AbsentIsYes = AbsentIsYes});
  if (IsLeaf)
    return Error::success();
  Steps[Own].Feature =
      Features.try_emplace(Fact, Features.size()).first->second;
  TRY(parseTree(Words));
  Steps[Own].No = Steps.size();
  return parseTree(Words);
}

Expected<Ranker> Ranker::parse(StringRef Trees) {
  Ranker Model;
  for (StringRef Line : llvm::split(Trees, '\n')) {
    if (Line.empty() || Line.starts_with("#"))
      continue;
    Model.Roots.push_back(Model.Steps.size());
    TRY(Model.parseTree(Line));
    if (!Line.empty())
      return fail("tree {0} goes on after its last leaf", Model.Roots.size());
  }
  return Model;
}

const Ranker &Ranker::builtIn() {
  static const Ranker Model = llvm::cantFail(parse(TreesText));
  return Model;
}

Ranker::Query::Query(const Ranker &Model)
    : Model(Model), Sizes(Model.Features.size(), NAN) {}

void Ranker::Query::add(StringRef Fact, double Size) {
  const auto Found = Model.Features.find(Fact);
  if (Found == Model.Features.end())
    return;
  float &Sum = Sizes[Found->second];
  if (std::isnan(Sum)) {
    Sum = 0;
    Present.push_back(Found->second);
  }
  Sum += static_cast<float>(Size);
}

double Ranker::Query::takeCorrection() {
  double Sum = 0;
  for (const unsigned Root : Model.Roots) {
    const Step *At = &Model.Steps[Root];
    while (At->No) {
      const float Size = Sizes[At->Feature];
      const bool Yes =
          At->AbsentIsYes ? !(Size >= At->Number) : Size < At->Number;
      At = Yes ? At + 1 : &Model.Steps[At->No];
    }
    Sum += At->Number;
  }
  for (const unsigned Feature : Present)
    Sizes[Feature] = NAN;
  Present.clear();
  return std::exp(Sum);
}

} // namespace repair
