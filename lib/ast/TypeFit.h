// What patterns need to know of types. Nothing here instantiates a template or
// changes the AST.
#pragma once

#include "ast/Document.h"
#include "clang/AST/DeclCXX.h"

namespace repair::fix {

/// What a value is to a reader: in C, a typedef named for `bool` is `Bool`.
enum class Sort {
  Bool,
  Char,
  Integer,
  Real,
  Enum,
  Pointer,
  Array,
  Class,
  Other
};

Sort sortOf(QualType Type);
/// A character, an integer or a floating-point number.
bool isNumber(QualType Type);
bool isUnsigned(QualType Type);
/// A pointer, or a class that tests as one: smart pointer, optional, function.
bool isNullable(QualType Type);
/// A pointer to characters, an array of them or a standard string.
bool isText(QualType Type);
bool isStandardString(QualType Type);
/// Equal but for names, references and outer qualifiers.
bool isSameType(QualType A, QualType B);
/// How well a `From` stands in for a `To`: 1 for the very type, less for one
/// that converts, 0 for one that would not compile.
double fit(QualType From, QualType To);
/// The least `fit` of the same type under another name, of a number of the same
/// kind or a derived class, of text for a string, and of any number.
inline constexpr double SameFit = 0.7, KindredFit = 0.5, TextFit = 0.4,
                        NumberFit = 0.08;

/// What `->` gives on a pointer, smart pointer, optional or iterator; else
/// null.
QualType pointeeOf(QualType Type);
/// What `[]` gives; else null.
QualType elementOf(QualType Type);
/// The fields and methods of a class and of its public bases, its own first.
std::vector<const ValueDecl *> membersOf(QualType Type);
/// The public method of that name that needs no argument, or null.
const CXXMethodDecl *methodOf(QualType Type, StringRef Name);
/// Whether a call gives a value and, by its signature, changes nothing.
bool isQuery(const FunctionDecl &Function);
/// Its name if it is an identifier, else "".
StringRef nameOf(const NamedDecl &Declared);

} // namespace repair::fix
