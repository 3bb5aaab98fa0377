// Whether a fix leaves the culprit alive, or only switches it off.
//
// A *switch* is a statement that the change wrote and that the tests pass
// without, or a clause that they pass with as a constant. It took part in the
// failure. If with a fix no test gets to that statement, or sees that clause go
// the other way, then the fix has done the same by other means. A trap there
// shows it, and all the traps of all the fixes share one schema build.
#pragma once

#include "change/Blame.h"

namespace repair::change {

enum class Life {
  /// The tests cannot tell.
  Unknown,
  Alive,
  Dead,
};

class Liveness {
public:
  Liveness(const Lab &With, const Blame &Known) : With(With), Known(Known) {}

  /// For patches with which the blamed tests pass.
  Expected<std::vector<Life>> under(ArrayRef<Patch> Fixes,
                                    const Deadline &Until);

private:
  struct Switch {
    const ChangedFile *File;
    Span Bytes;
    /// None for a statement.
    std::optional<bool> Constant;

    Edit off() const;
    /// Nothing if the fix leaves no place for the trap.
    std::optional<Patch> trapUnder(const Patch &Fix) const;
    bool isEditedBy(const Patch &Fix) const;
  };

  std::vector<Switch> possibleSwitches() const;
  Expected<std::vector<Verdict>> judge(ArrayRef<Patch> Patches,
                                       const Deadline &Until) const;

  const Lab &With;
  const Blame &Known;
  std::optional<std::vector<Switch>> Switches;
  /// A long test may not have been run for all.
  bool KnowsAllSwitches = true;
};

} // namespace repair::change
