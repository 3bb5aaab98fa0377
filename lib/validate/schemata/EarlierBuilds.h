// Schema builds that are kept, since many of their patches are judged again:
// with a larger budget, by the whole of a test, or by further tests.
#pragma once

#include "validate/schemata/SchemaBuilder.h"
#include <deque>

namespace repair::schemata {

class EarlierBuilds {
public:
  /// Keeps the builds of one batch, in place of those of the oldest.
  void keep(ArrayRef<SchemaBuild> Builds);

  using ScopeOf = llvm::function_ref<SchemaScope(const PendingPatches &)>;

  /// Nothing unless each patch is in a kept build that has all that it needs.
  /// Probes are left out.
  std::optional<std::vector<SchemaBuild>> find(const PendingPatches &Members,
                                               ScopeOf NeededBy) const;

  void clear() { Batches.clear(); }

private:
  struct KeptBuild {
    /// Without members.
    SchemaBuild Built;
    std::map<Patch, SchemaPatch> Patches;
  };

  std::deque<std::vector<KeptBuild>> Batches;
};

} // namespace repair::schemata
