// Edits that add, wrap and remove whole statements, laid out as the file is.
#pragma once

#include "rank/Facts.h"
#include "rewrite/CodeStyle.h"

namespace repair::fix {

/// A place where a statement could be added.
struct Gap {
  /// The block; or the `if` or loop whose one statement has no braces yet.
  const Node *Within = nullptr;
  /// The statements on either side, where there are any.
  const Node *Previous = nullptr, *Next = nullptr;
  /// What makes it likelier or less likely than the line's other gaps.
  Facts Why;

  /// Nothing where a statement could not stand, or could not be reached.
  static std::optional<Gap> before(const Node &Statement);
  static std::optional<Gap> after(const Node &Statement);
  unsigned offset() const;
  /// The statement whose body it is in; null at the top of a function.
  const Node *owner() const {
    return Within->isBlock() ? Within->Parent : Within;
  }
  /// Whether it ends a branch or a case, where a jump leaves no dead code.
  bool endsBranch() const;
};

/// Adds statements, given as `CodeStyle` builds them. If they `Lead` to what
/// follows, they go below any blank lines.
Edits insertAt(const Gap &Place, StringRef Statements, const CodeStyle &Style,
               bool Lead = false);
/// Puts the statements from `First` to `Last` under a header such as `if (a)`.
/// `Tail` follows their block, as `catch` does.
Edits wrap(const Node &First, const Node &Last, StringRef Header,
           const CodeStyle &Style, StringRef Tail = "");
/// Continues an `if` that has no `else` with a branch such as `else { a; }`.
Edits addBranch(const Node &If, StringRef Branch, const CodeStyle &Style);
/// Removes the bytes, with their lines if nothing else is on them.
Edit removeWithLines(const Document &File, Span Bytes);
/// The same for a statement, but leaves `{}` where one is needed.
Edit removeStatement(const Node &Statement);
/// Replaces the bytes with statements, indented as their first line is.
Edit replaceStatements(const Document &File, Span Bytes, StringRef Statements);
/// The statements of a branch without its braces, comments kept.
std::string contentsOf(const Node &Branch);
/// The last statement of the block that needs what `Statement` declares, or
/// what those that need it declare; else `Statement`.
const Node &lastDependent(const Node &Statement);

} // namespace repair::fix
