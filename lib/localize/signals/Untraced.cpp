#include "localize/signals/Untraced.h"

#include "localize/signals/FailureMessages.h"

namespace repair {

Timeline assumedTimeline(const FailingRun &Run, StringRef Output,
                         ArrayRef<unsigned> Files, const SourceOutlines &Code) {
  Failure Assumed{.Check = Run.Where};
  for (unsigned File : Files)
    for (const Construct &Written : Code.of(File).constructs())
      if (Written.Is != Construct::Declaration)
        for (unsigned Line : Written.lines())
          Assumed.Involved[{{File, Line}}] = 1;
  if (Run.PrintsAnswer)
    return {{std::move(Assumed)}};
  if (const auto Messages = failureMessagesIn(Output, Code.files());
      !Messages.empty()) {
    Assumed.Message = Messages.front().Text;
    if (Messages.front().Check.Line)
      Assumed.Check = Messages.front().Check;
  }
  return {{std::move(Assumed)}};
}

} // namespace repair
