// Parsing a source of a tree that was never configured.
#pragma once

#include "ast/Parser.h"
#include "bench/Checkout.h"

namespace repair::bench {

/// A header that is not found is looked for in the tree, and else made up.
/// What is learnt so serves for the next commit too.
class GuessedBuild {
public:
  /// Made-up headers go in the folder `Stubs`.
  GuessedBuild(const Checkout &Tree, std::string Stubs,
               std::vector<std::string> Flags)
      : Tree(Tree), Stubs(std::move(Stubs)), Flags(std::move(Flags)) {}

  /// `Source` must outlive the result.
  Expected<std::shared_ptr<const ParsedFile>> parse(const std::string &File,
                                                    const SourceFile &Source,
                                                    const Deadline &Until);

private:
  std::vector<std::string> commandFor(const std::string &File,
                                      ArrayRef<Checkout::Entry> Files) const;
  Error supply(StringRef Header, ArrayRef<Checkout::Entry> Files);

  const Checkout &Tree;
  const std::string Stubs;
  const std::vector<std::string> Flags;
  std::vector<std::string> Folders;
};

} // namespace repair::bench
