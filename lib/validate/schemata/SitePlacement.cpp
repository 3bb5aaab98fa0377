#include "validate/schemata/SitePlacement.h"

namespace repair::schemata {
namespace {

using VariantList = std::vector<Variant>;

/// A longer variant costs more to compile than sharing a build saves.
constexpr size_t MaxVariantLines = 900;

ByteSpan hullOf(ArrayRef<Edit> Edits) {
  return {Edits.front().Offset, Edits.back().end()};
}

/// The part of `New` that is not a prefix or suffix of `Old`.
ByteSpan changedPart(std::string_view Old, std::string_view New) {
  const unsigned Head = std::ranges::mismatch(Old, New).in1 - Old.begin();
  const unsigned Tail = std::mismatch(Old.rbegin(), Old.rend() - Head,
                                      New.rbegin(), New.rend() - Head)
                            .first -
                        Old.rbegin();
  return {Head, static_cast<unsigned>(New.size()) - Tail};
}

bool areApart(const VariantList &First, const VariantList &Second,
              StringRef Text) {
  return llvm::all_of(First, [&](const Variant &A) {
    return llvm::all_of(Second, [&](const Variant &B) {
      const SchemaSite &X = A.Where, &Y = B.Where;
      // A declaration that moves up would end with its own switch.
      if (X.Kind == SchemaSite::Gap && Y.Kind == SchemaSite::Rest &&
          Y.Span.in(Text).starts_with(A.Text))
        return false;
      // A gap at the very end of a block lies within the block's rest.
      return X != Y && X.Kind != SchemaSite::Rest ? X.Span.End <= Y.Span.Begin
                                                  : X.Span.End < Y.Span.Begin;
    });
  });
}

/// Places edits that have to share their site.
class SitePlacer {
public:
  SitePlacer(ArrayRef<Edit> Edits, const SourceFile &File,
             const SwitchPoints &Points, const std::set<SchemaSite> &Banned)
      : Edits(Edits), Hull(hullOf(Edits)), File(File), Points(Points),
        Banned(Banned) {}

  /// Empty if there is no site.
  VariantList place() const {
    struct Holder {
      unsigned Size;
      const ExprSlot *AsSlot;
      const Block *AsBlock;
    };
    std::vector<Holder> Holders;
    for (const ExprSlot &Slot : Points.Slots)
      if (Slot.Span.holds(Hull))
        Holders.push_back({Slot.Span.size(), &Slot, nullptr});
    for (const Block &Body : Points.Blocks)
      if (Body.Span.holds(Hull))
        Holders.push_back({Body.Span.size(), nullptr, &Body});
    std::ranges::stable_sort(Holders, {}, &Holder::Size);
    for (const Holder &Enclosing : Holders) {
      VariantList Placed = Enclosing.AsSlot ? inSlot(*Enclosing.AsSlot)
                                            : inBlock(*Enclosing.AsBlock);
      if (isAllowed(Placed))
        return Placed;
    }
    return {};
  }

private:
  bool isAllowed(const VariantList &Placed) const {
    return !Placed.empty() &&
           llvm::none_of(Placed, [&](const Variant &Alternative) {
             return Banned.contains(Alternative.Where) ||
                    StringRef(Alternative.Text).count('\n') > MaxVariantLines;
           });
  }

  SchemaSite site(ByteSpan Span, SchemaSite::Form Kind,
                  bool InConstexpr) const {
    return {Edits.front().File,
            Span,
            Kind,
            nullptr,
            InConstexpr,
            File.Index.lineOf(Span.Begin),
            Points.isInTemplate(Span)};
  }

  /// The new text of `Span`, widened to hold the edits.
  std::string patched(ByteSpan Span) const {
    Span = {std::min(Span.Begin, Hull.Begin), std::max(Span.End, Hull.End)};
    return applyEdits(Span.in(File.Text), Edits, Span.Begin);
  }

  /// Makes the first pure option that holds something new the compared
  /// expression.
  void chooseCompared(Variant &Alternative, ArrayRef<ByteSpan> Options) const {
    const StringRef Old = Alternative.Where.Span.in(File.Text);
    const ByteSpan New = changedPart(Old, Alternative.Text);
    for (ByteSpan Option : Options) {
      const Snippet Code(Option.in(Alternative.Text));
      if (Option.Begin <= New.End && New.Begin < Option.End &&
          Code.isExpression() && Code.isPure(Points.Names)) {
        Alternative.Compared = Option;
        return;
      }
    }
  }

  VariantList inSlot(const ExprSlot &Shape) const {
    Variant Alternative{
        site(Shape.Span, SchemaSite::Expression, Shape.InConstexpr),
        patched(Shape.Span)};
    Alternative.Where.Shape = &Shape;
    const Snippet Code(Alternative.Text);
    if (!Code.isExpression())
      return {};
    if (Shape.Comparable && Code.isPure(Points.Names)) {
      Alternative.Compared = {0,
                              static_cast<unsigned>(Alternative.Text.size())};
      Alternative.ComparesValue = Shape.Kind != ExprSlot::Condition;
    } else if (Shape.Comparable) {
      chooseCompared(Alternative, Code.clauses());
    }
    return {Alternative};
  }

