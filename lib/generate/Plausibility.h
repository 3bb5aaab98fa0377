// Whether the code that an edit leaves is code that anyone would write.
#pragma once

#include "generate/SuspectLine.h"

namespace repair::fix {

/// The same for every pattern, so that none has to think of it.
class Plausibility {
public:
  explicit Plausibility(const SuspectLine &Line);

  /// Nothing for nonsense such as `a < a`.
  std::optional<Facts> of(ArrayRef<Edit> Changes) const;

private:
  void addRivals(const Node &Operation);
  void addReads(const Body &Code);
  bool repeatsOperand(const Edit &Change) const;
  Facts byReads(ArrayRef<Edit> Changes) const;

  const Document &File;
  /// Operands that say nothing if they are the same.
  std::vector<std::vector<const Node *>> Rivals;
  /// Where each local variable that has a value is read.
  std::map<StringRef, std::vector<unsigned>> Reads;
};

} // namespace repair::fix
