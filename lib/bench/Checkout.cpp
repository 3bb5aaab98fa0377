#include "bench/Checkout.h"

#include "sandbox/FileTree.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::bench {

Expected<std::unique_ptr<Checkout>> Checkout::open(const Git &Repository,
                                                   const std::string &Folder,
                                                   Environment Env) {
  std::unique_ptr<Checkout> Opened(new Checkout(Folder, std::move(Env)));
  removeTree(Opened->clone());
  removeTree(Folder);
  TRY(makeFolders(Folder));
  const std::string GitDir =
      TRY(Repository.run({"rev-parse", "--absolute-git-dir"}));
  TRY(Repository.run({"clone", "--quiet", "--bare", "--shared", "--",
                      StringRef(GitDir).rtrim('\n').str(), Opened->clone()}));
  return Opened;
}

Checkout::~Checkout() { removeTree(clone()); }

Expected<std::string> Checkout::git(std::vector<std::string> Args) const {
  Args.insert(Args.begin(), {"--git-dir=" + clone(), "--work-tree=" + Folder});
  return Git(Folder, Env).run(std::move(Args));
}

Error Checkout::narrowTo(StringRef Patterns) {
  TRY(writeFile(joinPath(clone(), "info/sparse-checkout"), Patterns));
  return git({"config", "core.sparseCheckout", "true"}).takeError();
}

Error Checkout::moveTo(const std::string &Revision) {
  return git({"read-tree", "--reset", "-u", Revision}).takeError();
}

Expected<std::vector<Checkout::Entry>> Checkout::entries() const {
  // Each is "MODE OBJECT STAGE\tPATH".
  const std::string Records = TRY(git({"ls-files", "--stage", "-z"}));
  std::vector<Entry> All;
  for (const StringRef Record : llvm::split(Records, '\0')) {
    const auto [Mode, Rest] = Record.split(' ');
    if (!Record.empty())
      All.push_back({Rest.split('\t').second.str(), Rest.split(' ').first.str(),
                     Mode == "160000"});
  }
  return All;
}

} // namespace repair::bench
