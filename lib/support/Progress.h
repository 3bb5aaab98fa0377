// How long work tells the user what it is doing.
#pragma once

#include "support/Deadline.h"
#include "support/Error.h"

namespace repair {

/// Any thread may call these. The base class says nothing.
class Progress {
public:
  virtual ~Progress() = default;

  /// A phase begins, such as "running the tests". `Total` is 0 if not known.
  virtual void phase(StringRef /*Name*/, size_t /*Total*/) {}
  /// `Count` more of the phase's items are done.
  virtual void advance(size_t /*Count*/) {}
  /// Something that the user should know, such as a missing protection.
  virtual void note(StringRef /*Text*/) {}
  /// Something to show under `--verbose`.
  virtual void detail(StringRef /*Text*/) {}
  /// The calling thread has just finished a piece of work that took a while.
  virtual void timed(StringRef Work, Seconds Took) {
    detail(format("{0} ({1:f2} s)", Work, Took.count()));
  }
};

} // namespace repair
