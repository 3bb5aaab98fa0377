#include "review/Anchoring.h"

#include "report/Wording.h"
#include "support/Masking.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

namespace repair::review {
namespace {

/// Edits with no more than this many lines between them share a suggestion.
constexpr unsigned CloseLines = 3;
constexpr size_t LargestSuggestion = 40000;
/// How far GitLab lets a suggestion reach from its anchor.
constexpr unsigned GitLabReach = 100;

unsigned endOf(const LineChange &Block) {
  return Block.OldStart + Block.OldCount;
}

/// The lines of one file at the head that a host takes comments on.
class ShownLines {
public:
  ShownLines(const PullRequest &Pull, const std::string &File,
             const ReviewOptions &Opts)
      : Anywhere(!Pull.Changed), Opts(Opts) {
    if (Anywhere || !Pull.Changed->contains(File))
      return;
    for (const auto &[Index, Part] : llvm::enumerate(Pull.Changed->at(File))) {
      unsigned Old = Part.Range.OldStart, New = Part.Range.NewStart;
      for (const DiffLine &Line : Part.Body) {
        if (Line.Kind == '+')
          Changes.emplace(New, New);
        else if (Line.Kind == '-')
          Changes.emplace(New, New - 1);
        if (Line.Kind != '-')
          Shown[New++] = {Index, Line.Kind == '+' ? 0 : Old};
        Old += Line.Kind == '+' ? 0 : 1;
      }
    }
  }

  /// Whether the host takes a suggestion for these lines.
  bool allows(const LineChange &Block) const {
    if (Anywhere)
      return true;
    const unsigned First = Block.OldStart, Last = endOf(Block) - 1;
    if (Opts.To == Destination::GitLab) {
      const unsigned Anchor = anchorOf(Block).first;
      return Anchor >= First && Anchor - First <= GitLabReach &&
             Last - Anchor <= GitLabReach;
    }
    return Shown.contains(First) && Shown.contains(Last) &&
           Shown.at(First).Hunk == Shown.at(Last).Hunk;
  }

  /// A removed line lies one line from each of its neighbours.
  bool isNear(const LineChange &Block) const {
    return Anywhere || llvm::any_of(Changes, [&](const auto &Change) {
             return Change.first < uint64_t{endOf(Block)} + Opts.Context &&
                    Block.OldStart <= uint64_t{Change.second} + Opts.Context;
           });
  }

  /// The last shown line up to the block's end, and its old number.
  std::pair<unsigned, unsigned> anchorOf(const LineChange &Block) const {
    auto After = Shown.lower_bound(endOf(Block));
    if (After == Shown.begin())
      return {0, 0};
    --After;
    return {After->first, After->second.Old};
  }

private:
  struct ShownLine {
    size_t Hunk;
    unsigned Old;
  };

