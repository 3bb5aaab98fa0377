#include "testing/run/NativeRunner.h"

namespace repair::suite {

void delegate(Entry &Test, ArrayRef<const Entry *> Ahead) {
  std::vector<const Entry *> Tests = Ahead;
  Tests.push_back(&Test);
  Command Through = Test.Native->command(Tests, Seconds(0));
  Test.SubjectWhenDirect = Test.subject();
  Test.Cmd = std::move(Through);
  Test.Judged = {
      .Verdict = [Runner = Test.Native, Handle = Test.Handle](StringRef Out) {
        const llvm::StringMap<Outcome> Said = Runner->read(Out);
        const auto Found = Said.find(Handle);
        return Found == Said.end() ? Outcome::Failed : Found->second;
      }};
  Test.Spawns = true;
  Test.After.clear();
  Test.Needs.clear();
  Test.RequiredFiles.clear();
  Test.Unrunnable.clear();
}

} // namespace repair::suite
