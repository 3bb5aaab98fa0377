#include "testing/run/NativeRunner.h"

namespace repair::suite {

void delegate(TestEntry &Test, ArrayRef<const TestEntry *> Ahead) {
  std::vector<const TestEntry *> Tests = Ahead;
  Tests.push_back(&Test);
  Command Through = Test.Native->command(Tests, Seconds(0));
  Test.SubjectWhenDirect = Test.subject();
  Test.Cmd = std::move(Through);
  Test.Criteria = {
      .Verdict = [Runner = Test.Native, Handle = Test.Handle](StringRef Out) {
        const llvm::StringMap<Outcome> Outcomes = Runner->read(Out);
        const auto Found = Outcomes.find(Handle);
        return Found == Outcomes.end() ? Outcome::Failed : Found->second;
      }};
  Test.Spawns = true;
  Test.After.clear();
  Test.Needs.clear();
  Test.RequiredFiles.clear();
  Test.Unrunnable.clear();
}

} // namespace repair::suite
