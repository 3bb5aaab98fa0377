// Which of a unit's names can be used without side effects.
#pragma once

#include "validate/Snippet.h"

namespace clang {
class ASTUnit;
} // namespace clang

namespace repair::woven {

/// A name counts as pure only if all that the project declares under it is.
/// Const methods are taken at their word: a mistake can only mislead screening.
PureNames findPureNames(clang::ASTUnit &AST);

} // namespace repair::woven
