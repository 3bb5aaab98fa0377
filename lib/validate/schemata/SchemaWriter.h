// Mutant schemata: many patches in one program, each a variant behind a run-
// time switch. In outline, the patches `a >= b` and `a < b` turn
//
//   if (a > b)
//
// into
//
//   if (!reach(0) ? a > b : variant(0) == 1 ? a >= b : a < b)
//
// A site is an expression whose context fixes its type, or a run of whole
// statements, so a variant means there what it would mean in the patched text.
// With all switches off the program is the original. Each variant has line
// numbers of its own, by which `DiagnosticMapper.h` tells whose error it is.
#pragma once

#include "validate/schemata/SitePlacement.h"

namespace repair::schemata {

/// A variant of a site, by their numbers in the schema program.
struct Switch {
  unsigned Site = 0, Variant = 0;
  auto operator<=>(const Switch &) const = default;
};

struct SchemaPatch {
  /// What to turn on. The one with a compared expression comes first.
  std::vector<Switch> Switches;
  /// Patches that differ only in their compared expression have the same
  /// family, also between schemata. It is 0 where there is no compared
  /// expression.
  uint64_t Family = 0;
  /// The variant that has the original in the compared expression, if there is
  /// one.
  unsigned OriginalVariant = 0;
  /// The compared expression only decides whether the rest of the patch acts.
  bool ComparesGuard = false;
};

/// Whose text a segment of schema lines is.
struct Marker {
  unsigned Site = 0;
  /// The variants from `FirstVariant` to `LastVariant`. Zeros stand for the
  /// switch itself and for a copy of the original: an error there means that
  /// the site cannot go into a schema.
  unsigned FirstVariant = 0, LastVariant = 0;
};

/// What the numbers in schema text stand for. Some may be left over from an
/// earlier schema.
struct SchemaNumbering {
  std::vector<SchemaSite> Sites;
  std::vector<Marker> Markers;
  /// The markers that are kept for each file.
  struct MarkerRange {
    size_t First = 0, Count = 0;
  };
  std::map<std::string, MarkerRange> MarkerRanges;
};

struct MutantSchema {
  FileTexts Files;
  /// In the order given.
  std::vector<SchemaPatch> Patches;
  SchemaNumbering Numbers;
  /// The number by which each file makes itself known to the runtime.
  std::map<std::string, unsigned> FirstSites;

  const SchemaSite &site(unsigned Number) const {
    return Numbers.Sites[Number];
  }
  std::vector<unsigned> sitesInUse() const;
  /// The sites that these of its patches switch, sorted.
  std::vector<unsigned> sitesOf(ArrayRef<size_t> Members) const;
  /// The marker that a line number in a compiler's message belongs to.
  const Marker *markerAt(uint64_t Line) const;
};

/// The text depends on nothing but the arguments, so its objects can be cached.
/// Given the numbering of an earlier schema, a file with the same patches gets
/// the same text again.
Expected<MutantSchema> writeSchema(ArrayRef<const Placement *> Patches,
                                   const SourceFiles &Sources,
                                   SchemaNumbering Earlier = {});

} // namespace repair::schemata
