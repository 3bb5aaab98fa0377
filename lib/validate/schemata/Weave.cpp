#include "validate/schemata/Weave.h"

#include "runtime/schemata/Board.h"
#include "validate/schemata/Prelude.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace repair::woven {
namespace {

/// Marker N owns the line numbers from `FirstMarkedLine + N * MarkerLines`.
constexpr uint64_t FirstMarkedLine = 10'000'000, MarkerLines = 1000;

StringRef beforeHole(const Arm &Each) {
  return StringRef(Each.Text).take_front(Each.Hole->Begin);
}
StringRef afterHole(const Arm &Each) {
  return StringRef(Each.Text).substr(Each.Hole->End);
}

uint64_t familyOf(const Arm &Each) {
  if (!Each.Hole)
    return 0;
  const Site &Where = Each.Where;
  return llvm::xxh3_64bits(llvm::join_items(
      '\0', Where.File, std::to_string(Where.Span.Begin),
      std::to_string(Where.Span.End), beforeHole(Each), afterHole(Each)));
}

/// A site's distinct arms, those of one family together. Arm N is at N - 1.
struct SiteArms {
  unsigned Number = 0;
  std::vector<std::pair<uint64_t, const Arm *>> Arms;
  llvm::StringMap<unsigned> ByText;
  /// The original as a member of the family that fills the whole site.
  std::optional<Arm> Original;

  void add(const Arm &Made) {
    if (ByText.try_emplace(Made.Text).second)
      Arms.emplace_back(familyOf(Made), &Made);
  }

  const Arm &at(unsigned Which) const { return *Arms[Which - 1].second; }
};

/// Writes one file.
class FileWeaver {
public:
  using SiteList = std::vector<std::pair<const Site *, const SiteArms *>>;

  FileWeaver(const SourceFile &File, SiteList Sites, size_t FirstMark)
      : File(File), Sites(std::move(Sites)), FirstMark(FirstMark) {
    // A gap stands ahead of what starts at its offset.
    llvm::sort(this->Sites, [](const auto &A, const auto &B) {
      auto Key = [](const Site &S) {
        return std::tuple(S.Span.Begin, S.Kind != Site::Gap, ~S.Span.End,
                          S.Kind);
      };
      return Key(*A.first) < Key(*B.first);
    });
  }

  struct Written {
    std::string Text;
    std::vector<Marker> Marks;
  };

  Written write(unsigned FirstSite, const std::set<Edit> &Includes) && {
    Out = preludeFor(FirstSite);
    unsigned From = StringRef(File.Text).starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (const Edit &Include : Includes) {
      if (Include.Offset < From ||
          (!Sites.empty() && Include.Offset > Sites.front().first->Span.Begin))
        continue;
      Out += ByteSpan{From, Include.Offset}.in(File.Text);
      Out += "\n" + Include.Text;
      resume(From = Include.Offset);
    }
    writeOriginal({From, static_cast<unsigned>(File.Text.size())}, true);
    return {std::move(Out), std::move(Marks)};
  }

private:
  using WriteLeaf = llvm::function_ref<void(size_t)>;

  void resume(unsigned Offset) {
    Out += "\n#line " + std::to_string(File.Index.lineOf(Offset)) + "\n";
  }

  void mark(unsigned FirstArm, unsigned LastArm, const SiteArms &Of) {
    Out += "\n#line " +
           std::to_string(FirstMarkedLine +
                          (FirstMark + Marks.size()) * MarkerLines) +
           "\n";
    Marks.push_back({Of.Number, FirstArm, LastArm});
  }

  /// The original text, with the sites inside it woven.
  void writeOriginal(ByteSpan Span, bool HoldsFinalGap) {
    while (Next < Sites.size()) {
      const auto [Where, Arms] = Sites[Next];
      if (Where->Span.Begin >= Span.End + (HoldsFinalGap ? 1 : 0))
        break;
      ++Next;
      Out += ByteSpan{Span.Begin, Where->Span.Begin}.in(File.Text);
      writeSite(*Where, *Arms);
      resume(Span.Begin = Where->Span.End);
    }
    Out += Span.in(File.Text);
  }

  void writeSite(const Site &Where, const SiteArms &Arms) {
    const Slot *Shape = Where.Shape;
    const bool Returns = Shape && Shape->Kind == Slot::Initializer;
    mark(0, 0, Arms);
    Out += !Shape    ? "{"
           : Returns ? "[&]() -> " + Shape->Type + " {"
                     : "({ " + Shape->Type + " __cr_r = 0;";
    Out +=
        format(" if ({0}!__cr()->reach({1})) {{ ",
               Where.InConstexpr ? "__builtin_is_constant_evaluated() || " : "",
               Arms.Number);
    Out += opening(Where);
    if (Where.Kind != Site::Gap) {
      resume(Where.Span.Begin);
      writeOriginal(Where.Span, Where.Kind == Site::Rest);
    }
    mark(0, 0, Arms);
    Out += closing(Where);
    Out += format(" } else {{ int __cr_a = __cr()->arm({0}); if (!__cr_a) ",
                  Arms.Number);
    writeArm(Where, Where.Span.in(File.Text), [] {}, "");
    writeArms(Where, Arms);
    mark(0, 0, Arms);
    Out += !Shape ? "} }" : Returns ? "} }()" : "} __cr_r; })";
  }

