#include "support/TimeTrace.h"
#include "support/Masking.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Threading.h"

namespace repair {

void TimeTrace::phase(StringRef Name, size_t Total) {
  Inner.phase(Name, Total);
  std::scoped_lock Guard(Lock);
  Current.End = Clock.elapsed();
  if (!Current.Name.empty())
    Events.push_back(Current);
  Current = {maskSecrets(Name), Current.End, Current.End};
}

void TimeTrace::timed(StringRef Work, Seconds Took) {
  Inner.timed(Work, Took);
  std::scoped_lock Guard(Lock);
  const Seconds Now = Clock.elapsed();
  Events.push_back({maskSecrets(Work), Now - Took, Now, llvm::get_threadid()});
}

std::string TimeTrace::json() const {
  auto Microseconds = [](Seconds Span) {
    return static_cast<int64_t>(Span.count() * 1e6);
  };
  std::scoped_lock Guard(Lock);
  llvm::json::Array Spans;
  for (const TraceEvent &Event : Events)
    Spans.push_back(
        llvm::json::Object{{"name", llvm::json::isUTF8(Event.Name)
                                        ? Event.Name
                                        : llvm::json::fixUTF8(Event.Name)},
                           {"ph", "X"},
                           {"pid", 1},
                           {"tid", Event.Thread},
                           {"ts", Microseconds(Event.Start)},
                           {"dur", Microseconds(Event.End - Event.Start)}});
  return format("{0}\n", llvm::json::Value(llvm::json::Object{
                             {"traceEvents", std::move(Spans)}}));
}

} // namespace repair
