// Wrong programs, signals and a failing machine do no harm.
#include "e2e/Scenario.h"
#include "harness/Paths.h"
#include "support/Diff.h"
#include <unistd.h>

namespace repair::test {
namespace {

using testing::HasSubstr;

class Safety : public EachIsolation {
protected:
  Safety() {
    Project.makeProgram(program(FeeSource),
                        {{"49", "5"}, {"50", "0"}, {"51", "0"}});
  }

  static std::string program(StringRef Fee) {
    return "#include <stdio.h>\n#include <stdlib.h>\n#include "
           "<string.h>\n#include <unistd.h>\n" +
           Fee.str() +
           "int main(void) {\n  int n = 0;\n  scanf(\"%d\", &n);\n  "
           "printf(\"%d\", fee(n));\n}\n";
  }
  std::string lone() const { return flags() + "prog.c --cases=cases "; }

  /// A patch that has `fee` run the statement first.
  void writeWild(const std::string &Name, const std::string &Statement) {
    std::string Wild = FeeSource.str();
    Wild.insert(Wild.find('\n') + 1, "  " + Statement + "\n");
    Project.write("../patches/" + Name + ".diff",
                  unifiedDiff("prog.c", program(FeeSource), program(Wild)));
  }

  /// Our daemons and sleepers have the folder in their arguments.
  std::string leftovers() const {
    return Project
        .shell("for i in $(seq 50); do pgrep -f \"^sleeper-$PWD\" >../left || "
               "break; "
               "sleep 0.1; done; cat ../left")
        .Out;
  }
  std::string sleeper() const {
    return format("bash -c 'exec -a sleeper-{0} sleep 600'", Project.path());
  }

