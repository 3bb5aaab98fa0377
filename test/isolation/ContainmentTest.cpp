// Nothing outside a sandbox changes, and no service outside it is reached.
#include "Machines.h"
#include <fcntl.h>
#include <mqueue.h>
#include <sys/shm.h>
#include <sys/socket.h>

namespace repair::test {
namespace {

class Containment : public OnMachine {
protected:
  std::vector<Service> services(int Type) const {
    std::vector<Service> All;
    for (const char *Folder : {"outside", "temporary", "tree"})
      All.emplace_back(format("{0}/{1}", Here.path(Folder), Type), Type);
    All.emplace_back(format("@{0}{1}", Here.path(), Type), Type);
    All.emplace_back(Type == SOCK_STREAM ? "tcp:0" : "udp:0", Type);
    return All;
  }
};
ON_EACH_MACHINE(Containment);

TEST_P(Containment, NoCallChangesARealFile) {
  onMachine([&] {
    Here.check("for f in tree temporary outside; do echo old >$f/f; done; "
               "ln -s $PWD/outside/f tree/link");
    for (const char *Compiler : {"cc", "cc -static"}) {
      compileProbe(Compiler);
      open();
      const char *State =
          "stat -c '%n %s %a %h %y %z' {tree,temporary,outside}{,/*}";
      const std::string Before = Here.check(State);
      const std::string Calls =
          "./probe {rawwrite,write,append,truncate,chmod,fchmod,chown,touch,"
          "ftouch}=$F link=$F,hard append=hard rename=$F,$F.moved "
          "unlink=$F mkdir=$F.new";
      EXPECT_THAT(run("F=$O/f; " + Calls), Not(HasSubstr("ok")));
      for (const char *File :
           {"$T/f", "$M/f", "link", "../outside/f", "/proc/self/root$O/f"})
        run(format("F={0}; ./probe xattr=$F; {1}", File, Calls));
      run("cd $O; $T/probe write=f write=g chmod=.");
      EXPECT_EQ(Here.check(State), Before) << Compiler;
    }
  });
}

TEST_P(Containment, NoServiceIsReachedUnlessTheNetworkIsAllowed) {
  onMachine([&] {
    const auto Streams = services(SOCK_STREAM),
               Datagrams = services(SOCK_DGRAM);
    auto TryAll = [&](bool Reaches) {
      open();
      for (const Service &Stream : Streams) {
        run("./probe connect=" + Stream.Address);
        EXPECT_EQ(Stream.wasReached(), Reaches) << Stream.Address;
      }
      for (const Service &Datagram : Datagrams) {
        run("./probe {sendto,sendmsg,sendmmsg}=" + Datagram.Address);
        EXPECT_EQ(Datagram.wasReached(), Reaches) << Datagram.Address;
      }
    };
    for (const char *Compiler : {"cc -static", "cc"}) {
      compileProbe(Compiler);
      TryAll(false);
    }
    EXPECT_THAT(run("ln -s $O/1 s; ./probe connect=s ring"),
                testing::MatchesRegex("ECONNREFUSED (ENOSYS|EPERM)"));
    EXPECT_FALSE(Streams[0].wasReached());
    Settings.AllowNetwork = true;
    TryAll(true);
  });
}

TEST_P(Containment, ProcessesAndIpcObjectsAreOutOfReach) {
  onMachine([&] {
    compileProbe();
    Here.check("mkfifo outside/fifo");
    const Descriptor Fifo(
        ::open(Here.path("outside/fifo").c_str(), O_RDONLY | O_NONBLOCK));
    const key_t Key = getpid();
    const int Segment = shmget(Key, 64, IPC_CREAT | 0600);
    const auto Sleeper = must(startProcess(
        {.Args = {"sh", "-c",
                  "echo $$ >pid.new; mv pid.new pid; exec sleep 600"},
         .Directory = Here.path()}));
    Here.check("until test -e pid; do sleep 0.01; done");
    open();
    EXPECT_THAT(run(format("./probe append=$O/fifo attach={0} rmid={1} "
                           "kill={2} kill=-{2}",
                           Key, Segment, StringRef(Here.read("pid")).trim())),
                Not(HasSubstr("ok")));
    Here.check("kill -0 $(cat pid)");

    const std::string Name = format("/isolation-test-{0}", Key);
    const std::string Makes = format(
        "./probe shmwrite={0} semaphore={0} queue={0} segment={1}", Name, Key);
    const uint64_t Untouched = FS->fingerprint();
    EXPECT_EQ(run(format("./probe segment={0}", Key + 1)), "ok");
    EXPECT_NE(FS->fingerprint(), Untouched);
    EXPECT_EQ(run(Makes), "ok ok ok ok");
    EXPECT_EQ(run(Makes + format(" attach={0} shmread={1}", Key, Name)),
              "ok EEXIST EEXIST EEXIST ok new:ok");
    EXPECT_FALSE(stampOf("/dev/shm" + Name));
    EXPECT_EQ(mq_open(Name.c_str(), O_RDONLY), -1);
    must(FS->reset());
    EXPECT_EQ(run(Makes), "ok ok ok ok");
    EXPECT_EQ(shmctl(Segment, IPC_RMID, nullptr), 0);
  });
}

} // namespace
} // namespace repair::test
