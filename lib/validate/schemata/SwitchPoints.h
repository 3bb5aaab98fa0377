// The places in a file where a run-time switch can stand, as plain values.
#pragma once

#include "ast/Parser.h"
#include "validate/schemata/Snippet.h"
#include <map>

namespace repair::schemata {

/// An expression whose context fixes its type, so that others can replace it.
struct ExprSlot {
  enum Form {
    Condition,
    /// A scalar, inside a function's body.
    Scalar,
    /// A C++ initialiser of any other type, or outside a body.
    Initializer,
    /// The first value of one of the `SettableGlobals`.
    Global,
  };

  ByteSpan Span;
  Form Kind = Condition;
  /// How to spell its type there.
  std::string Type;
  /// Its values can be compared as bytes.
  bool Comparable = false;
  bool InConstexpr = false;
  /// As it is written, it has no side effect.
  bool IsPure = false;
  /// It is in no function's body, and may name no member of an object.
  bool IsDetached = false;
  /// Of a global: where its declaration starts, and its name.
  unsigned Declaration = 0;
  std::string Name;
};

/// A sequence of statements: braces, or the lone body of a branch or loop.
struct Block {
  struct Item {
    enum Form { Statement, Declaration, GotoLabel, CaseLabel };
    ByteSpan Span;
    Form Kind = Statement;
    /// It holds only a part of an `#if`, so no switch can go round it.
    bool CutsConditional = false;
  };

  /// Within the braces, if it has them.
  ByteSpan Span;
  bool Braced = true;
  bool InConstexpr = false;
  std::vector<Item> Items;
};

struct SwitchPoints {
  std::vector<ExprSlot> Slots;
  std::vector<Block> Blocks;
  /// Where each function template, and each member of a class template, ends
  /// and begins.
  std::map<unsigned, unsigned> Templates;
  PureNames Names;

  bool isInTemplate(ByteSpan Span) const {
    const auto Found = Templates.lower_bound(Span.End);
    return Found != Templates.end() && Found->second <= Span.Begin;
  }
};

SwitchPoints findSwitchPoints(const ParsedFile &File);

} // namespace repair::schemata
