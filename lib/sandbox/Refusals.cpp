#include "sandbox/Refusals.h"

#include "runtime/redirect/Linkage.h"
#include "sandbox/supervisor/Endpoint.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>

namespace repair {
namespace {

using supervisor::Endpoint;
using supervisor::FixedPath;
using supervisor::Note;

constexpr const char *AllowNetwork = "--allow-network";

bool containsAny(StringRef Text, std::initializer_list<StringRef> Parts) {
  return llvm::any_of(Parts,
                      [&](StringRef Part) { return Text.contains(Part); });
}

/// Name services and logs, which the C library does without.
bool isOptionalService(StringRef Socket) {
  return Socket == "/dev/log" ||
         containsAny(Socket, {"/run/nscd/", "/run/nslcd/", "/run/systemd/",
                              "/sss/pipes/", "/winbindd/", "/run/avahi-daemon/",
                              "@userdb-"});
}

/// Caches, logs and counters, which their writers do without.
bool isOptionalWrite(StringRef Path) {
  return llvm::is_contained({"/dev/tty", "/dev/console", "/dev/kmsg",
                             "/run/utmp", "/var/log/wtmp", "/var/log/lastlog"},
                            Path) ||
         containsAny(Path, {"/__pycache__", "/fontconfig", "/trace_marker"}) ||
         Path.ends_with(".gcda") || Path.ends_with("/index.lock");
}

/// Toolkits and shells ask for these whether or not they need them.
bool describesLogin(StringRef Name) {
  return Name.starts_with("XDG_SESSION_") ||
         containsAny(Name,
                     {"DESKTOP_SESSION", "KDE_SESSION", "KDE_FULL_SESSION",
                      "GNOME_SHELL_SESSION", "TERM_SESSION"}) ||
         llvm::is_contained({"SESSION_MANAGER", "WT_SESSION", "SSH_CLIENT",
                             "SSH_CONNECTION", "SSH_TTY"},
                            Name);
}

bool isNameLetter(char Letter) {
  return llvm::isAlnum(Letter) || Letter == '_';
}

/// Gives `Test` the text before and after each use of `Name` as a whole word.
bool anyMention(StringRef Text, StringRef Name,
                llvm::function_ref<bool(StringRef, StringRef)> Test) {
  for (size_t Pos = Text.find(Name); Pos != StringRef::npos;
       Pos = Text.find(Name, Pos + 1)) {
    const StringRef Before = Text.take_front(Pos);
    const StringRef After = Text.drop_front(Pos + Name.size());
    if ((Before.empty() || !isNameLetter(Before.back())) &&
        (After.empty() || !isNameLetter(After.front())) && Test(Before, After))
      return true;
  }
  return false;
}

bool expandsVariable(StringRef Before) {
  return Before.ends_with("$") || Before.ends_with("${");
}

bool setsVariable(StringRef Before, StringRef After) {
  const StringRef Next = After.ltrim("'\"]} ");
  // A statement's first words tell.
  const StringRef Opening = Before.take_back(80);
  return !expandsVariable(Before) &&
         ((Next.starts_with("=") && !Next.starts_with("==")) ||
          Before.ends_with("for ") ||
          Before.ends_with_insensitive("set(ENV{") ||
          containsAny(Opening, {"unset ", "read "}));
}

bool readsVariable(StringRef Before, StringRef After) {
  const StringRef Lead = Before.rtrim("'\"([{ ");
  return expandsVariable(Before) ||
         (!setsVariable(Before, After) &&
          llvm::any_of(
              std::array{"env", "env.", "env.fetch", "environ", "environ.get"},
              [&](StringRef Word) {
                return Lead.ends_with_insensitive(Word);
              }));
}

bool isScript(StringRef Path, StringRef Text) {
  return Text.starts_with("#!") ||
         llvm::is_contained({".sh", ".bash", ".py", ".pl", ".rb", ".js", ".lua",
                             ".tcl", ".cmake"},
                            llvm::sys::path::extension(Path));
}

bool machineHasIpcObject(StringRef Noted) {
  const auto [KindText, KeyText] = Noted.split(' ');
  int Kind = 0;
  key_t Key = 0;
  if (KindText.getAsInteger(10, Kind) || KeyText.getAsInteger(10, Key))
    return false;
  switch (supervisor::IpcKind(Kind)) {
  case supervisor::IpcKind::Memory:
    return shmget(Key, 0, 0) >= 0;
  case supervisor::IpcKind::Semaphores:
    return semget(Key, 0, 0) >= 0;
  default:
    return msgget(Key, 0) >= 0;
  }
}

bool machineReaches(const Endpoint &To, bool Tcp) {
  if (!To.isLocal())
    return To.isRoutable();
  bool Received = false;
  To.forEachReceiver(Tcp, [&](ino_t Inode) {
    // Under a copy, it may be a test's that has been started since.
    Received = Received || !supervisor::isHeldBelow(getpid(), Inode);
  });
  return Received;
}

class RefusalFinder {
public:
  explicit RefusalFinder(const RefusalContext &Context) : Context(Context) {}

