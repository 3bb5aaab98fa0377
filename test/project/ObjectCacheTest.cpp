#include "project/cache/ObjectCache.h"
#include "Fixture.h"

namespace repair::test {
namespace {

TEST(ObjectCache, StaysWithinItsBoundAndKeepsTheNewest) {
  constexpr uint64_t Bound = 100'000;
  const Folder Here;
  ObjectCache Cache(Here.path(), Bound);
  const std::string Bytes(5'000, 'x');
  for (int Key = 0; Key < 100; ++Key)
    Cache.store(std::to_string(Key), {.Bytes = Bytes});
  EXPECT_LE(std::stoull(Here.check("cat * | wc -c")), Bound);
  EXPECT_EQ(Cache.find("99").value_or(CachedObject()).Bytes, Bytes);
}

} // namespace
} // namespace repair::test
