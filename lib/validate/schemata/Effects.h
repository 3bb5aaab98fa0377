// Proving that a function, or the use of an object, has no side effect.
#pragma once

#include "support/Error.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringSet.h"

namespace repair::schemata {

/// The functions and methods of the standard library that only read.
const llvm::StringSet<> &standardReaders();
bool isStandard(const clang::Decl &Declared);

/// What cannot be proven counts as an effect: a virtual call, or a callee whose
/// body the unit does not hold. `const` proves nothing, as a mock counts its
/// calls.
class Effects {
public:
  /// `Operators` are those of the project that are no members.
  explicit Effects(ArrayRef<const clang::FunctionDecl *> Operators);

  bool isPure(const clang::FunctionDecl &Function);
  /// Whether an object can have an effect where no call is written, by an
  /// operator that looks like a built-in one or by a conversion.
  bool hidesEffects(clang::QualType Type);

private:
  bool examine(const clang::FunctionDecl &Function);
  bool examine(const clang::CXXRecordDecl &Class);
  bool isPure(const clang::Stmt *Code);
  bool isPureItself(const clang::Stmt &Node);
  bool isPureCall(const clang::CallExpr &Call);
  bool passesQuietly(clang::QualType Type);
  bool copiesQuietly(clang::QualType Type);

  llvm::DenseMap<const clang::Decl *, std::vector<const clang::FunctionDecl *>>
      OperatorsOf;
  llvm::DenseMap<const clang::Decl *, bool> Pure, Hides;
  unsigned CallDepth = 0;
};

} // namespace repair::schemata
