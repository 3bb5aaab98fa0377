// The edits that a pattern offers, and what speaks for each.
#pragma once

#include "generate/donors/Donor.h"
#include "rewrite/Layout.h"

namespace repair::fix {

struct Proposal {
  Edits Changes;
  std::string Message;
  Facts Why;
  Smells Smell;
  double Natural = 1;
};

/// What one pattern offers for one line. A donor or a gap brings its own facts;
/// `Why` are any others.
class Proposals {
public:
  explicit Proposals(const CodeStyle &Style) : Style(Style) {}

  /// `Message` says what is wrong, for when the fix is sure.
  void add(Edits Changes, std::string Message, const Facts &Why = {},
           Smells Smell = {});
  /// "'old' should be 'new'"
  void replace(const Node &Old, const Donor &New, const Facts &Why = {},
               Smells Smell = {});
  void replaceEach(const Node &Old, const Donors &Others,
                   const Facts &Why = {});
  /// The same for a few tokens, such as an operator or a type.
  void replace(const Document &File, Span Old, const Donor &New,
               const Facts &Why = {});
  /// "'statement' is missing"
  void insert(const Gap &Place, const Donor &Statement, const Facts &Why = {},
              Smells Smell = {});
  /// Adds `if (Condition) Action`.
  void guard(const Gap &Place, const Donor &Condition, const Donor &Action,
             const Facts &Why = {});
  /// Puts the statements under `if (Condition)`.
  void wrap(const Node &First, const Node &Last, const Donor &Condition,
            const Facts &Why = {});

  std::vector<Proposal> All;

private:
  const CodeStyle &Style;
};

/// Whether the node holds a `return`, a `throw` or a `goto`.
bool holdsExit(const Node &Code);

} // namespace repair::fix
