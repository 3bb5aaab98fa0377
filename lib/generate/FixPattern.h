// What a fix pattern is, and how one makes itself known.
#pragma once

#include "core/Candidate.h"
#include "generate/Site.h"

namespace repair::fix {

struct Proposal {
  Edits Changes;
  std::string Message;
  double Weight = 0;
  Smells Smell;
  double Natural = 1;
};

/// What one pattern offers for one line. A weight is the chance that the edit
/// is the fix, given that this pattern's kind of fault is at that place. If a
/// line's weights add up to more than 1, they are scaled down.
class Proposals {
public:
  explicit Proposals(const Style &Form) : Form(Form) {}

  void add(Edits Changes, std::string Message, double Weight,
           Smells Smell = {});
  /// "'old' should be 'new'"
  void replace(const Node &Old, const Donor &New, double Factor = 1,
               Smells Smell = {});
  void replaceEach(const Node &Old, const Donors &Others, double Factor = 1);
  /// The same for a few tokens, such as an operator or a type.
  void replace(const Document &In, Span Old, const Donor &New,
               double Factor = 1);
  /// "'statement' is missing", times the gap's weight.
  void insert(const Gap &Place, const Donor &Statement, double Factor = 1,
              Smells Smell = {});
  /// Adds `if (Condition) Action`.
  void guard(const Gap &Place, const Donor &Condition, const Donor &Action,
             double Factor = 1);
  /// Puts the statements under `if (Condition)`.
  void wrap(const Node &First, const Node &Last, const Donor &Condition,
            double Factor = 1);

  std::vector<Proposal> All;

private:
  const Style &Form;
};

/// Whether the node holds a `return`, a `throw` or a `goto`.
bool holdsExit(const Node &Code);

struct FixPattern {
  StringRef Name;
  /// Its id in TBar's catalogue, if it has one.
  StringRef TBarId;
  /// Its estimated share of small real fixes, in per cent.
  double Share = 0;
  /// The most proposals that it makes for one line.
  size_t Limit = 100;
  StringRef Summary, Before, After;
  /// Null for a pattern that the search applies, having more than a line to go
  /// by.
  void (*Propose)(const Site &At, Proposals &Out) = nullptr;
};

/// Every pattern that is linked in, by name.
ArrayRef<FixPattern> registeredPatterns();
/// Only for `REGISTER_FIX_PATTERN`.
bool registerPattern(FixPattern Pattern);

} // namespace repair::fix

/// Takes the proposing function, then the other fields of `FixPattern` as
/// designated initialisers.
#define REGISTER_FIX_PATTERN(Function, ...)                                    \
  [[maybe_unused]] static const bool Registered##Function =                    \
      ::repair::fix::registerPattern({__VA_ARGS__, .Propose = Function})
