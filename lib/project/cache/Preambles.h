// Precompiling the headers that a unit starts with, for its many rebuilds.
#pragma once

#include "project/BuildContext.h"

namespace repair {

struct Preamble {
  /// To force in ahead of the unit. The compiler finds it precompiled.
  std::string Header;
  /// By `fileClock`. A file saved since may differ from what it holds.
  int64_t Started = 0;
  /// The canonical path of each file in it.
  std::vector<std::string> Reads;
};

/// Safe on any thread. They are only a saving, so a failure to make one is no
/// error.
class Preambles {
public:
  Preambles(Isolator &Sandboxes, Layers Baseline)
      : Sandboxes(Sandboxes), Baseline(std::move(Baseline)) {}

  /// One under which the compiler sees the same code, or null. It is made when
  /// the unit has been compiled often enough.
  std::shared_ptr<const Preamble> find(const Compilation &Job,
                                       const BuildContext &Ctx);
  /// For one that the compiler has refused.
  void discard(const Preamble &Refused);

private:
  struct UnitPreamble {
    unsigned Compiles = 0;
    std::shared_ptr<const Preamble> Built;
  };

  std::set<std::string> edited(ArrayRef<std::string> Paths,
                               const BuildContext &Ctx) const;
  Expected<std::shared_ptr<const Preamble>>
  make(const Compilation &Job, size_t Source,
       const std::set<std::string> &Edited, const BuildContext &Caller);

  Isolator &Sandboxes;
  const Layers Baseline;
  std::atomic<unsigned> Count = 0;
  std::atomic<uint64_t> Bytes = 0;
  std::mutex Lock;
  /// By the command and the headers that are edited.
  std::map<std::pair<Arguments, std::set<std::string>>, UnitPreamble> Slots;
};

/// The command with the header ahead of any that it forces in itself.
Arguments withPreamble(Arguments Args, const std::string &Header);

} // namespace repair
