// Making GCC name every use of an undeclared name in C.
#pragma once

#include "validate/schemata/SchemaWriter.h"

namespace repair::schemata {

/// GCC names only a function's first use of such a name, so each variant that
/// has it would cost a compilation. Once the name is declared with a type that
/// is good for nothing, every use is an error, and a local still hides it.
class UndeclaredNameStubs {
public:
  void addTo(FileTexts &Files) const;
  /// Takes up the names that a build missed. False if a stub clashed with a
  /// real declaration, so that the build has to be tried again without it.
  bool learn(StringRef Diagnostics);
  /// Uses no more of them. False if there were none.
  bool withdraw();

private:
  std::set<std::string> Names, Clashing;
  bool Withdrawn = false;
};

} // namespace repair::schemata
