#include "TracedProject.h"
#include "support/Files.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace repair::test {
namespace {

class RemarkKeeper : public Progress {
public:
  explicit RemarkKeeper(std::vector<std::string> &Into) : Into(Into) {}
  void note(StringRef Text) override { detail(Text); }
  void detail(StringRef Text) override {
    std::scoped_lock Guard(Lock);
    Into.push_back(Text.str());
  }

private:
  std::mutex Lock;
  std::vector<std::string> &Into;
};

} // namespace

TracedProject::TracedProject() {
  Opts.Directory = Files.path();
  Opts.Env = Files.environment();
  Opts.Jobs = 2;
}

void TracedProject::traceCMake(StringRef Arguments) {
  Files.check(format("cmake -S . -B build -G Ninja "
                     "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON {0}",
                     Arguments));
  Opts.BuildDir = Files.path("build");
  trace();
}

void TracedProject::trace() {
  static Progress Quiet;
  RemarkKeeper Status(Remarks);
  Space = must(Workspace::open(Opts, {}, Quiet));
  Sources = std::make_unique<SourceFiles>(Space->project().Root);
  Tests = must(Suite::discover(*Space, Opts, {}, Quiet));
  Before = must(Tests->measure({}, Quiet));
  FileRoles Roles(Space->project(), Tests.get(), *Sources, Opts);
  auto Syntax = Parser::create(Space->project(), *Sources,
                               [&] { return Space->fileSystem(); });
  Seen = must(Evidence::collect(
      {*Space, *Tests, Before, Roles, *Sources, *Syntax, Opts}, {}, Status));
}

unsigned TracedProject::lineOf(StringRef File, StringRef Text) const {
  const SourceFile *Source = must(Sources->get(File));
  size_t Offset = Source->Text.find(Text);
  if (Offset == std::string::npos)
    must(fail("no '{0}' in {1}", Text, File));
  return Source->Index.lineOf(Offset);
}

std::vector<std::string> TracedProject::testsAt(StringRef File,
                                                StringRef Text) const {
  auto Ids = Seen->coverage().testsAt(File, lineOf(File, Text));
  if (!Ids)
    return {"not measured"};
  std::vector<std::string> Names;
  for (TestId Id : *Ids)
    Names.push_back(Tests->tests()[Id].Name);
  llvm::sort(Names);
  return Names;
}

std::vector<std::string> TracedProject::unitsFor(StringRef File,
                                                 StringRef Text) const {
  auto Units =
      Seen->coverage().unitsFor(File, lineOf(File, Text), Before.Failing);
  if (!Units)
    return {"not known"};
  std::vector<std::string> Names;
  for (size_t Index : *Units)
    Names.push_back(
        *relativePath(Sources->root(), Space->project().Units[Index].File));
  llvm::sort(Names);
  return Names;
}

void TracedProject::focusOn(StringRef Name) {
  ArrayRef<Test> All = Tests->tests();
  const auto *Found =
      llvm::find_if(All, [&](const Test &Case) { return Case.Name == Name; });
  Before.Failing = {TestId(Found - All.begin())};
}

std::vector<Suspect>
TracedProject::suspects(ArrayRef<Location> Findings) const {
  return Seen->suspects(Before.Failing, Findings);
}

std::vector<std::string> TracedProject::suspectLines(size_t Count) const {
  std::vector<std::string> Texts;
  for (const Suspect &Suspected : suspects())
    if (Texts.size() < Count)
      Texts.emplace_back(must(Sources->get(Suspected.Where.File))
                             ->Index.text(Suspected.Where.Line)
                             .trim());
  return Texts;
}

} // namespace repair::test
