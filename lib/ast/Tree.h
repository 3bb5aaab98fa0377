// From Clang's AST to the written nodes.
#pragma once

#include "ast/Node.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace repair::fix {

/// The nodes of a function, variable, field or enumerator that is written at
/// `Bytes` of the document.
std::unique_ptr<Body> buildBody(const NamedDecl &Declared, const Document &File,
                                Span Bytes, Preprocessor &Macros);

/// Whether `Syntax` is the node's own, or a parenthesis or conversion round it.
bool standsFor(const Node &Written, const Stmt &Syntax);

/// A lambda's function; an instance of it if the lambda is generic and has one.
const CXXMethodDecl &functionOf(const LambdaExpr &Lambda);

} // namespace repair::fix