  void consider(Note Kind, StringRef Text) {
    switch (Kind) {
    case Note::Variable:
      return addVariable("asked for", Text);
    case Note::Write:
    case Note::Alter:
    case Note::Create:
    case Note::Remove:
      return considerChange(Kind, Text);
    case Note::UnixSocket:
    case Note::AbstractSocket:
      return considerSocket(Kind, Text);
    case Note::Tcp:
    case Note::Udp:
      if (machineReaches(Endpoint::parse(Text), Kind == Note::Tcp))
        Found.insert({"tried to reach " + Text.str(), AllowNetwork});
      return;
    case Note::Network:
      Found.insert({"used the address family " + Text.str(), AllowNetwork});
      return;
    case Note::IpcObject:
      if (machineHasIpcObject(Text))
        Found.insert({"asked for the machine's System V object with the key " +
                      Text.split(' ').second.str()});
      return;
    case Note::Ring:
      // Where the kernel offers it, it finds fault with the arguments.
      if (syscall(SYS_io_uring_setup, 0, nullptr) < 0 && errno == EFAULT)
        Found.insert(
            {"used io_uring", Context.Mirror.empty() ? AllowNetwork : ""});
      return;
    case Note::Program:
      return considerProgram(Text);
    case Note::Argument:
      return considerScript(Text);
    case Note::Other:
      Found.insert({Text.str()});
    }
  }

  std::set<Refusal> Found;

private:
  /// A variable that is both named and asked for is one refusal.
  void addVariable(StringRef Verb, StringRef Name) {
    const std::string Remedy = "--pass-env=" + Name.str();
    if (llvm::is_contained(Context.Withheld, Name) &&
        llvm::none_of(Found,
                      [&](auto &Known) { return Known.Remedy == Remedy; }))
      Found.insert({format("{0} the variable {1}", Verb, Name), Remedy});
  }

  void considerChange(Note Kind, StringRef Path) {
    if (!isOptionalWrite(Path) &&
        supervisor::errorUnconfined(Kind, FixedPath(Path)) == 0)
      Found.insert(
          {format("tried to change '{0}', outside the workspace", Path)});
  }

  void considerSocket(Note Kind, StringRef Name) {
    bool Live = false;
    if (isOptionalService(Name))
      return;
    if (Kind == Note::UnixSocket)
      Live = supervisor::isBoundSocket(FixedPath(Name));
    else
      supervisor::forEachAbstractSocket(Name, [&](ino_t Inode) {
        Live = Live || !supervisor::isHeldBelow(getpid(), Inode);
      });
    if (Live)
      Found.insert({format("tried to reach the socket '{0}'", Name.rtrim('@')),
                    AllowNetwork});
  }

  void considerScript(StringRef Script) {
    for (const std::string &Name : Context.Withheld)
      if (scriptReads(Script, Name))
        addVariable("reads", Name);
  }

  void considerProgram(StringRef Noted) {
    if (Context.Withheld.empty())
      return;
    Noted.consume_front(Context.Mirror);
    const std::string Path = Context.Files.realPath("/", Noted);
    const std::string Stored = Context.Files.entry(Path);
    const Stamp File = stampOf(Stored).value_or(Stamp{});
    constexpr uint64_t LongestScript = 1 << 20;
    if (!isWithin(Context.Trees, Path) || !File.isFile())
      return;
    const bool IsStatic = redirect::isStaticProgram(Stored.c_str());
    if (!IsStatic && File.Size > LongestScript)
      return;
    const std::string Bytes = readFileOrEmpty(Stored);
    if (isScript(Path, Bytes))
      considerScript(Bytes);
    // As a whole string, which is how `getenv` takes it.
    for (const std::string &Name : Context.Withheld)
      if (IsStatic && StringRef(Bytes).contains('\0' + Name + '\0'))
        addVariable("names", Name);
  }

  const RefusalContext &Context;
};

} // namespace

RefusalContext::RefusalContext(const SandboxSettings &Settings,
                               const Command &Program, Layers Files,
                               StringRef Mirror)
    : Trees(Settings.Trees), Args(Program.Args), Directory(Program.Directory),
      Mirror(Mirror), Files(std::move(Files)) {
  for (const std::string &Name : Settings.Withheld)
    if (!Name.empty() && !Program.Env.contains(Name) && !describesLogin(Name))
      Withheld.push_back(Name);
}

bool scriptReads(StringRef Script, StringRef Name) {
  for (const StringRef Line : llvm::split(Script, '\n')) {
    if (Line.ltrim().starts_with("#"))
      continue;
    // A statement may make the new value from the old.
    for (const StringRef Statement : llvm::split(Line, ';')) {
      if (anyMention(Statement, Name, readsVariable))
        return true;
      if (anyMention(Statement, Name, setsVariable))
        return false;
    }
  }
  return false;
}

std::vector<Refusal> findRefusals(StringRef Notes,
                                  const RefusalContext &Context) {
  RefusalFinder Finder(Context);
  llvm::SmallVector<StringRef> Split;
  Notes.split(Split, '\0', -1, /*KeepEmpty=*/false);
  // What was seen comes before what is only named.
  const std::set<StringRef> Records(Split.begin(), Split.end());
  for (const bool Named : {false, true})
    for (const StringRef Record : Records)
      if (const Note Kind = Note(Record[0]);
          Named == (Kind == Note::Program || Kind == Note::Argument))
        Finder.consider(Kind, Record.drop_front());
  for (const std::string &Argument : Context.Args) {
    Finder.consider(Note::Argument, Argument);
    Finder.consider(Note::Program, joinPath(Context.Directory, Argument));
  }
  return {Finder.Found.begin(), Finder.Found.end()};
}

} // namespace repair
