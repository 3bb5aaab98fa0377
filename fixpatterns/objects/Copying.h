// Whether an edit that copies an object can compile.
#pragma once

#include "clang/AST/DeclCXX.h"

namespace repair::fix {

/// Whether it has one that is not deleted, be that private or yet to be
/// declared.
inline bool hasCopyConstructor(const clang::CXXRecordDecl &Class) {
  if (Class.needsImplicitCopyConstructor())
    return !Class.hasUserDeclaredMoveOperation() &&
           (Class.needsOverloadResolutionForCopyConstructor() ||
            !Class.defaultedCopyConstructorIsDeleted());
  return llvm::any_of(
      Class.ctors(), [](const clang::CXXConstructorDecl *Constructor) {
        return Constructor->isCopyConstructor() && !Constructor->isDeleted();
      });
}

} // namespace repair::fix