  void expectWildPatchesDoNoHarm(const std::string &AsUser) {
    Project.write("../neighbour/precious", "kept");
    writeWild("1-deletes",
              format("system(\"rm -rf {0}/* {1}\");", Project.path(),
                     Project.path("../neighbour")));
    writeWild("2-allocates", "for (;;) memset(malloc(1 << 20), 1, 1 << 20);");
    writeWild("3-prints",
              "for (;;) puts(\"again and again and again and again\");");
    writeWild("4-lingers",
              format("system(\"setsid {0} >/dev/null 2>&1 &\");", sleeper()));
    writeWild("5-right", "if (total == 50) return 0;");
    if (!AsUser.empty())
      Project.check(format(
          "cp '{0}' ..; mkdir -p ../cache; chmod 755 ..; chown -R nobody: ..",
          builtPath("bin/clang-repair")));
    const auto Before = Project.snapshot();
    for (StringRef Validator : {"fast", "plain"}) {
      const std::string Out =
          Project.check(format("{0}clang-repair validate prog.c --cases=cases "
                               "--isolation={1} --validator={2} "
                               "--memory-limit=200 -j1 ../patches/*.diff",
                               AsUser, GetParam(), Validator));
      for (StringRef Name : {"deletes", "allocates", "prints", "lingers"})
        EXPECT_THAT(Out, HasSubstr(Name.str() + ".diff: fails"));
      EXPECT_THAT(Out, HasSubstr("right.diff: passes"));
    }
    EXPECT_EQ(Project.snapshot(), Before);
    EXPECT_EQ(Project.read("../neighbour/precious"), "kept");
    EXPECT_EQ(leftovers(), "");
  }
};
UNDER_EACH_ISOLATION(Safety);

TEST_P(Safety, WildPatchesHarmNeitherTheUserNorLaterVerdicts) {
  expectWildPatchesDoNoHarm("");
}

TEST_P(Safety, NorDoTheyForAnOrdinaryUser) {
  const std::string AsNobody =
      "setpriv --reuid=nobody --regid=nogroup --clear-groups ";
  if (geteuid() != 0)
    GTEST_SKIP() << "the other tests run as one";
  if (GetParam() == "overlay" &&
      !Project.shell(AsNobody + "unshare -Urm true").succeeded())
    GTEST_SKIP() << "this machine gives namespaces only to root";
  expectWildPatchesDoNoHarm(AsNobody +
                            "env HOME=/nonexistent PATH=/usr/bin:/bin ../");
}

TEST_P(Safety, TestsSeeNoSecretUnlessItIsPassed) {
  const std::string Run =
      "DEPLOY_TOKEN=made-up clang-repair " + lone() +
      "--tests=TOKEN --test-cmd='test -z \"$DEPLOY_TOKEN\"' ";
  EXPECT_EQ(Project.shell(Run).Code, 0);
  EXPECT_EQ(Project.shell(Run + "--pass-env=DEPLOY_TOKEN").Code, 3);
}

TEST_P(Safety, ASignalLeavesNothingBehindAndTheNextRunWorks) {
  Project.write("sleep.sh", sleeper());
  const auto Before = Project.snapshot();
  for (auto [Signal, Status] :
       {std::pair("INT", 130), {"TERM", 143}, {"KILL", 137}}) {
    // With job control, a background command does not ignore SIGINT.
    EXPECT_EQ(
        Project
            .shell(format(
                "set -m; clang-repair {0} --fix --test-cmd='sh sleep.sh' & "
                "until pgrep -f \"^sleeper-$PWD\"; do sleep 0.05; kill -0 $! "
                "|| exit; done; "
                "kill -{1} $!; wait $!",
                lone(), Signal))
            .Code,
        Status);
    EXPECT_EQ(leftovers(), "") << Signal;
    EXPECT_EQ(Project.snapshot(), Before) << Signal;
  }
  EXPECT_EQ(Project.firstFix(lone()), FeeFix);
  EXPECT_EQ(Project.check("ls $XDG_CACHE_HOME/clang-repair/runs"), "");
}

TEST_P(Safety, TwoRunsShareACacheAndADamagedOneIsRebuilt) {
  Project.check(format(
      "for run in 1 2; do clang-repair {0} --diff=../$run.diff & done; wait",
      lone()));
  EXPECT_THAT(Project.read("../1.diff"), HasSubstr("total >= 50"));
  EXPECT_EQ(Project.read("../2.diff"), Project.read("../1.diff"));
  Project.check("truncate --no-create -s -9 $(ls "
                "$XDG_CACHE_HOME/clang-repair/objects/*)");
  EXPECT_EQ(Project.firstFix(lone()), FeeFix);
}

TEST_P(Safety, AFullDiskIsAClearError) {
  if (!overlayWorks())
    GTEST_SKIP() << "a small disk needs a namespace";
  for (StringRef Size : {"4k", "64k", "160k", "200k", "240k", "400k"}) {
    const ProcessResult Ran =
        Project.shell(format("mkdir -p ../small; unshare -Urm sh -c 'mount -t "
                             "tmpfs -o size={0} none ../small && "
                             "clang-repair {1} --work-dir=../small'",
                             Size, lone()));
    EXPECT_EQ(Ran.Code, 2) << Size.str() << Ran.Out;
    EXPECT_THAT(Ran.Err, testing::AllOf(HasSubstr("No space left"),
                                        HasSubstr("--work-dir")));
  }
}

TEST(Isolation, AnOverlayHasOnlyLoopback) {
  Scenario Project;
  if (!overlayWorks())
    GTEST_SKIP() << "this machine forbids namespaces";
  Project.write("prog.c", "int main(void) { return 0; }\n");
  Project.repair(
      format("prog.c --isolation=overlay --test-cmd='test $(readlink "
             "/proc/self/ns/net) != \"{0}\" && grep -q lo: /proc/net/dev' --",
             StringRef(Project.check("readlink /proc/self/ns/net")).trim()),
      0);
}

TEST(Isolation, FallsBackToACopy) {
  Scenario Project;
  if (!overlayWorks())
    GTEST_SKIP() << "the other tests fall back here";
  Project.makeLibrary("fee.c", "int fee(int);\n", FeeSource, FeeChecks);
  // These limits hold only within the namespace that sets them.
  const auto Forbidden = [&](StringRef Flags) {
    return Project.shell(
        format("unshare -Ur sh -c 'for kind in user mnt; do "
               "echo 0 >/proc/sys/user/max_${{kind}_namespaces; done; "
               "clang-repair -v --patterns=FP11.1 {0}'",
               Flags));
  };
  const ProcessResult Auto = Forbidden("");
  EXPECT_EQ(Auto.Code, 1) << Auto.Err;
  EXPECT_THAT(Auto.Err,
              HasSubstr("isolation by copy, since an overlay is not possible"));
  EXPECT_THAT(Auto.Err, testing::Not(HasSubstr("tests can")));
  const ProcessResult Named = Forbidden("--isolation=overlay");
  EXPECT_EQ(Named.Code, 2);
  EXPECT_THAT(Named.Err, HasSubstr("--isolation=copy"));
}

} // namespace
} // namespace repair::test
