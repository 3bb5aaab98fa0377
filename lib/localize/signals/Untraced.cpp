#include "localize/signals/Untraced.h"

#include "localize/signals/Complaints.h"

namespace repair {

Timeline assumedTimeline(const FailingRun &Run, StringRef Output,
                         ArrayRef<unsigned> Files, const Outlines &Code) {
  Failure Assumed{.Check = Run.Where};
  for (unsigned File : Files)
    for (const Construct &Written : Code.of(File).constructs())
      if (Written.Is != Construct::Declaration)
        for (unsigned Line : Written.lines())
          Assumed.Involved[{{File, Line}}] = 1;
  if (Run.PrintsAnswer)
    return {{std::move(Assumed)}};
  if (const auto Said = complaintsIn(Output, Code.files()); !Said.empty()) {
    Assumed.Message = Said.front().Text;
    if (Said.front().Check.Line)
      Assumed.Check = Said.front().Check;
  }
  return {{std::move(Assumed)}};
}

} // namespace repair
