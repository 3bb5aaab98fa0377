// What works outside a sandbox works inside it.
#include "Machines.h"

namespace repair::test {
namespace {

class Faithfulness : public OnMachine {};
ON_EACH_MACHINE(Faithfulness);

TEST_P(Faithfulness, ProgramsSeeTheirOwnFilesAndServersByAnyPath) {
  onMachine([&] {
    const std::string Deep(40, 'd');
    Here.check("printf old | tee tree/f temporary/f; cp /bin/true tree/tool; "
               "mkdir temporary/sub tree/" +
               Deep);
    for (const char *Compiler : {"cc", "cc -static", "cc -static-pie"}) {
      SCOPED_TRACE(Compiler);
      compileProbe(Compiler);
      open();
      for (const std::string Folder : {"$T", "$M"})
        EXPECT_EQ(run("D=" + Folder +
                      "; ./probe append=$D/f read=$D/f size=$D/f mkdir=$D/new "
                      "rename=$D/f,$D/new/g size=$D/f chdir=$D/new read=g "
                      "link=g,$D/h symlink=$D/h,s chmod=$D/h touch=$D/h "
                      "read=s unlink=$D/h read=s"),
                  "ok oldnew:ok 6:ok ok ok ENOENT ok oldnew:ok ok ok ok ok "
                  "oldnew:ok ok ENOENT");
      EXPECT_EQ(run("./probe chdir=$M/sub write=f read=f"), "ok ok new:ok");
      EXPECT_EQ(run("cp /bin/false tool; ./probe exec=$T/tool; echo $?"),
                "1\n");
      EXPECT_EQ(run("./probe stream={tcp:0,@own$RANDOM$RANDOM,s,$T/a,$M/a} "
                    "datagram={udp:0,@mine$RANDOM$RANDOM,d,$T/b,$M/b}"),
                "ok ok ok ok ok ok ok ok ok ok");
      EXPECT_EQ(run("D=$T/" + Deep + "; ./probe serve=$D/s connect=$D/s"),
                "ok ok");
      EXPECT_EQ(run("./probe pty write=/dev/null write=/proc/self/comm "
                    "mkdir=$O append=$O/missing; echo >/dev/stderr"),
                "ok ok ok EEXIST " + std::string("ENOENT\n"));
    }
  });
}

TEST_P(Faithfulness, ATemporaryFolderBesideTheProjectCanBeWritten) {
  onMachine([&] {
    compileProbe();
    Here.check("printf old | tee outside/f outside/g");
    Settings.Temporary = {Here.path("..")};
    open();
    EXPECT_EQ(run("./probe append=$O/f read=$O/f read=../outside/{f,g} "
                  "unlink=$O/g read=$O/g"),
              "ok oldnew:ok oldnew:ok old:ok ok ENOENT");
    must(FS->reset());
    EXPECT_EQ(run("cat ../outside/{f,g}"), "oldold");
  });
}

TEST_P(Faithfulness, FoldersCanBeRenamed) {
  onMachine([&] {
    compileProbe();
    Here.check(
        "cd tree; mkdir -p a/b/c full/x one two other; printf deep >a/b/c/f; "
        "ln -s b/c/f a/link; printf 1 >one/f; printf 2 >two/f; "
        "chmod 750 a/b; touch -d 2001-02-03 a/b/c/f");
    open();
    EXPECT_EQ(run("./probe rename=a,full read=a/link rename=a,other/z size=a "
                  "read=other/z/link exchange=one,two read=one/f read=two/f"),
              "ENOTEMPTY deep:ok ok ENOENT deep:ok ok 2:ok 1:ok");
    EXPECT_EQ(run("stat -c %a other/z/b; date -r other/z/link +%F; ls -A"),
              "750\n2001-02-03\nfull\none\nother\nprobe\ntwo\n");
    EXPECT_EQ(run("./probe write=$M/f rename=$M/f,g read=g rename=other,$M/o "
                  "read=$M/o/z/link"),
              "ok ok new:ok ok deep:ok");
    must(FS->reset());
    EXPECT_EQ(run("cat a/link one/f; ls other"), "deep1");
  });
}

TEST_P(Faithfulness, SanitizedProgramsRunAndAreWatched) {
  onMachine([&] {
    Settings.Withheld = {"API_KEY"};
    for (const char *Compiler :
         {"gcc -fsanitize=address", "gcc -fsanitize=thread",
          "gcc -fsanitize=leak", "clang-19 -fsanitize=memory"}) {
      SCOPED_TRACE(Compiler);
      compileProbe(Compiler);
      // Some kernels place libraries where a sanitizer cannot have them.
      if (!Here.shell("tree/probe").succeeded())
        continue;
      open();
      const char *Calls = "ASAN_OPTIONS=halt_on_error=1 ./probe write=$M/f "
                          "mkdir=$T/d chmod=$M/f "
                          "size=$M/f stream=$M/s getenv=API_KEY";
      EXPECT_EQ(run(Calls), "ok ok ok 3:ok ok ENOENT");
      must(FS->reset());
      EXPECT_THAT(refusalsOf(Calls), ElementsAre(HasSubstr("API_KEY")));
      Command Direct = script("");
      Direct.Args = {Here.path("tree/probe"), "exec=/bin/true"};
      EXPECT_TRUE(must(FS->run(Direct, {})).succeeded());
    }
  });
}

TEST_P(Faithfulness, AFixturesProcessLastsAsLongAsItsObject) {
  onMachine([&] {
    compileProbe();
    open();
    Command SetUp =
        script("./probe serve=$M/s port=port daemon=pid daemon=other; "
               "yes >&2 & exit 3");
    SetUp.Lingers = true;
    SetUp.Limit.OutputBytes = 0;
    auto Fixture = must(FS->start(SetUp));
    const ProcessResult Proc = Fixture->wait({});
    EXPECT_EQ(Proc.Out, "ok ok ok ok");
    EXPECT_EQ(Proc.Code, 3);
    const char *Connects = "./probe connect=$M/s connect=tcp:$(cat port)";
    EXPECT_EQ(run(Connects), "ok ok");
    EXPECT_THAT(refusalsOf(Connects), IsEmpty());
    EXPECT_EQ(run("cat /proc/$(cat other)/comm; ./probe kill=$(cat other)"),
              "probe\nok");
    EXPECT_EQ(run(Connects), "ok ok");
    Fixture.reset();
    EXPECT_EQ(run(Connects), "ECONNREFUSED ECONNREFUSED");
  });
}

TEST_P(Faithfulness, CTestAndMesonRunTheirTests) {
  onMachine([&] {
    Here.write("tree/up.sh",
               "mkfifo pipe; (echo ready >pipe) >/dev/null 2>&1 &");
    Here.write("tree/CTestTestfile.cmake", R"(add_test(up sh up.sh)
add_test(use grep ready pipe)
add_test(hangs sleep 600)
set_tests_properties(up PROPERTIES FIXTURES_SETUP f)
set_tests_properties(use PROPERTIES FIXTURES_REQUIRED f)
set_tests_properties(hangs PROPERTIES TIMEOUT 0.1))");
    Here.write("tree/meson.build",
               "project('p')\ntest('t', find_program('true'))\n");
    Here.check("cd tree; meson setup build");
    Settings.Withheld = {"API_KEY"};
    open();
    EXPECT_THAT(run("ctest -j2"),
                testing::AllOf(HasSubstr("1 tests failed out of 3"),
                               HasSubstr("hangs (Timeout)")));
    EXPECT_THAT(run("meson test -C build >/dev/null; echo $?"), "0\n");
    must(FS->reset());
    EXPECT_THAT(refusalsOf("ctest -R use; meson test -C build"), IsEmpty());
  });
}

} // namespace
} // namespace repair::test