  static StringRef opening(const Site &Where) {
    if (!Where.Shape)
      return "";
    return Where.Shape->Kind == Slot::Initializer ? "return (" : "__cr_r = (";
  }

  static StringRef closing(const Site &Where) {
    if (!Where.Shape)
      return "";
    return Where.Shape->Kind == Slot::Condition ? ") ? 1 : 0;" : ");";
  }

  /// A block with the text `Before`, what `Middle` writes, and `After`.
  void writeArm(const Site &Where, StringRef Before,
                llvm::function_ref<void()> Middle, StringRef After) {
    Out += "{ ";
    if (!Where.Shape)
      for (StringRef Part : {Before, After})
        for (StringRef Label : Snippet(Part).labels())
          Out += "__label__ " + Label.str() + "; ";
    Out += opening(Where);
    Out += "\n";
    Out += Before;
    Middle();
    Out += After;
    Out += "\n";
    Out += closing(Where);
    Out += "}";
  }

  /// Chooses among leaves by bisection; leaf N takes the values from
  /// `Starts[N]`. A `switch` would capture `break`, and in a template an error
  /// under `if` would hide one under its `else`.
  void writeChoice(StringRef Variable, ArrayRef<unsigned> Starts, size_t First,
                   size_t Last, WriteLeaf Leaf) {
    if (Last - First == 1)
      return Leaf(First);
    const size_t Middle = (First + Last) / 2;
    const std::string Bound = std::to_string(Starts[Middle]);
    Out += ("{ if (" + Variable + " < " + Bound + ") ").str();
    writeChoice(Variable, Starts, First, Middle, Leaf);
    Out += (" if (" + Variable + " >= " + Bound + ") ").str();
    writeChoice(Variable, Starts, Middle, Last, Leaf);
    Out += " }";
  }

  void writeArms(const Site &Where, const SiteArms &Arms) {
    std::vector<unsigned> Starts;
    for (auto [Index, Each] : llvm::enumerate(Arms.Arms))
      if (Index == 0 || !Each.first || Each.first != Arms.Arms[Index - 1].first)
        Starts.push_back(Index + 1);
    const size_t Count = Starts.size();
    Starts.push_back(Arms.Arms.size() + 1);
    writeChoice("__cr_a", Starts, 0, Count, [&](size_t Index) {
      const unsigned First = Starts[Index], Last = Starts[Index + 1] - 1;
      const Arm &Model = Arms.at(First);
      mark(First, Last, Arms);
      if (!Model.Hole)
        return writeArm(Where, Model.Text, [] {}, "");
      writeArm(
          Where, beforeHole(Model), [&] { writeHole(Arms, First, Last); },
          afterHole(Model));
    });
  }

  /// Evaluates the leader, then each follower that the runtime names. If one
  /// traps, the runtime jumps back to the guard.
  void writeHole(const SiteArms &Arms, unsigned First, unsigned Last) {
    const Arm &Model = Arms.at(First);
    const Slot *Value = Model.HoleIsValue ? Model.Where.Shape : nullptr;
    Out += format("({{ {0} __cr_v = 0, __cr_h = 0; int __cr_k = __cr_a; "
                  "__cr()->open({1}); do {{ ",
                  Value ? Value->Type : "int", Arms.Number);
    const auto Numbers = llvm::to_vector(llvm::seq_inclusive(First, Last));
    writeChoice("__cr_k", Numbers, 0, Numbers.size(), [&](size_t Index) {
      const Arm &Each = Arms.at(Numbers[Index]);
      mark(Numbers[Index], Numbers[Index], Arms);
      Out += "__cr_v = (";
      Out += Each.Hole->in(Each.Text);
      Out += Value ? "\n);" : "\n) ? 1 : 0;";
    });
    mark(First, Last, Arms);
    Out += format(" if (__cr_k == __cr_a) {{ __cr_h = __cr_v; "
                  "__cr()->guard(__cr()->buffer); } } while ((__cr_k = "
                  "__cr()->next({0}, &__cr_v, sizeof __cr_v))); __cr_h; })",
                  Arms.Number);
  }

