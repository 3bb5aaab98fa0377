#include "change/donors/LostCode.h"

namespace repair::change {

static std::set<std::string> pairsIn(Words Tokens) {
  std::set<std::string> Pairs;
  for (size_t Index = 1; Index < Tokens.size(); ++Index)
    Pairs.insert(joined(Tokens.slice(Index - 1, 2)));
  return Pairs;
}

LostCode::LostCode(const Blame &Known) : Known(Known) {
  for (const Part &Each : Known.code().parts())
    Lost.merge(pairsIn(Each.oldTokens()));
}

double LostCode::shareIn(const Patch &Change) const {
  const ChangedFile *File = Known.code().file(Change.front().File);
  if (!File || Change.back().File != File->Name)
    return 0;
  const Span Touched =
      File->New.statementsAt({Change.front().Offset, Change.back().end()});
  if (Touched.empty() || !Known.code().partAt(*File, Touched.Begin))
    return 0;
  const Words Today = File->New.tokensOf(Touched);
  const Span Bytes = File->New.bytesOf(Today);
  if (Change.front().Offset < Bytes.Begin || Change.back().end() > Bytes.End)
    return 0;
  const std::string Edited = applyEdits(spelling(Today), Change, Bytes.Begin);
  const std::set<std::string> Before = pairsIn(Today);
  double Fresh = 0, Restored = 0;
  for (const std::string &Pair : pairsIn(codeTokensOf(Edited)))
    if (!Before.contains(Pair)) {
      ++Fresh;
      Restored += Lost.contains(Pair);
    }
  return Fresh > 0 ? Restored / Fresh : 0;
}

} // namespace repair::change
