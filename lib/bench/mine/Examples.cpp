#include "bench/mine/Examples.h"

#include "llvm/Support/JSON.h"

namespace repair::bench {

std::string exampleOf(StringRef Commit, ArrayRef<Candidate> All,
                      llvm::function_ref<bool(const Candidate &)> IsRight) {
  // Each is taken up to here, every second up to twice this, and so on.
  constexpr size_t Dense = 64;
  llvm::json::Array Rows;
  for (const auto &[Index, Next] : llvm::enumerate(All)) {
    const size_t Stride = Index < Dense ? 1 : 2 * std::bit_floor(Index / Dense);
    const bool Right = IsRight(Next);
    if (!Right && Index % Stride != 0)
      continue;
    llvm::json::Array Facts;
    for (const auto &[Name, Size] : Next.Stated)
      Facts.push_back(llvm::json::Array{Name, Size});
    Rows.push_back(llvm::json::Object{{"right", Right},
                                      {"weight", Right ? 1 : Stride},
                                      {"facts", std::move(Facts)}});
  }
  return format("{0}\n",
                llvm::json::Value(llvm::json::Object{
                    {"commit", Commit}, {"candidates", std::move(Rows)}}));
}

} // namespace repair::bench
