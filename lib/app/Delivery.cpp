#include "app/Delivery.h"

#include "review/Api.h"
#include "support/Input.h"

namespace repair::app {

Expected<std::optional<Delivery>> parseDelivery(StringRef Event, StringRef Id,
                                                StringRef Body) {
  using review::textAt;
  const bool OfJob = Event == "check_run";
  if (!OfJob && Event != "workflow_run")
    return std::nullopt;
  Expected<llvm::json::Value> Payload = parseJsonText(Body);
  if (!Payload)
    return fail("the body is not JSON: {0}", toString(Payload.takeError()));
  if (textAt(*Payload, "action") != "completed")
    return std::nullopt;
  // Other checks have no artifacts, and a job that passed can wait for its run.
  if (OfJob && (textAt(*Payload, "check_run.app.slug") != "github-actions" ||
                textAt(*Payload, "check_run.conclusion") != "failure"))
    return std::nullopt;

  auto NumberAt = [&](StringRef Path) -> Expected<int64_t> {
    if (const auto Number = review::valueAt(*Payload, Path).getAsInteger();
        Number > 0)
      return *Number;
    return fail("the payload has no '{0}'; is this an App's webhook?", Path);
  };
  constexpr size_t LongestId = 64;
  Delivery Parsed{.Id = Id.take_front(LongestId).str(),
                  .Repository = textAt(*Payload, "repository.full_name"),
                  .Head = textAt(*Payload, Event.str() + ".head_sha")};
  Parsed.RepositoryId = TRY(NumberAt("repository.id"));
  Parsed.Installation = TRY(NumberAt("installation.id"));
  Parsed.CheckSuite = TRY(NumberAt(OfJob ? "check_run.check_suite.id"
                                         : "workflow_run.check_suite_id"));
  if (!OfJob)
    Parsed.Run = TRY(NumberAt("workflow_run.id"));
  if (StringRef(Parsed.Repository).count('/') != 1)
    return fail("the payload has no 'repository.full_name'");
  return Parsed;
}

} // namespace repair::app
