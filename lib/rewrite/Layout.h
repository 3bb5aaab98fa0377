// Edits that add, wrap and remove whole statements, laid out as the file is.
#pragma once

#include "rewrite/Style.h"

namespace repair::fix {

/// A place where a statement could be added.
struct Gap {
  /// The block; or the `if` or loop whose one statement has no braces yet.
  const Node *Within = nullptr;
  /// The statements on either side, where there are any.
  const Node *Previous = nullptr, *Next = nullptr;
  /// Its share of the line's gaps.
  double Weight = 1;

  /// Nothing where a statement could not stand, or could not be reached.
  static std::optional<Gap> before(const Node &Statement);
  static std::optional<Gap> after(const Node &Statement);
  unsigned offset() const;
};

/// Adds statements, given as `Style` builds them. If they `Lead` to what
/// follows, they go below any blank lines.
Edits insertAt(const Gap &Place, StringRef Statements, const Style &Form,
               bool Lead = false);
/// Puts the statements from `First` to `Last` under a header such as `if (a)`.
/// `Tail` follows their block, as `catch` does.
Edits wrap(const Node &First, const Node &Last, StringRef Header,
           const Style &Form, StringRef Tail = "");
/// Continues an `if` that has no `else` with a branch such as `else { a; }`.
Edits addBranch(const Node &If, StringRef Branch, const Style &Form);
/// Removes the bytes, with their lines if nothing else is on them.
Edit removeWithLines(const Document &In, Span Bytes);
/// The same for a statement, but leaves `{}` where one is needed.
Edit removeStatement(const Node &Statement);
/// Replaces the bytes with statements, indented as their first line is.
Edit replaceStatements(const Document &In, Span Bytes, StringRef Statements);
/// The statements of a branch without its braces, comments kept.
std::string contentsOf(const Node &Branch);
/// The last statement of the block that needs what `Statement` declares, or
/// what those that need it declare; else `Statement`.
const Node &lastDependent(const Node &Statement);

} // namespace repair::fix
