#include "core/Status.h"

namespace repair {

void settleStatus(Report &Result) {
  if (Result.Result == Status::Error)
    return;
  if (!Result.Diagnosed && !Result.Failing.empty())
    Result.Diagnosed = {Cause::Bug,
                        format("{0} fails in every run", Result.Failing[0])};
  if (!Result.Diagnosed && !Result.Flaky.empty())
    Result.Diagnosed = {
        Cause::Flaky,
        format("{0} fails in some runs and passes in others", Result.Flaky[0])};

  if (!Result.Diagnosed)
    Result.Result = Status::Passing;
  else if (Result.Fixes.empty())
    Result.Result = Status::Unfixed;
  else if (Result.Fixes.front().Complete &&
           Result.Diagnosed->Why != Cause::Environment)
    Result.Result = Status::Fixed;
  else
    Result.Result = Status::Partial;
}

} // namespace repair
