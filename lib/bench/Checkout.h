// A folder that holds one commit of a repository at a time.
#pragma once

#include "vcs/Git.h"

namespace repair::bench {

/// Checks out through a clone, so that the repository's index stays as it is.
/// `git archive` would drop what is marked export-ignore, as tests often are.
class Checkout {
public:
  /// Empties `Folder`. It keeps its files when the checkout ends.
  static Expected<std::unique_ptr<Checkout>>
  open(const Git &Repository, const std::string &Folder, Environment Env);
  Checkout(const Checkout &) = delete;
  ~Checkout();

  const std::string &folder() const { return Folder; }
  /// From now on writes only the files that these lines of a `.gitignore`
  /// match.
  Error narrowTo(StringRef Patterns);
  /// Writes only the files that differ from those of the last commit.
  Error moveTo(const std::string &Revision);

  struct Entry {
    std::string Path, Object;
    bool IsSubmodule = false;
  };
  Expected<std::vector<Entry>> entries() const;

private:
  Checkout(std::string Folder, Environment Env)
      : Folder(std::move(Folder)), Env(std::move(Env)) {}

  std::string clone() const { return Folder + ".git"; }
  Expected<std::string> git(std::vector<std::string> Args) const;

  std::string Folder;
  Environment Env;
};

} // namespace repair::bench