  const SourceFile &File;
  SiteList Sites;
  const size_t FirstMark;
  std::vector<Marker> Marks;
  size_t Next = 0;
  std::string Out;
};

std::map<Site, SiteArms> collectArms(ArrayRef<const Placement *> Patches,
                                     const SourceFiles &Sources) {
  std::map<Site, SiteArms> BySite;
  for (const Placement *Each : Patches)
    for (const Arm &Made : Each->Arms) {
      SiteArms &Arms = BySite[Made.Where];
      Arms.add(Made);
      if (Arms.Original || !Made.rivalsOriginal())
        continue;
      const Site &Where = Made.Where;
      const StringRef Old =
          Where.Span.in(cantFail(Sources.get(Where.File))->Text);
      Arms.add(Arms.Original.emplace(Arm{
          Where, Old.str(), ByteSpan{0, Where.Span.size()}, Made.HoleIsValue}));
    }
  for (SiteArms &Arms : llvm::make_second_range(BySite)) {
    llvm::stable_sort(Arms.Arms, llvm::less_first());
    for (auto [Index, Each] : llvm::enumerate(Arms.Arms))
      Arms.ByText[Each.second->Text] = Index + 1;
  }
  return BySite;
}

/// Returns the sites by number. Those of `Earlier` keep theirs.
std::vector<Site> numberSites(std::map<Site, SiteArms> &BySite,
                              ArrayRef<Site> Earlier) {
  if (Earlier.size() + BySite.size() > switches::MaxSites)
    Earlier = {};
  std::vector<Site> All = Earlier;
  std::map<Site, unsigned> Numbers;
  for (const Site &Where : Earlier)
    Numbers.emplace(Where, Numbers.size());
  for (auto &[Where, Arms] : BySite) {
    const auto [Known, IsNew] = Numbers.emplace(Where, All.size());
    Arms.Number = Known->second;
    if (IsNew)
      All.push_back(Where);
  }
  return All;
}

/// Puts the file's markers where they were, unless they have outgrown the room.
void addFile(const std::string &Name, const SourceFile &File,
             const FileWeaver::SiteList &Sites, const std::set<Edit> &Includes,
             Weave &To) {
  std::vector<Marker> &Markers = To.Numbers.Markers;
  const size_t End = Markers.size();
  Numbering::Room &Own =
      To.Numbers.Rooms.try_emplace(Name, End, 0).first->second;
  const unsigned FirstSite = To.FirstSites[Name] = Sites.front().second->Number;
  auto Made = FileWeaver(File, Sites, Own.First).write(FirstSite, Includes);
  if (Made.Marks.size() > Own.Count) {
    if (Own.First != End)
      Made = FileWeaver(File, Sites, End).write(FirstSite, Includes);
    Own = {End, Made.Marks.size()};
    Markers.resize(End + Own.Count);
  }
  llvm::copy(Made.Marks, Markers.begin() + Own.First);
  To.Files[Name] = std::move(Made.Text);
}

WovenPatch switchesFor(const Placement &Placed,
                       const std::map<Site, SiteArms> &BySite) {
  WovenPatch Made;
  std::string Others;
  for (const Arm &Each : Placed.Arms) {
    const SiteArms &Arms = BySite.at(Each.Where);
    const unsigned Number = Arms.ByText.at(Each.Text);
    const uint64_t Family = Arms.Arms[Number - 1].first;
    Made.Switches.push_back({Arms.Number, Number});
    if (Family && !Made.Family) {
      Made.Family = Family;
      Made.HoleDecides = !Each.HoleIsValue;
      if (Each.rivalsOriginal())
        Made.OriginalArm = Arms.ByText.at(Arms.Original->Text);
      std::swap(Made.Switches.front(), Made.Switches.back());
    } else {
      Others += format("{0}:{1}:{2};", Each.Where.File, Each.Where.Span.Begin,
                       Each.Text);
    }
  }
  if (Made.Family)
    Made.Family ^= llvm::xxh3_64bits(Others);
  return Made;
}

} // namespace

std::vector<unsigned> Weave::sitesOf(ArrayRef<size_t> Members) const {
  std::set<unsigned> Sites;
  for (size_t Member : Members)
    for (Switch On : Patches[Member].Switches)
      Sites.insert(On.Site);
  return {Sites.begin(), Sites.end()};
}

std::vector<unsigned> Weave::sitesInUse() const {
  return sitesOf(llvm::to_vector(llvm::seq(Patches.size())));
}

const Marker *Weave::markerAt(uint64_t Line) const {
  const std::vector<Marker> &Markers = Numbers.Markers;
  const uint64_t Index = (Line - FirstMarkedLine) / MarkerLines;
  return Line >= FirstMarkedLine && Index < Markers.size() ? &Markers[Index]
                                                           : nullptr;
}

Expected<Weave> weave(ArrayRef<const Placement *> Patches,
                      const SourceFiles &Sources, Numbering Earlier) {
  std::map<Site, SiteArms> BySite = collectArms(Patches, Sources);
  Earlier.Sites = numberSites(BySite, Earlier.Sites);
  Weave Made{.Numbers = std::move(Earlier)};
  std::map<std::string, FileWeaver::SiteList> ByFile;
  for (const auto &[Where, Arms] : BySite)
    ByFile[Where.File].emplace_back(&Where, &Arms);
  std::map<std::string, std::set<Edit>> Includes;
  for (const Placement *Each : Patches) {
    Made.Patches.push_back(switchesFor(*Each, BySite));
    for (const Edit &Include : Each->Includes)
      Includes[Include.File].insert(Include);
  }
  for (const auto &[Name, Sites] : ByFile)
    addFile(Name, *TRY(Sources.get(Name)), Sites, Includes[Name], Made);
  return Made;
}

} // namespace repair::woven