  VariantList inBlock(const Block &Parent) const {
    // The edits touch the items from `First` up to `Last`.
    const ArrayRef<Block::Item> Items = Parent.Items;
    const size_t First =
        llvm::partition_point(Items,
                              [&](const Block::Item &Item) {
                                return Item.Span.End <= Hull.Begin;
                              }) -
        Items.begin();
    size_t Last = First;
    while (Last < Items.size() && Items[Last].Span.Begin < Hull.End)
      ++Last;
    // New text may bind to its neighbours, as `if (C)` and `else` do.
    VariantList Placed = inItems(Parent, First, Last);
    if (Placed.empty() && Last < Items.size())
      Placed = inItems(Parent, First, Last + 1);
    if (Placed.empty() && First > 0)
      Placed = inItems(Parent, First - 1, Last);
    if (Placed.empty() && First > 0 && Last < Items.size())
      Placed = inItems(Parent, First - 1, Last + 1);
    return Placed;
  }

  VariantList inItems(const Block &Parent, size_t First, size_t Last) const {
    if (First == Last)
      return Parent.Braced ? inGap(Parent, First) : VariantList();
    const auto Run = ArrayRef(Parent.Items).slice(First, Last - First);
    const bool AllStatements = llvm::all_of(Run, [](const Block::Item &Item) {
      return Item.Kind == Block::Item::Statement && !Item.CutsConditional;
    });
    ByteSpan Span{Run.front().Span.Begin,
                  AllStatements ? Run.back().Span.End : Parent.Span.End};
    if (File.Index.lineOf(Span.End) - File.Index.lineOf(Span.Begin) >
        MaxVariantLines)
      return {};
    const std::string Text = patched(Span);
    const Snippet Code(Text), Old(Span.in(File.Text));
    if (!(Parent.Braced ? Code.isStatements() : Code.isClosedStatement()) ||
        Old.hasOuterCase() || Old.cutsConditional())
      return {};
    if (!AllStatements)
      return {
          statements(site(Span, SchemaSite::Rest, Parent.InConstexpr), Text)};
    // The first statement takes all the new text, and the others none.
    VariantList Placed;
    for (const Block::Item &Item : Run)
      Placed.push_back(
          statements(site(Item.Span, SchemaSite::Statement, Parent.InConstexpr),
                     Placed.empty() ? Text : ""));
    return Placed;
  }

  VariantList inGap(const Block &Parent, size_t Next) const {
    SchemaSite Where =
        site({Hull.Begin, Hull.Begin}, SchemaSite::Gap, Parent.InConstexpr);
    const std::string Text = patched(Hull);
    if (!Snippet(Hull.in(File.Text)).tokens().empty() ||
        !Snippet(Text).isStatements())
      return {};
    const bool FollowsStatement =
        Next > 0 && Parent.Items[Next - 1].Kind == Block::Item::Statement;
    if (FollowsStatement || Next < Parent.Items.size())
      Where.Line = File.Index.lineOf(
          Parent.Items[FollowsStatement ? Next - 1 : Next].Span.Begin);
    return {statements(Where, Text)};
  }

  Variant statements(SchemaSite Where, StringRef Text) const {
    Variant Alternative{std::move(Where), Text.trim().str()};
    chooseCompared(Alternative, Snippet(Alternative.Text).conditions());
    return Alternative;
  }

  ArrayRef<Edit> Edits;
  ByteSpan Hull;
  const SourceFile &File;
  const SwitchPoints &Points;
  const std::set<SchemaSite> &Banned;
};

} // namespace

bool placeEdits(ArrayRef<Edit> Edits, const SourceFile &File,
                const SwitchPoints &Points, const std::set<SchemaSite> &Banned,
                Placement &Result) {
  while (!Edits.empty() && Edits.front().Length == 0 &&
         StringRef(Edits.front().Text).ltrim().starts_with("#include")) {
    Result.Includes.push_back(Edits.front());
    Edits = Edits.drop_front();
  }

  // Each edit gets a site of its own if it can. One that leaves a bracket open
  // joins those after it, and one whose site meets another's joins that.
  struct PlacedEdits {
    size_t First;
    VariantList Placed;
  };
  std::vector<PlacedEdits> Groups;
  size_t First = 0;
  for (size_t Last = 0; Last < Edits.size(); ++Last) {
    auto Place = [&] {
      return SitePlacer(Edits.slice(First, Last + 1 - First), File, Points,
                        Banned)
          .place();
    };
    VariantList Placed = Place();
    while (!Placed.empty() && !Groups.empty() &&
           !areApart(Groups.back().Placed, Placed, File.Text)) {
      First = Groups.back().First;
      Groups.pop_back();
      Placed = Place();
    }
    if (Placed.empty())
      continue;
    Groups.push_back({First, std::move(Placed)});
    First = Last + 1;
  }
  for (PlacedEdits &Group : Groups)
    llvm::move(Group.Placed, std::back_inserter(Result.Variants));
  return First == Edits.size();
}

} // namespace repair::schemata
