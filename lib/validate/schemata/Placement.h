// From a patch's text edits to the switches that have the same effect.
#pragma once

#include "core/Patch.h"
#include "validate/schemata/Outline.h"
#include <set>

namespace repair::woven {

/// Code that a switch can replace. Two sites nest or are apart.
struct Site {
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
  const Slot *Shape = nullptr;
  bool InConstexpr = false;
  /// A line that runs whenever the site is reached.
  unsigned Line = 0;

  auto key() const { return std::tie(File, Span, Kind); }
  bool operator==(const Site &Other) const { return key() == Other.key(); }
  bool operator<(const Site &Other) const { return key() < Other.key(); }
};

/// What a patch puts in a site's place.
struct Arm {
  Site Where;
  std::string Text;
  /// A pure expression in the text, if there is one that others may share.
  std::optional<ByteSpan> Hole;
  /// The hole is a whole slot's value, not a truth value.
  bool HoleIsValue = false;

  /// It and the original can differ only by the value that they give.
  bool rivalsOriginal() const {
    return Where.Shape && Where.Shape->IsPure && Hole &&
           Hole->size() == Text.size();
  }
};

struct Placement {
  std::vector<Arm> Arms;
  /// Added `#include` lines, which every candidate of a batch gets.
  std::vector<Edit> Includes;
};

/// Adds the arms for one file's edits, at the smallest sites that are not
/// `Banned`. False if some edit cannot be switched.
bool placeEdits(ArrayRef<Edit> Edits, const SourceFile &File,
                const Outline &Places, const std::set<Site> &Banned,
                Placement &Out);

} // namespace repair::woven
