#include "common/StatusLine.h"
#include "support/Masking.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace repair {

constexpr std::chrono::milliseconds RefreshEvery(200);
/// CI services end a step that says nothing for long.
constexpr Seconds LongestSilence(60);

StatusLine::StatusLine(llvm::raw_ostream &Out, StatusStyle Style)
    : Out(Out), Style(std::move(Style)) {
  if (!this->Style.Quiet)
    Refresher = std::thread([this] { refreshUntilStopped(); });
}

StatusLine::~StatusLine() {
  {
    std::lock_guard Guard(Lock);
    Stopped = true;
    draw("");
  }
  Stop.notify_one();
  if (Refresher.joinable())
    Refresher.join();
}

void StatusLine::phase(StringRef Name, size_t Total) {
  std::lock_guard Guard(Lock);
  Phase = maskSecrets(Name);
  Finished = 0;
  Planned = Total;
  if (Name.empty()) {
    draw("");
    return;
  }
  // A search goes through the same phases in every round.
  const bool IsNew = Printed.insert(Phase).second;
  if (Style.Verbose || (IsNew && !Style.Columns && !Style.Quiet))
    print(Name);
}

void StatusLine::advance(size_t Count) {
  std::lock_guard Guard(Lock);
  Finished += Count;
}

void StatusLine::note(StringRef Text) {
  std::lock_guard Guard(Lock);
  if (std::string Line = "note: " + Text.str(); Printed.insert(Line).second)
    print(Line);
}

void StatusLine::detail(StringRef Text) {
  std::lock_guard Guard(Lock);
  if (Style.Verbose)
    print(Text);
}

std::string StatusLine::describe() const {
  const auto Elapsed = static_cast<unsigned>(Running.elapsed().count());
  std::string Line =
      format("[{0}:{1,0+2}] {2}", Elapsed / 60, Elapsed % 60, Phase);
  if (Planned)
    return Line + format(" {0}/{1}", std::min(Finished, Planned), Planned);
  return Finished ? Line + format(" {0}", Finished) : Line;
}

void StatusLine::print(StringRef Line) {
  draw("");
  Out << format("{0}: {1}\n", Style.Program, maskSecrets(Line.rtrim('\n')));
  Out.flush();
  Silent = {};
}

void StatusLine::draw(std::string Line) {
  // A line that wraps cannot be erased. Cut between characters of UTF-8.
  size_t Size =
      std::min({Line.size(), Line.find('\n'), Style.Columns - size_t(1)});
  while (Size > 0 && (Line[Size] & 0xC0) == 0x80)
    --Size;
  Line.resize(Size);
  if (Line == Drawn)
    return;
  Out << "\r" + Line + "\x1b[K";
  Out.flush();
  Drawn = std::move(Line);
}

void StatusLine::refreshUntilStopped() {
  std::unique_lock Guard(Lock);
  while (!Stop.wait_for(Guard, RefreshEvery, [this] { return Stopped; })) {
    if (Phase.empty())
      continue;
    if (Style.Columns)
      draw(describe());
    else if (Silent.elapsed() > LongestSilence)
      print(describe());
  }
}

unsigned terminalColumns() {
  const char *Terminal = std::getenv("TERM");
  if (!isatty(STDERR_FILENO) || (Terminal && StringRef(Terminal) == "dumb"))
    return 0;
  winsize Size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &Size);
  return Size.ws_col ? Size.ws_col : 80;
}

} // namespace repair
