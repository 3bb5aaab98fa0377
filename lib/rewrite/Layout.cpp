#include "rewrite/Layout.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

namespace repair::fix {

/// Whether it is the whole body of an `if`, an `else` or a loop.
static bool lacksBraces(const Node &Statement) {
  const Node *Parent = Statement.Parent;
  return Parent && !Statement.isBlock() &&
         (Parent->is<IfStmt>() || Parent->isLoop());
}

static bool isElseIf(const Node &Statement) {
  return Statement.is<IfStmt>() && Statement.Parent &&
         Statement.Parent->elseBranch() == &Statement;
}

static std::optional<Gap> gapBetween(const Node &Own, const Node *Previous,
                                     const Node *Part) {
  const Node *Within = Own.Parent;
  if (Own.Use != Role::Statement || !Within ||
      (Previous && Previous->leaves()) ||
      !(Within->isBlock() || (lacksBraces(Own) && !isElseIf(Own))) ||
      (!Previous && Within->Parent && Within->Parent->is<SwitchStmt>()))
    return std::nullopt;
  return Gap{Within, Previous, Part};
}

std::optional<Gap> Gap::before(const Node &Statement) {
  return gapBetween(Statement, Statement.previous(), &Statement);
}

std::optional<Gap> Gap::after(const Node &Statement) {
  return gapBetween(Statement, &Statement, Statement.next());
}

bool Gap::endsBranch() const {
  if (Next)
    return Next->is<SwitchCase>() && Previous && !Previous->isLabel();
  return owner() && owner()->is<IfStmt, CXXCatchStmt, SwitchCase>();
}

unsigned Gap::offset() const {
  if (Previous)
    return Previous->Outer.End;
  return Within->isBlock() ? Within->Bytes.Begin + 1 : Next->Outer.Begin;
}

/// The indentation of a statement that is added to a block.
static std::string indentOf(const Gap &Place, const CodeStyle &Style) {
  const Document &File = *Place.Within->File;
  for (const Node *Beside : {Place.Previous, Place.Next})
    if (Beside && !Beside->isLabel() && File.startsLine(Beside->Outer.Begin))
      return File.indentAt(Beside->Outer.Begin).str();
  const Node &Opener = Place.Previous ? *Place.Previous : *Place.Within;
  return concat(File.indentAt(Opener.Outer.Begin), Style.Indent);
}

/// Puts braces round a lone statement, with text before and after it inside.
static Edits addBraces(const Node &Statement, StringRef Before, StringRef After,
                       const CodeStyle &Style) {
  const Document &File = *Statement.File;
  const auto [Begin, End] = Statement.Outer;
  const std::optional<unsigned> LineEnd = File.lineEndAfter(End);
  if (!File.startsLine(Begin) || !LineEnd)
    return {File.insert(Begin, concat("{ ", oneLine(Before),
                                      Before.empty() ? "" : " ")),
            File.insert(
                End, concat(After.empty() ? "" : " ", oneLine(After), " }"))};
  const StringRef Inner = File.indentAt(Begin);
  const Span Header = File.tokenBefore(Begin);
  const StringRef Outer = File.indentAt(File.text(Header) == "else"
                                            ? Header.Begin
                                            : Statement.Parent->Bytes.Begin);
  const auto Line = [&](StringRef Text, StringRef Indent) {
    return Text.empty() ? ""
                        : indented(concat("\n", Text), Indent, File.LineEnd);
  };
  Edits Changes = {
      File.insert(Header.End, indented(Style.openBrace(), Outer, File.LineEnd)),
      File.insert(*LineEnd, Line(After, Inner) + Line("}", Outer))};
  if (!Before.empty())
    Changes.push_back(
        File.insert(Begin, concat(indented(Before, Inner, File.LineEnd),
                                  File.LineEnd, Inner)));
  return Changes;
}

Edits insertAt(const Gap &Place, StringRef Statements, const CodeStyle &Style,
               bool Lead) {
  if (!Place.Within->isBlock())
    return Place.Next ? addBraces(*Place.Next, Statements, "", Style)
                      : addBraces(*Place.Previous, "", Statements, Style);
  const Document &File = *Place.Within->File;
  if (!File.lineEndAfter(Place.offset()))
    return {File.insert(Place.offset(), " " + oneLine(Statements))};
  unsigned Line = File.lineOf(Place.offset()) + 1;
  while (Lead && Place.Next && !Place.Next->isLabel() &&
         Line < Place.Next->line() && File.Index.text(Line).trim().empty())
    ++Line;
  const std::string Indent = indentOf(Place, Style);
  return {File.insert(File.Index.startOf(Line),
                      concat(Indent, indented(Statements, Indent, File.LineEnd),
                             File.LineEnd))};
}

/// Whether an `else` that follows the statement belongs to an outer `if`.
static bool precedesElse(const Node &Statement) {
  return Statement.File->text(Statement.File->tokenAt(Statement.Outer.End)) ==
         "else";
}

Edits wrap(const Node &First, const Node &Last, StringRef Header,
           const CodeStyle &Style, StringRef Tail) {
  const Document &File = *First.File;
  const Span Bytes{First.Outer.Begin, Last.Outer.End};
  const bool Braces = Style.AlwaysBraces || &First != &Last || !Tail.empty() ||
                      !(isa<Expr>(First.Syntax) || First.leaves()) ||
                      First.is<IfStmt>();
  const std::optional<unsigned> LineEnd = File.lineEndAfter(Bytes.End);
  if (const bool Dangles = precedesElse(Last);
      Dangles || !File.startsLine(Bytes.Begin) || !LineEnd) {
    const std::string Close =
        concat(Braces ? " }" : "", Tail.empty() ? "" : " ", oneLine(Tail),
               Dangles ? " }" : "");
    Edits Changes = {
        File.insert(Bytes.Begin,
                    concat(Dangles ? "{ " : "", Header, Braces ? " { " : " "))};
    if (!Close.empty())
      Changes.push_back(File.insert(Bytes.End, Close));
    return Changes;
  }

  const StringRef Indent = File.indentAt(Bytes.Begin);
  const auto Laid = [&](StringRef Text) {
    return indented(Text, Indent, File.LineEnd);
  };
  if (!Braces && Style.ShortIfs && !File.text(Bytes).contains('\n'))
    return {File.insert(Bytes.Begin, concat(Header, " "))};
  const std::string Open =
      Laid(concat(Header, Braces ? Style.openBrace() : "", "\n", Style.Indent));
  const std::string Close = Braces ? Laid(concat("\n}",
                                                 Tail.empty()          ? ""
                                                 : Style.ElseOnOwnLine ? "\n"
                                                                       : " ",
                                                 Tail))
                                   : "";
  if (File.text(Bytes).contains('\n') && File.isMovable(Bytes)) {
    const Span Whole{Bytes.Begin, *LineEnd};
    return {File.replace(
        Whole,
        concat(Open, indented(File.text(Whole), Style.Indent, File.LineEnd),
               Close))};
  }
  Edits Changes = {File.insert(Bytes.Begin, Open)};
  if (Braces)
    Changes.push_back(File.insert(*LineEnd, Close));
  return Changes;
}

Edits addBranch(const Node &If, StringRef Branch, const CodeStyle &Style) {
  const Document &File = *If.File;
  const std::optional<unsigned> LineEnd = File.lineEndAfter(If.Outer.End);
  if (!LineEnd)
    return {File.insert(If.Outer.End, " " + oneLine(Branch))};
  const bool Cuddles = !Style.ElseOnOwnLine && If.text().ends_with("}");
  return {File.insert(Cuddles ? If.Outer.End : *LineEnd,
                      indented(concat(Cuddles ? " " : "\n", Branch),
                               File.indentAt(If.Bytes.Begin), File.LineEnd))};
}

Edit removeWithLines(const Document &File, Span Bytes) {
  if (!File.startsLine(Bytes.Begin))
    return File.remove(
        {unsigned(File.text().take_front(Bytes.Begin).rtrim(" \t").size()),
         Bytes.End});
  if (!File.lineEndAfter(Bytes.End))
    return File.remove(
        {Bytes.Begin,
         unsigned(File.text().size() -
                  File.text().substr(Bytes.End).ltrim(" \t").size())});
  return File.remove(
      {unsigned(File.Index.startOf(File.lineOf(Bytes.Begin))),
       unsigned(File.Index.startOf(File.lineOf(Bytes.End) + 1))});
}

Edit removeStatement(const Node &Statement) {
  const Document &File = *Statement.File;
  const Node *Parent = Statement.Parent;
  if (Parent && Parent->elseBranch() == &Statement &&
      !precedesElse(Statement)) {
    const Span Else = File.tokenBefore(Statement.Outer.Begin);
    return removeWithLines(File, {Else.Begin, Statement.Outer.End});
  }
  if (!Parent || !Parent->isBlock())
    return File.replace(Statement.Outer, "{}");
  // A label needs a statement.
  if (Statement.previous() && Statement.previous()->isLabel() &&
      !Statement.next())
    return File.replace(Statement.Outer, ";");
  return removeWithLines(File, Statement.Outer);
}

Edit replaceStatements(const Document &File, Span Bytes, StringRef Statements) {
  return File.replace(
      Bytes, indented(Statements, File.indentAt(Bytes.Begin), File.LineEnd));
}

std::string contentsOf(const Node &Branch) {
  const Document &File = *Branch.File;
  const StringRef Text = Branch.isBlock()
                             ? Branch.text().drop_front().drop_back().trim()
                             : File.text(Branch.Outer);
  const StringRef Indent = File.indentAt(Text.data() - File.text().data());
  std::string Contents;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line.consume_front(Indent);
    Contents += concat(Contents.empty() ? "" : "\n", Line.rtrim('\r'));
  }
  return Contents;
}

const Node &lastDependent(const Node &Statement) {
  llvm::SmallPtrSet<const Decl *, 8> Declared;
  std::vector<const Node *> Pending;
  const Node *Last = &Statement;
  for (const Node *Inner = &Statement; Inner && !Inner->isLabel();
       Inner = Inner->next()) {
    Pending.push_back(Inner);
    const auto Needs = [&](const Node *Part) {
      return Part->referent() && Declared.contains(Part->referent());
    };
    if (Inner != &Statement && llvm::none_of(Inner->subtree(), Needs))
      continue;
    Last = Inner;
    for (const Node *Inside : std::exchange(Pending, {}))
      if (const auto *Declarations = dyn_cast<DeclStmt>(Inside->Syntax))
        Declared.insert(Declarations->decl_begin(), Declarations->decl_end());
    if (Declared.empty())
      break;
  }
  return *Last;
}

} // namespace repair::fix
