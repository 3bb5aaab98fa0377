// Telling secrets in a text, so that no output and no fix repeats one.
#pragma once

#include "support/Error.h"
#include <vector>

namespace repair {

/// From now on this value is a secret in the whole program, also where it is
/// escaped, encoded, cut short or taken apart. Safe on any thread, as are all
/// of these.
void rememberSecret(StringRef Value);
/// Remembers each secret that the text shows by its shape.
void rememberSecretsIn(StringRef Text);

enum class TextKind {
  /// Only what is remembered or has a secret's shape counts, since code is full
  /// of hashes and encoded data.
  Code,
  /// Any long run of random letters and digits counts too.
  Prose,
};

/// The parts of `Text` that are secrets or pieces of one. They may overlap.
std::vector<StringRef> findSecrets(StringRef Text, TextKind Kind);

/// With `*` for each byte of a secret but line ends, so that offsets hold.
std::string maskSecrets(StringRef Text, TextKind Kind = TextKind::Prose);

} // namespace repair
