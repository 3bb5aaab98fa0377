#include "validate/schemata/Placement.h"

namespace repair::woven {
namespace {

using Arms = std::vector<Arm>;

/// A longer arm costs more to compile than sharing a build saves.
constexpr size_t MaxArmLines = 900;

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

bool areApart(const Arms &First, const Arms &Second) {
  return llvm::all_of(First, [&](const Arm &A) {
    return llvm::all_of(Second, [&](const Arm &B) {
      const Site &X = A.Where, &Y = B.Where;
      // A gap at the very end of a block lies within the block's rest.
      return X != Y && X.Kind != Site::Rest ? X.Span.End <= Y.Span.Begin
                                            : X.Span.End < Y.Span.Begin;
    });
  });
}

/// Places edits that have to share their site.
class Placer {
public:
  Placer(ArrayRef<Edit> Edits, const SourceFile &File, const Outline &Places,
         const std::set<Site> &Banned)
      : Edits(Edits), Hull(hullOf(Edits)), File(File), Places(Places),
        Banned(Banned) {}

  /// Empty if there is no site.
  Arms place() const {
    struct Holder {
      unsigned Size;
      const Slot *AsSlot;
      const Block *AsBlock;
    };
    std::vector<Holder> Holders;
    for (const Slot &Each : Places.Slots)
      if (Each.Span.holds(Hull))
        Holders.push_back({Each.Span.size(), &Each, nullptr});
    for (const Block &Each : Places.Blocks)
      if (Each.Span.holds(Hull))
        Holders.push_back({Each.Span.size(), nullptr, &Each});
    std::ranges::stable_sort(Holders, {}, &Holder::Size);
    for (const Holder &Each : Holders) {
      Arms Made = Each.AsSlot ? inSlot(*Each.AsSlot) : inBlock(*Each.AsBlock);
      if (isAllowed(Made))
        return Made;
    }
    return {};
  }

private:
  bool isAllowed(const Arms &Made) const {
    return !Made.empty() && llvm::none_of(Made, [&](const Arm &Each) {
      return Banned.contains(Each.Where) ||
             StringRef(Each.Text).count('\n') > MaxArmLines;
    });
  }

  Site site(ByteSpan Span, Site::Form Kind, bool InConstexpr) const {
    return {Edits.front().File,           Span, Kind, nullptr, InConstexpr,
            File.Index.lineOf(Span.Begin)};
  }

  /// The new text of `Span`, widened to hold the edits.
  std::string patched(ByteSpan Span) const {
    Span = {std::min(Span.Begin, Hull.Begin), std::max(Span.End, Hull.End)};
    return applyEdits(Span.in(File.Text), Edits, Span.Begin);
  }

  /// Makes the first pure option that holds something new the hole.
  void chooseHole(Arm &Made, ArrayRef<ByteSpan> Options) const {
    const StringRef Old = Made.Where.Span.in(File.Text);
    const ByteSpan New = changedPart(Old, Made.Text);
    for (ByteSpan Option : Options) {
      const Snippet Code(Option.in(Made.Text));
      if (Option.Begin <= New.End && New.Begin < Option.End &&
          Code.isExpression() && Code.isPure(Places.Names)) {
        Made.Hole = Option;
        return;
      }
    }
  }

  Arms inSlot(const Slot &Shape) const {
    Arm Made{site(Shape.Span, Site::Expression, Shape.InConstexpr),
             patched(Shape.Span)};
    Made.Where.Shape = &Shape;
    const Snippet Code(Made.Text);
    if (!Code.isExpression())
      return {};
    if (Shape.Comparable && Code.isPure(Places.Names)) {
      Made.Hole = {0, static_cast<unsigned>(Made.Text.size())};
      Made.HoleIsValue = Shape.Kind != Slot::Condition;
    } else if (Shape.Comparable) {
      chooseHole(Made, Code.clauses());
    }
    return {Made};
  }

  Arms inBlock(const Block &Parent) const {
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
    // New text may bind to a neighbour, as `if (C)` and `else` do.
    Arms Made = inItems(Parent, First, Last);
    if (Made.empty() && Last < Items.size())
      Made = inItems(Parent, First, Last + 1);
    if (Made.empty() && First > 0)
      Made = inItems(Parent, First - 1, Last);
    return Made;
  }

  Arms inItems(const Block &Parent, size_t First, size_t Last) const {
    if (First == Last)
      return Parent.Braced ? inGap(Parent, First) : Arms();
    const auto Run = ArrayRef(Parent.Items).slice(First, Last - First);
    const bool AllStatements = llvm::all_of(Run, [](const Block::Item &Each) {
      return Each.Kind == Block::Item::Statement;
    });
    ByteSpan Span{Run.front().Span.Begin,
                  AllStatements ? Run.back().Span.End : Parent.Span.End};
    if (File.Index.lineOf(Span.End) - File.Index.lineOf(Span.Begin) >
        MaxArmLines)
      return {};
    const std::string Text = patched(Span);
    const Snippet Code(Text);
    if (!(Parent.Braced ? Code.isStatements() : Code.isClosedStatement()) ||
        Snippet(Span.in(File.Text)).hasOuterCase())
      return {};
    if (!AllStatements)
      return {statements(site(Span, Site::Rest, Parent.InConstexpr), Text)};
    // The first statement takes all the new text, and the others none.
    Arms Made;
    for (const Block::Item &Each : Run)
      Made.push_back(
          statements(site(Each.Span, Site::Statement, Parent.InConstexpr),
                     Made.empty() ? Text : ""));
    return Made;
  }

  Arms inGap(const Block &Parent, size_t Next) const {
    Site Where = site({Hull.Begin, Hull.Begin}, Site::Gap, Parent.InConstexpr);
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

  Arm statements(Site Where, StringRef Text) const {
    Arm Made{std::move(Where), Text.trim().str()};
    chooseHole(Made, Snippet(Made.Text).conditions());
    return Made;
  }

  ArrayRef<Edit> Edits;
  ByteSpan Hull;
  const SourceFile &File;
  const Outline &Places;
  const std::set<Site> &Banned;
};

} // namespace

bool placeEdits(ArrayRef<Edit> Edits, const SourceFile &File,
                const Outline &Places, const std::set<Site> &Banned,
                Placement &Out) {
  while (!Edits.empty() && Edits.front().Length == 0 &&
         StringRef(Edits.front().Text).ltrim().starts_with("#include")) {
    Out.Includes.push_back(Edits.front());
    Edits = Edits.drop_front();
  }

  // Each edit gets a site of its own if it can. One that leaves a bracket open
  // joins those after it, and one whose site meets another's joins that.
  struct Group {
    size_t First;
    Arms Made;
  };
  std::vector<Group> Groups;
  size_t First = 0;
  for (size_t Last = 0; Last < Edits.size(); ++Last) {
    auto Place = [&] {
      return Placer(Edits.slice(First, Last + 1 - First), File, Places, Banned)
          .place();
    };
    Arms Made = Place();
    while (!Made.empty() && !Groups.empty() &&
           !areApart(Groups.back().Made, Made)) {
      First = Groups.back().First;
      Groups.pop_back();
      Made = Place();
    }
    if (Made.empty())
      continue;
    Groups.push_back({First, std::move(Made)});
    First = Last + 1;
  }
  for (Group &Each : Groups)
    llvm::move(Each.Made, std::back_inserter(Out.Arms));
  return First == Edits.size();
}

} // namespace repair::woven
