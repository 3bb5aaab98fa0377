#include "common/Main.h"
#include "support/Masking.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace repair {

constexpr unsigned SecondsToCleanUp = 30;

static std::atomic<bool> Cancelled;
static std::atomic<int> FirstSignal;
static std::atomic<time_t> FirstSignalAt;

static void giveUp(int) { _exit(128 + FirstSignal); }

/// Asks the work to stop. A later signal means that the user will not wait, but
/// one that comes at once is an echo: `timeout` signals us and then our group.
static void cancelWork(int Signal) {
  if (int None = 0; FirstSignal.compare_exchange_strong(None, Signal)) {
    FirstSignalAt = time(nullptr);
    Cancelled = true;
    std::signal(SIGALRM, giveUp);
    alarm(SecondsToCleanUp);
  } else if (Cancelled && time(nullptr) > FirstSignalAt + 2) {
    giveUp(Signal);
  }
}

static void handleSignals() {
  std::signal(SIGINT, cancelWork);
  std::signal(SIGTERM, cancelWork);
  // `nohup` is obeyed.
  if (std::signal(SIGHUP, cancelWork) == SIG_IGN)
    std::signal(SIGHUP, SIG_IGN);
  // The write fails instead. Children would inherit SIG_IGN.
  for (const int OfAWrite : {SIGPIPE, SIGXFSZ})
    std::signal(OfAWrite, [](int) {});
  // With an inherited SIG_IGN, no child could be waited for.
  std::signal(SIGCHLD, SIG_DFL);
}

/// Else the first file that we open would take the place of a closed stdout.
static void fillStandardDescriptors() {
  int Descriptor = 0;
  do
    Descriptor = open("/dev/null", O_RDWR);
  while (Descriptor >= 0 && Descriptor <= STDERR_FILENO);
  if (Descriptor >= 0)
    close(Descriptor);
}

static Expected<int>
runBody(std::vector<std::string> Words,
        llvm::function_ref<Expected<int>(const MainArguments &)> Body) {
  llvm::SmallString<256> Directory;
  if (std::error_code Code = llvm::sys::fs::real_path(".", Directory))
    return fail("cannot use the current folder: {0}", Code.message());
  return Body({std::move(Words), std::string(Directory), Deadline(Cancelled)});
}

/// Any part of a run may be the one that fills the disk.
static std::string withDiskAdvice(std::string Text) {
  if (Text.ends_with("No space left on device") ||
      Text.ends_with("quota exceeded"))
    Text += "; free some, or if the workspace is there, name another disk with "
            "--work-dir";
  return Text;
}

static int exitStatus(StringRef Program, Expected<int> Result) {
  llvm::outs().flush();
  const std::error_code Unwritten = llvm::outs().error();
  llvm::outs().clear_error();
  if (Cancelled || Unwritten == std::errc::broken_pipe) {
    llvm::consumeError(Result.takeError());
    return 128 + (Cancelled ? FirstSignal.load() : SIGPIPE);
  }
  if (Result && !Unwritten)
    return *Result;
  llvm::WithColor::error(llvm::errs(), Program)
      << (Result ? "cannot write to stdout: " + Unwritten.message()
                 : withDiskAdvice(maskSecrets(toString(Result.takeError()))))
      << "\n";
  return 2;
}

int runMain(StringRef Program, int Count, char **Values,
            llvm::function_ref<Expected<int>(const MainArguments &)> Body) {
  fillStandardDescriptors();
  handleSignals();
  const int Status =
      exitStatus(Program, runBody({Values + 1, Values + Count}, Body));
  // LLVM aborts at exit over a stream with an error left on it.
  llvm::errs().clear_error();
  return Status;
}

} // namespace repair
