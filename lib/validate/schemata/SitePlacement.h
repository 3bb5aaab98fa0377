// From a patch's text edits to the variants of a schema that have the same
// effect.
//
// An edit goes to the smallest site that holds it and is still an expression,
// or whole statements, once it is applied. The `>` of `if (a > b) f();` goes to
// the condition. An edit of `int n = 0;` to `long n = 0;` goes to the rest of
// the block, since all that uses `n` has to be compiled again with it.
#pragma once

#include "core/Patch.h"
#include "validate/schemata/SwitchPoints.h"
#include <set>

namespace repair::schemata {

/// Code that a switch can replace. Two sites nest or are apart.
struct SchemaSite {
  /// Of sites with one span, the outer comes first.
  enum Form {
    /// From a declaration to the end of its block.
    Rest,
    Statement,
    Expression,
    /// Nothing, between two statements.
    Gap,
  };

  std::string File;
  ByteSpan Span;
  Form Kind = Statement;
  /// For an expression.
  const ExprSlot *Shape = nullptr;
  bool InConstexpr = false;
  /// A line that runs whenever the site is reached.
  unsigned Line = 0;
  bool InTemplate = false;

  /// It is reached once in each unit, before `main`.
  bool isGlobal() const { return Shape && Shape->Kind == ExprSlot::Global; }
  auto key() const { return std::tie(File, Span, Kind); }
  bool operator==(const SchemaSite &Other) const {
    return key() == Other.key();
  }
  bool operator<(const SchemaSite &Other) const { return key() < Other.key(); }
};

/// What a patch puts in a site's place.
struct Variant {
  SchemaSite Where;
  std::string Text;
  /// A pure expression in the text, if there is one that others may share.
  std::optional<ByteSpan> Compared;
  /// The compared expression is a whole slot's value, not a truth value.
  bool ComparesValue = false;

  /// It and the original can differ only by the value that they give.
  bool isComparableToOriginal() const {
    return Where.Shape && Where.Shape->IsPure && Compared &&
           Compared->size() == Text.size();
  }
};

struct Placement {
  std::vector<Variant> Variants;
  /// Added `#include` lines, which every candidate of a batch gets.
  std::vector<Edit> Includes;
};

/// Adds the variants for one file's edits, at the smallest sites that are not
/// `Banned`. False if some edit cannot be switched.
bool placeEdits(ArrayRef<Edit> Edits, const SourceFile &File,
                const SwitchPoints &Points, const std::set<SchemaSite> &Banned,
                Placement &Placed);

} // namespace repair::schemata
