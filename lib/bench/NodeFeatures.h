// The features that one node of the AST shows by itself.
#pragma once

#include "bench/Features.h"

namespace clang {
class Decl;
class QualType;
class Stmt;
} // namespace clang

namespace repair::bench {

void addFeaturesOf(const clang::Stmt &Node, FeatureSet &Found);
void addFeaturesOf(const clang::Decl &Node, FeatureSet &Found);
/// For a type as it is written; its parts are nodes of their own.
void addFeaturesOf(clang::QualType Node, FeatureSet &Found);

} // namespace repair::bench
