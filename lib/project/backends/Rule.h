// A build's rules, as its Ninja files or CMake's Makefiles state them.
#pragma once

#include "sandbox/Layers.h"
#include <map>

namespace repair {

struct Rule {
  /// Paths as spelled, from the set's directory.
  std::vector<std::string> Outputs, Inputs, OrderOnly;
  /// Each is for a shell of its own. A phony rule has none.
  std::vector<std::string> Scripts;
  /// What Ninja prints when it runs the rule.
  std::string Shown;
  /// A file that the build writes, which names further inputs and outputs.
  std::string Dyndep;
};

struct RuleSet {
  std::string Directory;
  std::vector<Rule> Rules;
  /// What a plain `make` or `ninja` builds.
  std::vector<std::string> Defaults;
};

Expected<RuleSet> readNinjaFile(const Layers &Files,
                                const std::string &Directory, StringRef Name);

Expected<RuleSet> readCMakeMakefiles(const Layers &Files,
                                     const std::string &Directory);

/// Adds to the rules what their dyndep files state, as far as those exist.
Error readDyndepFiles(const Layers &Files, RuleSet &Rules);

/// The prerequisites in a compiler's dependency file.
std::vector<std::string> readDepFile(StringRef Text);

} // namespace repair
