// The steps between a reaper's new process and the program.
#include "sandbox/Reaper.h"
#include <csignal>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace repair {
namespace {

void applyLimits(const Limits &Limit) {
  auto Set = [](auto Resource, uint64_t Value) {
    rlimit Now{};
    getrlimit(Resource, &Now);
    Now.rlim_cur = std::min<rlim_t>(Value, Now.rlim_max);
    setrlimit(Resource, &Now);
  };
  Set(RLIMIT_CORE, 0);
  if (Limit.FileBytes)
    Set(RLIMIT_FSIZE, Limit.FileBytes);
  if (Limit.StackBytes)
    Set(RLIMIT_STACK, Limit.StackBytes);
}

bool placeDescriptors(ReaperPlan &Plan) {
  // Move all out of the way first: one's target may be another's source.
  int Free = 0;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    Free = std::max({Free, Ours + 1, Theirs + 1});
  Free = std::max(Free, Plan.Kept.back() + 1);
  for (const int Number : Plan.Kept)
    fcntl(Number, F_SETFD, FD_CLOEXEC);
  int Moved = Free;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    if (dup3(Ours, Moved++, O_CLOEXEC) < 0)
      return false;
  for (auto [Ours, Theirs] : Plan.Descriptors)
    if (dup2(Free++, Theirs) < 0)
      return false;
  return true;
}

/// Root keeps its power over files and users, but not over the machine. With
/// no new privileges, `execve` gives none of it back.
bool dropCapabilities(bool OwnsNetwork) {
  uint32_t Harmless = OwnsNetwork ? 1U << CAP_NET_RAW : 0;
  for (const int Power :
       {CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_FSETID, CAP_KILL,
        CAP_SETGID, CAP_SETUID, CAP_NET_BIND_SERVICE})
    Harmless |= 1U << Power;
  __user_cap_header_struct Header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> Held{};
  if (syscall(SYS_capget, &Header, &Held) != 0)
    return false;
  Held = {{{Held[0].effective & Harmless, Held[0].permitted & Harmless}}};
  return syscall(SYS_capset, &Header, &Held) == 0;
}

bool restrictSelf(const ReaperPlan &Plan) {
  const Confinement &Confine = Plan.Confine;
  const supervisor::Policy *Rules = Plan.ReaperOpts.Calls.Rules;
  if (Confine.Namespaces.empty() && Confine.Landlock < 0 && !Rules)
    return true;
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         dropCapabilities(!Confine.Namespaces.empty() ||
                          (Rules && Rules->AllowNetwork)) &&
         (Confine.Landlock < 0 ||
          syscall(SYS_landlock_restrict_self, Confine.Landlock, 0) == 0);
}

/// Searches as `execvp` does, and returns only on failure.
void executeFirstFound(ReaperPlan &Plan) {
  auto Execute = [&](const char *Path, char **Args) {
    syscall(SYS_execve, Path, Args, Plan.Environment.data(),
            supervisor::Unsupervised);
  };
  int Reason = ENOENT;
  for (char *Path : ArrayRef(Plan.Paths).drop_back()) {
    Execute(Path, &Plan.Args[1]);
    if (errno == ENOEXEC) {
      Plan.Args[1] = Path;
      Execute("/bin/sh", Plan.Args.data());
    }
    if (errno != ENOENT && errno != ENOTDIR)
      Reason = errno;
  }
  errno = Reason;
}

} // namespace

void execProgram(ReaperPlan &Plan, const supervisor::Supervisor &Calls) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  applyLimits(Plan.Limit);
  if (!checkStep(Plan, "enter its directory",
                 !*Plan.Directory || chdir(Plan.Directory) == 0) ||
      !checkStep(Plan, "confine it", restrictSelf(Plan)) ||
      !checkStep(Plan, "filter its system calls", Calls.submit()) ||
      !checkStep(Plan, "pass its descriptors", placeDescriptors(Plan)))
    return;
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  executeFirstFound(Plan);
  checkStep(Plan, "", false);
}

} // namespace repair
