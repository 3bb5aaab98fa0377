// Which of a unit's names can be used without side effects.
#pragma once

#include "validate/schemata/Snippet.h"

namespace clang {
class ASTUnit;
} // namespace clang

namespace repair::schemata {

/// A name counts as pure only if all that the project declares under it is
/// proven to be.
PureNames findPureNames(clang::ASTUnit &AST);

} // namespace repair::schemata
