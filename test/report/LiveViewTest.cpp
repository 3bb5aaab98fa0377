#include "report/LiveView.h"
#include "Sample.h"

namespace repair::test {
namespace {

std::string eventsFor(Fix Leader, Seconds ShortRun) {
  Sample Run;
  Run.Opts.Events = "-";
  Run.Opts.Quiet = true;
  std::string Events;
  llvm::raw_string_ostream Out(Events);
  Progress Silent;
  LiveView View(Run.Opts, Silent, Out, ShortRun);
  must(View.open());
  View.showLeader(std::move(Leader), SourceFiles(Run.Project.path()));
  return Events;
}

TEST(LiveView, TellsOfAConfirmedFixWhileALongSearchGoesOn) {
  Fix Leader = Sample().Result.Fixes.front();
  EXPECT_THAT(eventsFor(Leader, Seconds(0)),
              testing::AllOf(HasSubstr(R"("event":"fix")"),
                             HasSubstr(R"("provisional":true)"),
                             HasSubstr("+  if (total >= kFreeFrom) {")));
  EXPECT_EQ(eventsFor(Leader, std::chrono::hours(1)), "");

  Leader.Probability = 0.01;
  EXPECT_EQ(eventsFor(Leader, Seconds(0)), "");
  Leader.Probability.reset();
  Leader.Validated = false;
  EXPECT_EQ(eventsFor(Leader, Seconds(0)), "");
}

} // namespace
} // namespace repair::test
