// The conversions of `printf` and `scanf` formats, and what they apply to.
#pragma once

#include "ast/Node.h"

namespace repair::fix {

struct Conversion {
  /// From the `%` to the letter, and the length and the letter alone.
  Span Bytes, Kind;
  /// What it prints or reads into; null if the call has no such argument.
  const Node *Argument = nullptr;
  bool Scans = false;

  /// The type of the value that is printed or read.
  QualType type() const;
};

/// None unless the node is a format that is written as one literal.
std::vector<Conversion> conversionsOf(const Node &Literal);
/// The length and letter for a type, such as "lld"; empty if it has none.
std::string conversionFor(QualType Type, bool Scans);

} // namespace repair::fix