  bool Anywhere;
  const ReviewOptions &Opts;
  std::map<unsigned, ShownLine> Shown;
  /// First and last lines; a removal is an empty range.
  std::set<std::pair<unsigned, unsigned>> Changes;
};

StringRef linesOf(const SourceFile &Source, unsigned First, unsigned Count) {
  return StringRef(Source.Text)
      .slice(Source.Index.startOf(First), Source.Index.startOf(First + Count));
}

/// A suggestion replaces lines, so an insertion has to take in a neighbour.
LineChange withNeighbour(const LineChange &Block, const SourceFile &Old,
                         const ShownLines &Shown) {
  const LineChange Above{Block.OldStart - 1, Block.OldCount + 1,
                         Block.NewStart - 1, Block.NewCount + 1};
  const LineChange Below{Block.OldStart, Block.OldCount + 1, Block.NewStart,
                         Block.NewCount + 1};
  LineChange Chosen = Block;
  int Best = 0;
  for (const LineChange &Wider : {Above, Below}) {
    if (Wider.OldStart == 0 || endOf(Wider) > Old.Index.count() + 1 ||
        !Shown.allows(Wider))
      continue;
    if (const int Merit = Shown.isNear(Wider) ? 2 : 1; Merit > Best) {
      Best = Merit;
      Chosen = Wider;
    }
  }
  return Chosen;
}

/// Why a Markdown block cannot carry this change of lines exactly, or "".
StringRef obstacleInText(StringRef Old, StringRef New) {
  if (!llvm::json::isUTF8(New) || New.contains('\0'))
    return "its lines are not UTF-8";
  if (New.size() > LargestSuggestion)
    return "it is too large for a comment";
  // A suggestion also repeats lines that the fix leaves as they are.
  if (!findSecrets(New, TextKind::Code).empty())
    return "a line beside it holds a secret";
  if (!Old.ends_with("\n") != (!New.empty() && !New.ends_with("\n")))
    return "it changes how the file ends";
  const size_t CrLf = Old.count("\r\n") + New.count("\r\n");
  if (New.count('\r') != New.count("\r\n") ||
      (!New.empty() && CrLf && CrLf != Old.count('\n') + New.count('\n')))
    return "it changes or mixes line ends";
  // GitLab has taken such a line, after a nested fence, for a quick action.
  static const llvm::Regex Action("^/[a-z]", llvm::Regex::Newline);
  if (New.contains("```") && Action.match(New))
    return "its lines could be taken for a command";
  return "";
}

std::vector<LineChange> blocksOf(const SourceFile &Old, const SourceFile &New,
                                 const ShownLines &Shown) {
  std::vector<LineChange> Blocks;
  for (LineChange Block : diffLines(Old.Text, New.Text)) {
    // A block of one blank line reads as a deletion.
    if (Block.OldCount == 0 ||
        (Block.NewCount == 1 && New.Index.text(Block.NewStart).empty()))
      Block = withNeighbour(Block, Old, Shown);
    if (!Blocks.empty() &&
        Block.OldStart <= endOf(Blocks.back()) + CloseLines) {
      const LineChange &Last = Blocks.back();
      const LineChange Joined{Last.OldStart, endOf(Block) - Last.OldStart,
                              Last.NewStart,
                              Block.NewStart + Block.NewCount - Last.NewStart};
      if (Block.OldStart < endOf(Last) || Shown.allows(Joined)) {
        Blocks.back() = Joined;
        continue;
      }
    }
    Blocks.push_back(Block);
  }
  return Blocks;
}

bool shareLines(const FixGroup &A, const FixGroup &B) {
  return llvm::any_of(A.Parts, [&](const Suggestion &Ours) {
    return llvm::any_of(B.Parts, [&](const Suggestion &Theirs) {
      return Ours.File == Theirs.File && Ours.First <= Theirs.Last &&
             Theirs.First <= Ours.Last;
    });
  });
}

class SuggestionLayout {
public:
  SuggestionLayout(const PullRequest &Pull, const SourceFiles &Head,
                   const ReviewOptions &Opts)
      : Pull(Pull), Head(Head), Opts(Opts) {}

  Error add(const ProposedFix &Proposal) {
    FixGroup Group{{&Proposal},
                   Proposal.Found.Change,
                   Proposal.Diff,
                   {},
                   Proposal.Obstacle};
    if (Group.Obstacle.empty() && Proposal.Formatting && Opts.BulkFormatting)
      Group.Obstacle = "formatting is given in bulk";
    if (Group.Obstacle.empty())
      TRY(anchor(Group));
    const auto Overlapping = llvm::find_if(Groups, [&](const FixGroup &Placed) {
      return shareLines(Placed, Group);
    });
    if (Overlapping != Groups.end()) {
      if (TRY(joinInline(*Overlapping, Group)))
        return Error::success();
      Group.setAside("another suggestion has the same lines");
    }
    if (suggestionCount() + Group.Parts.size() > Opts.MaxSuggestions)
      Group.setAside("the review is limited to " +
                     counted(Opts.MaxSuggestions, "suggestion"));
    if (!joinFormatting(Group))
      Groups.push_back(std::move(Group));
    return Error::success();
  }

