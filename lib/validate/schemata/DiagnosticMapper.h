// Mapping a compiler's errors to the variants of a schema that cause them.
//
// Each variant stands under a `#line` of its own, so `a.c:10007001: error`
// names one. Each site also holds a copy of the original: an error there is the
// fault of the switch, and not of any patch.
#pragma once

#include "validate/schemata/SchemaWriter.h"
#include "llvm/ADT/StringSet.h"

namespace repair::schemata {

struct RejectedVariants {
  /// The failure message, by index in the schema.
  std::map<size_t, std::string> Patches;
  /// Those of them whose error is in a template that they instantiate. The
  /// compiler names only the first variant that does so.
  std::set<size_t> Instantiating;
  /// The message for each site where the switch itself is refused. Its patches
  /// are not to blame.
  std::map<SchemaSite, std::string> Sites;
  /// The unqualified names that the linker misses.
  llvm::StringSet<> Undefined;

  bool empty() const { return Patches.empty() && Sites.empty(); }
};

/// The linker's message for each patch that brings in one of the names.
std::map<size_t, std::string> usersOf(const llvm::StringSet<> &Undefined,
                                      ArrayRef<const Placement *> Placed,
                                      const SourceFiles &Sources);

/// `Placed` is what `Schema` was made from.
RejectedVariants mapDiagnostics(StringRef Diagnostics,
                                const MutantSchema &Schema,
                                ArrayRef<const Placement *> Placed,
                                const SourceFiles &Sources);

} // namespace repair::schemata
