#include "localize/coverage/Reach.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/xxhash.h"
#include <unordered_map>

namespace repair {
namespace {

/// Symbols are kept as hashes of their names.
struct SymbolGraph {
  std::unordered_multimap<uint64_t, size_t> Definers;
  std::map<size_t, std::vector<uint64_t>> Needs;

  /// False if it is no plain object, as under link-time optimization.
  bool add(size_t Index, const std::string &Path) {
    using llvm::object::SymbolRef;
    const auto Object =
        expectedToOptional(llvm::object::ObjectFile::createObjectFile(Path));
    if (!Object)
      return false;
    for (const SymbolRef &Symbol : Object->getBinary()->symbols()) {
      const StringRef Name = expectedToOptional(Symbol.getName()).value_or("");
      const uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
      if (Name == "__gnu_lto_slim")
        return false;
      if (Flags & SymbolRef::SF_Undefined)
        Needs[Index].push_back(llvm::xxh3_64bits(Name));
      else if (Flags & SymbolRef::SF_Global)
        Definers.emplace(llvm::xxh3_64bits(Name), Index);
    }
    return true;
  }

  void addDefiners(uint64_t Symbol, llvm::SetVector<size_t> &To) const {
    const auto [First, Last] = Definers.equal_range(Symbol);
    for (const auto &Entry : llvm::make_range(First, Last))
      To.insert(Entry.second);
  }
};

} // namespace

std::vector<size_t> unitsReachedFrom(ArrayRef<size_t> From,
                                     ArrayRef<size_t> MayRegister,
                                     ArrayRef<size_t> Linked,
                                     const Workspace &Space) {
  SymbolGraph Graph;
  for (size_t Index : Linked)
    if (!Graph.add(Index, Space.baseline()->locate(
                              Space.project().Units[Index].Object)))
      return Linked;
  llvm::SetVector<size_t> Referred, Reached(From.begin(), From.end());
  for (const auto &Symbols : llvm::make_second_range(Graph.Needs))
    for (uint64_t Symbol : Symbols)
      Graph.addDefiners(Symbol, Referred);
  for (size_t Index : MayRegister)
    if (!Referred.contains(Index))
      Reached.insert(Index);
  Graph.addDefiners(llvm::xxh3_64bits("main"), Reached);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (uint64_t Symbol : Graph.Needs[Reached[Next]])
      Graph.addDefiners(Symbol, Reached);
  std::vector<size_t> Sorted(Reached.begin(), Reached.end());
  llvm::sort(Sorted);
  return Sorted;
}

} // namespace repair