  Expected<std::vector<FixGroup>> finish() {
    for (FixGroup &Group : Groups)
      if (Group.Members.size() > 1)
        Group.Diff = TRY(diffOf(Group.Change, Head));
    return std::move(Groups);
  }

private:
  Error anchor(FixGroup &Group) const {
    for (auto &[File, Patched] : TRY(applyPatch(Group.Change, Head))) {
      const SourceFile &Old = *TRY(Head.get(File));
      const SourceFile New(std::move(Patched));
      const ShownLines Shown(Pull, File, Opts);
      for (const LineChange &Block : blocksOf(Old, New, Shown)) {
        const StringRef Text = linesOf(New, Block.NewStart, Block.NewCount);
        const StringRef Obstacle =
            Block.OldCount && Shown.allows(Block) && Shown.isNear(Block)
                ? obstacleInText(linesOf(Old, Block.OldStart, Block.OldCount),
                                 Text)
                : "it edits lines that are not near this change";
        if (!Obstacle.empty()) {
          Group.setAside(Obstacle.str());
          return Error::success();
        }
        const auto [Anchor, OldAnchor] = Shown.anchorOf(Block);
        Group.Parts.push_back({File, Block.OldStart, endOf(Block) - 1, Anchor,
                               OldAnchor, Text.str()});
      }
    }
    if (Group.Parts.empty())
      Group.setAside("it changes nothing");
    return Error::success();
  }

  /// Findings on one line share its suggestion. A repair stays as it was
  /// tested.
  Expected<bool> joinInline(FixGroup &Placed, const FixGroup &Added) const {
    constexpr size_t MostMembers = 8;
    const std::optional<Patch> Both = combine(Placed.Change, Added.Change);
    if (!Both || Placed.Members.size() >= MostMembers ||
        Placed.first().Found.Complete || Added.first().Found.Complete)
      return false;
    FixGroup Joined{Placed.Members, *Both};
    Joined.Members.push_back(&Added.first());
    TRY(anchor(Joined));
    if (!Joined.isInline() ||
        suggestionCount() - Placed.Parts.size() + Joined.Parts.size() >
            Opts.MaxSuggestions ||
        llvm::any_of(Groups, [&](const FixGroup &Other) {
          return &Other != &Placed && shareLines(Other, Joined);
        }))
      return false;
    Placed = std::move(Joined);
    return true;
  }

  bool joinFormatting(const FixGroup &Added) {
    auto Bulky = [](const FixGroup &Group) {
      return !Group.isInline() && Group.first().Formatting &&
             !Group.Change.empty();
    };
    const auto Bulk = llvm::find_if(Groups, Bulky);
    if (!Bulky(Added) || Bulk == Groups.end())
      return false;
    std::optional<Patch> Both = combine(Bulk->Change, Added.Change);
    if (!Both)
      return false;
    Bulk->Change = std::move(*Both);
    Bulk->Members.push_back(&Added.first());
    return true;
  }

  size_t suggestionCount() const {
    size_t Count = 0;
    for (const FixGroup &Placed : Groups)
      Count += Placed.Parts.size();
    return Count;
  }

  const PullRequest &Pull;
  const SourceFiles &Head;
  const ReviewOptions &Opts;
  std::vector<FixGroup> Groups;
};

} // namespace

Expected<std::vector<FixGroup>> anchorFixes(ArrayRef<const ProposedFix *> Best,
                                            const PullRequest &Pull,
                                            const SourceFiles &Head,
                                            const ReviewOptions &Opts) {
  SuggestionLayout Layout(Pull, Head, Opts);
  for (const ProposedFix *Proposal : Best)
    TRY(Layout.add(*Proposal));
  return Layout.finish();
}

} // namespace repair::review
