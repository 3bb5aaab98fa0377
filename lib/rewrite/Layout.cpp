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
                                     const Node *Next) {
  const Node *Within = Own.Parent;
  if (Own.Use != Role::Statement || !Within ||
      (Previous && Previous->leaves()) ||
      !(Within->isBlock() || (lacksBraces(Own) && !isElseIf(Own))) ||
      (!Previous && Within->Parent && Within->Parent->is<SwitchStmt>()))
    return std::nullopt;
  return Gap{Within, Previous, Next};
}

std::optional<Gap> Gap::before(const Node &Statement) {
  return gapBetween(Statement, Statement.previous(), &Statement);
}

std::optional<Gap> Gap::after(const Node &Statement) {
  return gapBetween(Statement, &Statement, Statement.next());
}

unsigned Gap::offset() const {
  if (Previous)
    return Previous->Outer.End;
  return Within->isBlock() ? Within->Bytes.Begin + 1 : Next->Outer.Begin;
}

/// The indentation of a statement that is added to a block.
static std::string indentOf(const Gap &Place, const Style &Form) {
  const Document &In = *Place.Within->In;
  for (const Node *Beside : {Place.Previous, Place.Next})
    if (Beside && !Beside->isLabel() && In.startsLine(Beside->Outer.Begin))
      return In.indentAt(Beside->Outer.Begin).str();
  const Node &Opener = Place.Previous ? *Place.Previous : *Place.Within;
  return concat(In.indentAt(Opener.Outer.Begin), Form.Indent);
}

/// Puts braces round a lone statement, with text before and after it inside.
static Edits addBraces(const Node &Statement, StringRef Before, StringRef After,
                       const Style &Form) {
  const Document &In = *Statement.In;
  const auto [Begin, End] = Statement.Outer;
  const std::optional<unsigned> LineEnd = In.lineEndAfter(End);
  if (!In.startsLine(Begin) || !LineEnd)
    return {
        In.insert(Begin,
                  concat("{ ", oneLine(Before), Before.empty() ? "" : " ")),
        In.insert(End, concat(After.empty() ? "" : " ", oneLine(After), " }"))};
  const StringRef Inner = In.indentAt(Begin);
  const Span Header = In.tokenBefore(Begin);
  const StringRef Outer = In.indentAt(
      In.text(Header) == "else" ? Header.Begin : Statement.Parent->Bytes.Begin);
  const auto Line = [&](StringRef Text, StringRef Indent) {
    return Text.empty() ? "" : indented(concat("\n", Text), Indent, In.LineEnd);
  };
  Edits Changes = {
      In.insert(Header.End, indented(Form.openBrace(), Outer, In.LineEnd)),
      In.insert(*LineEnd, Line(After, Inner) + Line("}", Outer))};
  if (!Before.empty())
    Changes.push_back(In.insert(
        Begin, concat(indented(Before, Inner, In.LineEnd), In.LineEnd, Inner)));
  return Changes;
}

Edits insertAt(const Gap &Place, StringRef Statements, const Style &Form,
               bool Lead) {
  if (!Place.Within->isBlock())
    return Place.Next ? addBraces(*Place.Next, Statements, "", Form)
                      : addBraces(*Place.Previous, "", Statements, Form);
  const Document &In = *Place.Within->In;
  if (!In.lineEndAfter(Place.offset()))
    return {In.insert(Place.offset(), " " + oneLine(Statements))};
  unsigned Line = In.lineOf(Place.offset()) + 1;
  while (Lead && Place.Next && !Place.Next->isLabel() &&
         Line < Place.Next->line() && In.Index.text(Line).trim().empty())
    ++Line;
  const std::string Indent = indentOf(Place, Form);
  return {In.insert(
      In.Index.startOf(Line),
      concat(Indent, indented(Statements, Indent, In.LineEnd), In.LineEnd))};
}

/// Whether an `else` that follows the statement belongs to an outer `if`.
static bool precedesElse(const Node &Statement) {
  return Statement.In->text(Statement.In->tokenAt(Statement.Outer.End)) ==
         "else";
}

