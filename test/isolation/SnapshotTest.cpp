// Undoing what programs have written, without a reset.
#include "Machines.h"
#include <random>

namespace repair::test {
namespace {

class Snapshots : public OnMachine {
protected:
  std::string files() const {
    return run("find . $M -mindepth 1 -printf '%p %y %m %l\\n' | sort; "
               "find . $M -type f -printf '%T@ ' -exec cksum {} \\; | sort");
  }
};
ON_EACH_MACHINE(Snapshots);

std::string randomWrites(std::mt19937 &Random) {
  constexpr const char *Names[] = {"old",    "sub/old", "new",    "made/new",
                                   "$M/old", "$M/new",  "sub/new"};
  constexpr const char *Steps[] = {
      "echo {2} >{0}", "echo {2} >>{0}", "rm {0}",        "mv {0} {1}",
      "cp {0} {1}",    "chmod 600 {0}",  "mkdir -p made", "rm -r made"};
  std::string Script;
  for (unsigned Count = 1 + Random() % 5; Count > 0; --Count) {
    std::string Step = Steps[Random() % std::size(Steps)];
    for (const StringRef Mark : {"{0}", "{1}", "{2}"})
      if (const size_t Where = Step.find(Mark); Where != std::string::npos)
        Step.replace(Where, Mark.size(),
                     Mark == "{2}" ? std::to_string(Random())
                                   : Names[Random() % std::size(Names)]);
    Script += Step + "; ";
  }
  return Script;
}

TEST_P(Snapshots, AreRestoredExactlyOrSayThatTheyAreNot) {
  onMachine([&] {
    Here.check(
        "mkdir tree/sub; echo a | tee tree/old tree/sub/old temporary/old");
    open();
    std::seed_seq Seed{7};
    std::mt19937 Random(Seed);
    for (int Round = 0; Round < 6; ++Round) {
      must(FS->reset());
      const std::string SetUp = randomWrites(Random);
      run(SetUp);
      const std::string Then = files();
      const std::unique_ptr<Snapshot> Taken = FS->snapshot();
      for (int Trial = 0; Trial < 4; ++Trial) {
        const std::string Writes = randomWrites(Random);
        SCOPED_TRACE(SetUp + " then " + Writes);
        run(Writes);
        if (!Taken->restore()) {
          EXPECT_FALSE(GetParam().Overlay);
          break;
        }
        EXPECT_EQ(files(), Then);
      }
    }
  });
}

TEST_P(Snapshots, AreNotRestoredThroughALink) {
  onMachine([&] {
    Here.check("echo theirs >outside/f");
    open();
    for (const char *Swap : {"rm -r sub; ln -s $O sub", "ln -sf $O/f sub/f"}) {
      must(FS->reset());
      run("mkdir sub; echo ours >sub/f");
      const std::unique_ptr<Snapshot> Taken = FS->snapshot();
      run(Swap);
      EXPECT_FALSE(Taken->restore()) << Swap;
      EXPECT_EQ(Here.read("outside/f"), "theirs\n");
    }
  });
}

} // namespace
} // namespace repair::test
