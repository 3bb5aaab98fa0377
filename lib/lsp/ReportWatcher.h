// Noticing the report of a repair that ran in a terminal.
#pragma once

#include "lsp/Offers.h"
#include "llvm/Support/FileSystem.h"

namespace repair::lsp {

class ReportWatcher {
public:
  explicit ReportWatcher(std::string Path) : Path(std::move(Path)) {}

  /// The report, if it is new since the last call, without the fixes whose
  /// files have changed since they were tested.
  std::optional<Offer> poll();

private:
  std::string Path;
  std::pair<llvm::sys::fs::UniqueID, llvm::sys::TimePoint<>> Seen{{0, 0}, {}};
};

} // namespace repair::lsp