Edits wrap(const Node &First, const Node &Last, StringRef Header,
           const Style &Form, StringRef Tail) {
  const Document &In = *First.In;
  const Span Bytes{First.Outer.Begin, Last.Outer.End};
  const bool Braces = Form.AlwaysBraces || &First != &Last || !Tail.empty() ||
                      !(isa<Expr>(First.Syntax) || First.leaves()) ||
                      First.is<IfStmt>();
  const std::optional<unsigned> LineEnd = In.lineEndAfter(Bytes.End);
  if (const bool Dangles = precedesElse(Last);
      Dangles || !In.startsLine(Bytes.Begin) || !LineEnd) {
    const std::string Close =
        concat(Braces ? " }" : "", Tail.empty() ? "" : " ", oneLine(Tail),
               Dangles ? " }" : "");
    Edits Changes = {In.insert(Bytes.Begin, concat(Dangles ? "{ " : "", Header,
                                                   Braces ? " { " : " "))};
    if (!Close.empty())
      Changes.push_back(In.insert(Bytes.End, Close));
    return Changes;
  }

  const StringRef Indent = In.indentAt(Bytes.Begin);
  const auto Laid = [&](StringRef Text) {
    return indented(Text, Indent, In.LineEnd);
  };
  if (!Braces && Form.ShortIfs && !In.text(Bytes).contains('\n'))
    return {In.insert(Bytes.Begin, concat(Header, " "))};
  const std::string Open =
      Laid(concat(Header, Braces ? Form.openBrace() : "", "\n", Form.Indent));
  const std::string Close = Braces ? Laid(concat("\n}",
                                                 Tail.empty()         ? ""
                                                 : Form.ElseOnOwnLine ? "\n"
                                                                      : " ",
                                                 Tail))
                                   : "";
  if (In.text(Bytes).contains('\n') && In.isMovable(Bytes)) {
    const Span Whole{Bytes.Begin, *LineEnd};
    return {In.replace(
        Whole, concat(Open, indented(In.text(Whole), Form.Indent, In.LineEnd),
                      Close))};
  }
  Edits Changes = {In.insert(Bytes.Begin, Open)};
  if (Braces)
    Changes.push_back(In.insert(*LineEnd, Close));
  return Changes;
}

Edits addBranch(const Node &If, StringRef Branch, const Style &Form) {
  const Document &In = *If.In;
  const std::optional<unsigned> LineEnd = In.lineEndAfter(If.Outer.End);
  if (!LineEnd)
    return {In.insert(If.Outer.End, " " + oneLine(Branch))};
  const bool Cuddles = !Form.ElseOnOwnLine && If.text().ends_with("}");
  return {In.insert(Cuddles ? If.Outer.End : *LineEnd,
                    indented(concat(Cuddles ? " " : "\n", Branch),
                             In.indentAt(If.Bytes.Begin), In.LineEnd))};
}

Edit removeWithLines(const Document &In, Span Bytes) {
  if (!In.startsLine(Bytes.Begin))
    return In.remove(
        {unsigned(In.text().take_front(Bytes.Begin).rtrim(" \t").size()),
         Bytes.End});
  if (!In.lineEndAfter(Bytes.End))
    return In.remove(
        {Bytes.Begin,
         unsigned(In.text().size() -
                  In.text().substr(Bytes.End).ltrim(" \t").size())});
  return In.remove({unsigned(In.Index.startOf(In.lineOf(Bytes.Begin))),
                    unsigned(In.Index.startOf(In.lineOf(Bytes.End) + 1))});
}

Edit removeStatement(const Node &Statement) {
  const Document &In = *Statement.In;
  const Node *Parent = Statement.Parent;
  if (Parent && Parent->elseBranch() == &Statement &&
      !precedesElse(Statement)) {
    const Span Else = In.tokenBefore(Statement.Outer.Begin);
    return removeWithLines(In, {Else.Begin, Statement.Outer.End});
  }
  if (!Parent || !Parent->isBlock())
    return In.replace(Statement.Outer, "{}");
  // A label needs a statement.
  if (Statement.previous() && Statement.previous()->isLabel() &&
      !Statement.next())
    return In.replace(Statement.Outer, ";");
  return removeWithLines(In, Statement.Outer);
}

Edit replaceStatements(const Document &In, Span Bytes, StringRef Statements) {
  return In.replace(Bytes,
                    indented(Statements, In.indentAt(Bytes.Begin), In.LineEnd));
}

std::string contentsOf(const Node &Branch) {
  const Document &In = *Branch.In;
  const StringRef Text = Branch.isBlock()
                             ? Branch.text().drop_front().drop_back().trim()
                             : In.text(Branch.Outer);
  const StringRef Indent = In.indentAt(Text.data() - In.text().data());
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
  for (const Node *Next = &Statement; Next && !Next->isLabel();
       Next = Next->next()) {
    Pending.push_back(Next);
    const auto Needs = [&](const Node *Part) {
      return Part->referent() && Declared.contains(Part->referent());
    };
    if (Next != &Statement && llvm::none_of(Next->subtree(), Needs))
      continue;
    Last = Next;
    for (const Node *Inside : std::exchange(Pending, {}))
      if (const auto *Declarations = dyn_cast<DeclStmt>(Inside->Syntax))
        Declared.insert(Declarations->decl_begin(), Declarations->decl_end());
    if (Declared.empty())
      break;
  }
  return *Last;
}

} // namespace repair::fix
