// The language features that a piece of code uses, in eight categories.
#pragma once

#include "ast/Parser.h"
#include <set>

namespace repair::bench {

enum class Category {
  Standard,
  ObjectOriented,
  Functional,
  Parametric,
  Inference,
  TypeSystem,
  Library,
  Other,
};

/// Such as "object-oriented".
StringRef nameOf(Category Kind);

struct Feature {
  Category Kind;
  std::string_view Name;
  auto operator<=>(const Feature &) const = default;
};

using FeatureSet = std::set<Feature>;

/// The features written in the function that holds `Line`, or outside
/// functions in the declaration that does. Line 0 is the whole file. What a
/// macro of another file adds counts only as "macros".
FeatureSet featuresAt(const ParsedFile &File, unsigned Line);

} // namespace repair::bench
