#include "sandbox/Refusals.h"
#include "Machines.h"
#include <random>
#include <sys/socket.h>

namespace repair::test {
namespace {

class Refusals : public OnMachine {};
ON_EACH_MACHINE(Refusals);

TEST_P(Refusals, NameWhatOnlyWeDenied) {
  onMachine([&] {
    compileProbe();
    Here.write("outside/f", "old");
    std::vector<Service> Services;
    for (const std::string &Address :
         {Here.path("outside/s"), Here.path("temporary/s"), Here.path("tree/s"),
          "@" + Here.path(), std::string("tcp:0")})
      Services.emplace_back(Address, SOCK_STREAM);
    Settings.Withheld = {"API_KEY", "KEY_DIR"};
    open();
    for (const Service &Outer : Services) {
      EXPECT_THAT(
          refusalsOf("./probe {connect,connect}=" + Outer.Address),
          ElementsAre(testing::AllOf(HasSubstr(Outer.Address.substr(4)),
                                     testing::EndsWith(": --allow-network"))));
      EXPECT_FALSE(Outer.wasReached());
    }
    EXPECT_THAT(
        refusalsOf("./probe getenv=KEY_DIR getenv=KEY getenv=UNSET"),
        ElementsAre("asked for the variable KEY_DIR: --pass-env=KEY_DIR"));
    for (const char *Call : {"append", "chmod", "unlink"})
      EXPECT_THAT(
          refusalsOf(format("./probe {0}=$O/f", Call)),
          ElementsAre(format("tried to change '{0}', outside the workspace: ",
                             Here.path("outside/f"))));
    EXPECT_THAT(refusalsOf("./probe write=$O/new"),
                ElementsAre(HasSubstr("outside/new")));
  });
}

TEST_P(Refusals, LeaveOutWhatFailsAnywhereOrIsOnlyTried) {
  onMachine([&] {
    compileProbe();
    const std::string ClosedPort = Service("tcp:0", SOCK_STREAM).Address;
    const std::string Stale =
        Service(Here.path("outside/stale"), SOCK_STREAM).Address;
    Settings.Withheld = {"API_KEY", "XDG_SESSION_TYPE"};
    open();
    EXPECT_THAT(
        refusalsOf("./probe connect={$O/none,@none$RANDOM," + ClosedPort + "," +
                   Stale +
                   "} write=$O/no/f append=$O/none unlink=$O/none mkdir=$O "
                   "mkdir=$O/__pycache__ write=/dev/tty write=$M/f write=f "
                   "stream={tcp:0,$M/s} pty getenv=XDG_SESSION_TYPE "
                   "unsetenv=API_KEY getenv=API_KEY; API_KEY=1 ./probe "
                   "getenv=API_KEY"),
        IsEmpty());
  });
}

TEST_P(Refusals, CountANameInAScriptOrAStaticProgram) {
  onMachine([&] {
    Here.write("tree/check.sh", "# $OTHER_KEY\ntest -n \"$API_KEY\"\n");
    Here.write("tree/main.c",
               "#include <stdlib.h>\n"
               "int main(void) { return !getenv(\"KEY_DIR\"); }");
    Here.check("cd tree; cc -static main.c -o static");
    Settings.Withheld = {"API_KEY", "KEY", "KEY_DIR", "OTHER_KEY"};
    open();
    EXPECT_THAT(refusalsOf("sh check.sh; cat main.c"),
                ElementsAre("reads the variable API_KEY: --pass-env=API_KEY"));
    EXPECT_THAT(refusalsOf("./static"), ElementsAre(HasSubstr("=KEY_DIR")));
    EXPECT_THAT(refusalsOf("echo ${KEY}"),
                ElementsAre(testing::EndsWith("=KEY")));
  });
}

TEST(ScriptReads, TellsAReadFromAMention) {
  for (const char *Script :
       {"echo $KEY", "x=${KEY:-none}", "os.environ['KEY']",
        "os.getenv(\"KEY\")", "os.environ.get('KEY') == 1", "if($ENV{KEY})",
        "process.env.KEY", "KEY=$KEY/sub", "[ $KEY = 1 ]"})
    EXPECT_TRUE(scriptReads(Script, "KEY")) << Script;
  for (const char *Script :
       {"echo KEY", "echo $KEYS $MY_KEY", "  # $KEY", "KEY=1\necho $KEY",
        "export KEY=1; echo $KEY", "os.environ['KEY'] = '1'",
        "unset KEY\necho $KEY", "set(ENV{KEY} 1)", "table['KEY']",
        "for KEY in a b; do echo $KEY; done", "read -r KEY VALUE\necho $KEY"})
    EXPECT_FALSE(scriptReads(Script, "KEY")) << Script;
}

TEST(ScriptReads, AnEarlierAssignmentHidesAnyText) {
  const std::array Pieces = {"KEY", "$",  "{", "}",   "=", "'",
                             " ",   "\n", "#", "env", ";"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 500; ++Round) {
    std::string Script;
    for (int Piece = 0; Piece < 20; ++Piece)
      Script += Pieces[Random() % Pieces.size()];
    EXPECT_FALSE(scriptReads("KEY=1\n" + Script, "KEY")) << Script;
    EXPECT_TRUE(scriptReads("echo $KEY\n" + Script, "KEY")) << Script;
  }
}

} // namespace
} // namespace repair::test
