#include "testing/frameworks/TestFramework.h"

#include "llvm/ADT/STLExtras.h"

namespace repair::suite {

const TestFramework *frameworkOf(StringRef Strings) {
  // GoogleTest is last, since the others' users borrow GoogleMock.
  for (const TestFramework *Known :
       {&catchFramework(3), &catchFramework(2), &catchFramework(1),
        &doctestFramework(), &boostTest(), &googleTest()})
    if (Known->isUsedBy(Strings))
      return Known;
  return nullptr;
}

void dropFrameworkVariables(Environment &Env) {
  static constexpr StringRef Prefixes[] = {
      "GTEST_",         "BOOST_TEST_",       "TESTBRIDGE_",
      "TEST_SHARD_",    "TEST_TOTAL_SHARDS", "TEST_PREMATURE_EXIT",
      "XML_OUTPUT_FILE"};
  std::erase_if(Env, [](const auto &Variable) {
    return llvm::any_of(Prefixes, [&](StringRef Prefix) {
      return StringRef(Variable.first).starts_with(Prefix);
    });
  });
}

} // namespace repair::suite
