// Conditions as chains of clauses.
#pragma once

#include "generate/FixPattern.h"

namespace repair::fix {

/// The single tests of a condition, left to right.
std::vector<const Node *> clausesIn(const Node &Condition);
/// The `if` or loop that the condition decides; else the condition.
const Node &decidedBy(const Node &Condition);
/// Whether it decides an `if` that returns or throws.
bool guardsExit(const Node &Condition);
/// Whether the condition already has the clause, or its opposite.
bool isTested(const Node &Condition, const Donor &Clause);

/// Adds clauses with one operator to a chain of that operator, or to what is to
/// become one.
class ClauseJoiner {
public:
  ClauseJoiner(const Match &M, const Node &Chain, StringRef Op);

  /// Before the operand that it makes safe, if there is one; else last.
  void offer(const Donor &Clause, const Facts &Why, Proposals &Out) const;
  void offerLast(const Donor &Clause, const Facts &Why, Proposals &Out) const {
    offerAt(Operands.size(), Clause, Why, Out);
  }

private:
  void offerAt(size_t Position, const Donor &Clause, const Facts &Why,
               Proposals &Out) const;

  const CodeStyle &Style;
  const Node &Chain;
  const StringRef Op;
  const std::vector<const Node *> Operands;
  /// Whether the author puts parentheses round each comparison.
  bool Encloses = false;
  bool Pure = true;
};

} // namespace repair::fix
