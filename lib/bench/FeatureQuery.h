// Finding the code whose features are asked for: a place, a fix or a test.
#pragma once

#include "bench/Features.h"
#include "bench/Stored.h"
#include "core/Patch.h"

namespace repair::bench {

class FeatureQuery {
public:
  /// Reads the project's compile commands, and builds nothing.
  static Expected<std::unique_ptr<FeatureQuery>> open(const Options &Opts);
  explicit FeatureQuery(Project Loaded);

  const SourceFiles &sources() const { return Sources; }

  Expected<FeatureSet> ofPlace(const Location &Where);
  /// The functions that the patch changes, as they are before it.
  Expected<FeatureSet> ofFix(const Patch &Change);
  /// A test that is a whole program is the file of its name.
  Expected<FeatureSet> ofTest(StringRef Name);

private:
  const Project Proj;
  const SourceFiles Sources;
  const std::unique_ptr<Parser> Syntax;
};

/// Subjects, as the user named them, with their features.
using FeatureReport = std::vector<std::pair<std::string, FeatureSet>>;

std::string featuresTable(const FeatureReport &Found);
llvm::json::Object featuresJson(const FeatureReport &Found);

} // namespace repair::bench
