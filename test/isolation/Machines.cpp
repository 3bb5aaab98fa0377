#include "Machines.h"

#include "harness/Paths.h"
#include "support/Files.h"
#include <grp.h>
#include <linux/capability.h>
#include <netinet/in.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>

namespace repair::test {
namespace {

constexpr uid_t Nobody = 65534;
constexpr int Skipped = 77;

void becomeNobody() {
  ASSERT_EQ(setgroups(0, nullptr) | setgid(Nobody) | setuid(Nobody), 0);
  prctl(PR_SET_DUMPABLE, 1);
  setenv("PATH", "/usr/bin:/bin", 1);
}

void enterContainer() {
  __user_cap_header_struct Header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> Held{};
  syscall(SYS_capget, &Header, &Held);
  constexpr uint32_t DockersDefault = 0xa80425fb;
  Held = {{{Held[0].effective & DockersDefault,
            Held[0].permitted & DockersDefault}}};
  ASSERT_EQ(syscall(SYS_capset, &Header, &Held), 0);
  denySyscalls({"unshare", "setns", "mount", "pidfd_getfd", "kcmp",
                "process_vm_readv", "process_vm_writev", "io_uring_setup"},
               EPERM);
}

} // namespace

std::vector<Machine> allMachines() {
  return {{.Name = "OverlayAsRoot", .Overlay = true, .Root = true},
          {.Name = "OverlayAsUser", .Overlay = true},
          {.Name = "CopyAsRoot", .Root = true},
          {.Name = "ContainerAsUser", .Container = true},
          {.Name = "ContainerWithoutLandlock",
           .Root = true,
           .Container = true,
           .HidesLandlock = true}};
}

void denySyscalls(ArrayRef<const char *> Names, int Error) {
  scmp_filter_ctx Filter = seccomp_init(SCMP_ACT_ALLOW);
  seccomp_attr_set(Filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
  for (const char *Name : Names)
    seccomp_rule_add(Filter, SCMP_ACT_ERRNO(Error),
                     seccomp_syscall_resolve_name(Name), 0);
  ASSERT_EQ(seccomp_load(Filter), 0);
  seccomp_release(Filter);
}

void OnMachine::onMachine(llvm::function_ref<void()> Body) {
  const Machine &Kind = GetParam();
  if (Kind.Root && !Kind.HidesLandlock && geteuid() != 0)
    GTEST_SKIP() << "we are not root";
  const bool Descends = !Kind.Root && geteuid() == 0;
  Here.write("probe.c", must(readFile(sourcePath("test/isolation/probe.c"))));
  Here.check("mkdir tree temporary outside run");
  if (Descends)
    Here.check(format("chown -R {0}:{0} ..", Nobody));
  Settings = {.Trees = {Here.path("tree")},
              .Folder = Here.path("run"),
              .Temporary = {Here.path("temporary")}};
  fflush(stdout);
  const pid_t Child = fork();
  if (Child == 0) {
    if (Descends)
      becomeNobody();
    if (Kind.Container)
      enterContainer();
    if (Kind.HidesLandlock)
      denySyscalls({"landlock_create_ruleset"}, ENOSYS);
    if (Kind.Overlay &&
        !Here.shell("unshare -Urmpfn --mount-proc true").succeeded())
      _exit(Skipped);
    EXPECT_NO_THROW(Body());
    FS.reset();
    Sandboxes.reset();
    fflush(stdout);
    _exit(HasFailure());
  }
  int Status = 0;
  waitpid(Child, &Status, 0);
  if (WEXITSTATUS(Status) == Skipped)
    GTEST_SKIP() << "this machine forbids namespaces";
  EXPECT_EQ(Status, 0);
}

void OnMachine::compileProbe(StringRef Compiler) const {
  Here.check(Compiler.str() + " -w probe.c -o tree/probe");
}

void OnMachine::open() {
  FS.reset();
  Sandboxes.reset();
  Here.check("rm -rf run/*");
  Sandboxes = must(GetParam().Overlay ? isolateByOverlay(Settings)
                                      : isolateByCopy(Settings));
  EXPECT_EQ(Sandboxes->unprotected(), "");
  FS = must(Sandboxes->open({}));
}

Command OnMachine::script(StringRef Text) const {
  return {.Args = {"bash", "-c", Text.str()},
          .Directory = Here.path("tree"),
          .Env = {{"PATH", "/usr/bin:/bin"},
                  {"T", Here.path("tree")},
                  {"TMPDIR", Here.path("temporary")},
                  {"M", Here.path("temporary")},
                  {"O", Here.path("outside")}},
          .Limit = {.Wall = Seconds(120)}};
}

std::string OnMachine::run(StringRef Text) const {
  const ProcessResult Proc = must(FS->run(script(Text), {}));
  return Proc.Out + Proc.Err;
}

std::vector<std::string> OnMachine::refusalsOf(StringRef Text) const {
  Command Noted = script(Text);
  Noted.NoteRefusals = true;
  std::vector<std::string> Lines;
  for (const Refusal &Refused : must(FS->run(Noted, {})).Refusals)
    Lines.push_back(Refused.Description + ": " + Refused.Remedy);
  return Lines;
}

Service::Service(StringRef Wanted, int Type) : Address(Wanted) {
  if (Wanted.ends_with(":0")) {
    Socket = Descriptor(socket(AF_INET, Type | SOCK_CLOEXEC, 0));
    sockaddr_in Inet{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t Size = sizeof(Inet);
    auto *Any = reinterpret_cast<sockaddr *>(&Inet);
    EXPECT_EQ(bind(Socket.get(), Any, Size), 0);
    getsockname(Socket.get(), Any, &Size);
    Address = Wanted.drop_back().str() + std::to_string(ntohs(Inet.sin_port));
  } else {
    Socket = Descriptor(socket(AF_UNIX, Type | SOCK_CLOEXEC, 0));
    sockaddr_un Unix{AF_UNIX};
    std::ranges::replace_copy(Wanted, Unix.sun_path, '@', '\0');
    EXPECT_EQ(bind(Socket.get(), reinterpret_cast<sockaddr *>(&Unix),
                   offsetof(sockaddr_un, sun_path) + Wanted.size()),
              0);
  }
  listen(Socket.get(), 16);
}

bool Service::wasReached() const {
  pollfd Waiting{Socket.get(), POLLIN};
  return poll(&Waiting, 1, 0) > 0;
}

} // namespace repair::test
