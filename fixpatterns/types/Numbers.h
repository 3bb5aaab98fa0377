// The types that a number might have been meant to have.
#pragma once

#include "generate/donors/Donor.h"
#include "clang/AST/ASTContext.h"

namespace repair::fix {

/// By width, sign and kind, and spelt as the old one is.
Donors otherTypes(const clang::ASTContext &Context, clang::QualType Old,
                  StringRef Spelling);

} // namespace repair::fix
