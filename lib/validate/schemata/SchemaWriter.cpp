#include "validate/schemata/SchemaWriter.h"

#include "runtime/schemata/ControlBlock.h"
#include "validate/schemata/Prelude.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace repair::schemata {
namespace {

/// Marker N owns the line numbers from `FirstMarkedLine + N * MarkerLines`.
constexpr uint64_t FirstMarkedLine = 10'000'000, MarkerLines = 1000;

StringRef beforeCompared(const Variant &Alternative) {
  return StringRef(Alternative.Text).take_front(Alternative.Compared->Begin);
}
StringRef afterCompared(const Variant &Alternative) {
  return StringRef(Alternative.Text).substr(Alternative.Compared->End);
}

uint64_t familyOf(const Variant &Alternative) {
  if (!Alternative.Compared)
    return 0;
  const SchemaSite &Where = Alternative.Where;
  return llvm::xxh3_64bits(llvm::join_items(
      '\0', Where.File, std::to_string(Where.Span.Begin),
      std::to_string(Where.Span.End), beforeCompared(Alternative),
      afterCompared(Alternative)));
}

/// A site's distinct variants, those of one family together. Variant N is at N
/// - 1.
struct SiteVariants {
  unsigned Number = 0;
  std::vector<std::pair<uint64_t, const Variant *>> All;
  llvm::StringMap<unsigned> ByText;
  /// The original as a member of the family that fills the whole site.
  std::optional<Variant> Original;

  void add(const Variant &Alternative) {
    if (ByText.try_emplace(Alternative.Text).second)
      All.emplace_back(familyOf(Alternative), &Alternative);
  }

  const Variant &at(unsigned Number) const { return *All[Number - 1].second; }
};

/// Writes one file.
class SchemaWriter {
public:
  using SiteList =
      std::vector<std::pair<const SchemaSite *, const SiteVariants *>>;

  SchemaWriter(const SourceFile &File, SiteList Sites, size_t FirstMark)
      : File(File), Sites(std::move(Sites)), FirstMark(FirstMark) {
    // A gap stands ahead of what starts at its offset.
    llvm::sort(this->Sites, [](const auto &A, const auto &B) {
      auto Key = [](const SchemaSite &S) {
        return std::tuple(S.Span.Begin, S.Kind != SchemaSite::Gap, ~S.Span.End,
                          S.Kind);
      };
      return Key(*A.first) < Key(*B.first);
    });
  }

  struct WrittenFile {
    std::string Text;
    std::vector<Marker> Marks;
  };

  WrittenFile write(unsigned FirstSite, const std::set<Edit> &Includes) && {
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

  void mark(unsigned FirstVariant, unsigned LastVariant,
            const SiteVariants &Owner) {
    Out += "\n#line " +
           std::to_string(FirstMarkedLine +
                          (FirstMark + Marks.size()) * MarkerLines) +
           "\n";
    Marks.push_back({Owner.Number, FirstVariant, LastVariant});
  }

  /// The original text, with the switches of the sites inside it.
  void writeOriginal(ByteSpan Span, bool HoldsFinalGap) {
    while (Next < Sites.size()) {
      const auto [Where, Variants] = Sites[Next];
      if (Where->Span.Begin >= Span.End + (HoldsFinalGap ? 1 : 0))
        break;
      ++Next;
      const unsigned Begin =
          Where->isGlobal() ? Where->Shape->Declaration : Where->Span.Begin;
      Out += ByteSpan{Span.Begin, Begin}.in(File.Text);
      if (Where->isGlobal())
        writeGlobal(*Where, *Variants);
      else
        writeSite(*Where, *Variants);
      resume(Span.Begin = Where->Span.End);
    }
    Out += Span.in(File.Text);
  }

  /// A variable with the original's value, which is set again ahead of all
  /// other constructors. The last declaration takes the original's `;`.
  void writeGlobal(const SchemaSite &Where, const SiteVariants &Variants) {
    mark(0, 0, Variants);
    Out += format("static {0} {1} = ({2}\n); __attribute__((constructor(101))) "
                  "static void __cr_set{3}(void) {{ {1} = ",
                  Where.Shape->Type, Where.Shape->Name,
                  Where.Span.in(File.Text), Variants.Number);
    writeSite(Where, Variants);
    Out += "; } extern char __cr_unused";
  }

  void writeSite(const SchemaSite &Where, const SiteVariants &Variants) {
    const ExprSlot *Shape = Where.Shape;
    const bool Returns = Shape && Shape->Kind == ExprSlot::Initializer;
    mark(0, 0, Variants);
    Out += !Shape    ? "{"
           : Returns ? format("[{0}]() -> {1} {{", Shape->IsDetached ? "" : "&",
                              Shape->Type)
                     : "({ " + Shape->Type + " __cr_r = 0;";
    const std::string IsOn = format(
        "{0}__cr()->reach({1})",
        Where.InConstexpr ? "!__builtin_is_constant_evaluated() && " : "",
        Variants.Number);
    // In a template, an error under `if` would hide those under its `else`. But
    // no jump may pass a declaration.
    const bool AvoidsElse =
        Where.InTemplate && Snippet(Where.Span.in(File.Text)).labels().empty();
    Out += AvoidsElse ? " int __cr_s = " + IsOn + "; if (!__cr_s) { "
                      : " if (!(" + IsOn + ")) { ";
    Out += opening(Where);
    if (Where.Kind != SchemaSite::Gap) {
      resume(Where.Span.Begin);
      writeOriginal(Where.Span, Where.Kind == SchemaSite::Rest);
    }
    mark(0, 0, Variants);
    Out += closing(Where);
    Out += format(" } {0} {{ int __cr_a = __cr()->variant({1}); if (!__cr_a) ",
                  AvoidsElse ? "if (__cr_s)" : "else", Variants.Number);
    writeVariant(Where, Where.Span.in(File.Text), [] {}, "");
    writeVariants(Where, Variants);
    mark(0, 0, Variants);
    Out += !Shape ? "} }" : Returns ? "} }()" : "} __cr_r; })";
  }

  static StringRef opening(const SchemaSite &Where) {
    if (!Where.Shape)
      return "";
    return Where.Shape->Kind == ExprSlot::Initializer ? "return ("
                                                      : "__cr_r = (";
  }

  static StringRef closing(const SchemaSite &Where) {
    if (!Where.Shape)
      return "";
    return Where.Shape->Kind == ExprSlot::Condition ? ") ? 1 : 0;" : ");";
  }

  /// A block with the text `Before`, what `Middle` writes, and `After`.
  void writeVariant(const SchemaSite &Where, StringRef Before,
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
  /// `Starts[N]`. A `switch` would capture `break`, and an `else` may hide
  /// errors.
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

  void writeVariants(const SchemaSite &Where, const SiteVariants &Variants) {
    std::vector<unsigned> Starts;
    for (auto [Index, Entry] : llvm::enumerate(Variants.All))
      if (Index == 0 || !Entry.first ||
          Entry.first != Variants.All[Index - 1].first)
        Starts.push_back(Index + 1);
    const size_t Count = Starts.size();
    Starts.push_back(Variants.All.size() + 1);
    writeChoice("__cr_a", Starts, 0, Count, [&](size_t Index) {
      const unsigned First = Starts[Index], Last = Starts[Index + 1] - 1;
      const Variant &Model = Variants.at(First);
      mark(First, Last, Variants);
      if (!Model.Compared)
        return writeVariant(Where, Model.Text, [] {}, "");
      writeVariant(
          Where, beforeCompared(Model),
          [&] { writeComparison(Variants, First, Last); },
          afterCompared(Model));
    });
  }

  /// Evaluates the active variant, then each shadow that the runtime names. If
  /// one traps, the runtime jumps back to the guard.
  void writeComparison(const SiteVariants &Variants, unsigned First,
                       unsigned Last) {
    const Variant &Model = Variants.at(First);
    const ExprSlot *Value = Model.ComparesValue ? Model.Where.Shape : nullptr;
    Out += format("({{ {0} __cr_v = 0, __cr_h = 0; int __cr_k = __cr_a; "
                  "__cr()->open({1}); do {{ ",
                  Value ? Value->Type : "int", Variants.Number);
    const auto Numbers = llvm::to_vector(llvm::seq_inclusive(First, Last));
    writeChoice("__cr_k", Numbers, 0, Numbers.size(), [&](size_t Index) {
      const Variant &Alternative = Variants.at(Numbers[Index]);
      mark(Numbers[Index], Numbers[Index], Variants);
      Out += "__cr_v = (";
      Out += Alternative.Compared->in(Alternative.Text);
      Out += Value ? "\n);" : "\n) ? 1 : 0;";
    });
    mark(First, Last, Variants);
    Out += format(" if (__cr_k == __cr_a) {{ __cr_h = __cr_v; "
                  "__cr()->guard(__cr()->buffer); } } while ((__cr_k = "
                  "__cr()->next({0}, &__cr_v, sizeof __cr_v))); __cr_h; })",
                  Variants.Number);
  }

  const SourceFile &File;
  SiteList Sites;
  const size_t FirstMark;
  std::vector<Marker> Marks;
  size_t Next = 0;
  std::string Out;
};

std::map<SchemaSite, SiteVariants>
collectVariants(ArrayRef<const Placement *> Patches,
                const SourceFiles &Sources) {
  std::map<SchemaSite, SiteVariants> BySite;
  for (const Placement *Placed : Patches)
    for (const Variant &Alternative : Placed->Variants) {
      SiteVariants &Variants = BySite[Alternative.Where];
      Variants.add(Alternative);
      if (Variants.Original || !Alternative.isComparableToOriginal())
        continue;
      const SchemaSite &Where = Alternative.Where;
      const StringRef Old =
          Where.Span.in(cantFail(Sources.get(Where.File))->Text);
      Variants.add(Variants.Original.emplace(
          Variant{Where, Old.str(), ByteSpan{0, Where.Span.size()},
                  Alternative.ComparesValue}));
    }
  for (SiteVariants &Variants : llvm::make_second_range(BySite)) {
    llvm::stable_sort(Variants.All, llvm::less_first());
    for (auto [Index, Entry] : llvm::enumerate(Variants.All))
      Variants.ByText[Entry.second->Text] = Index + 1;
  }
  return BySite;
}

/// Returns the sites by number. Those of `Earlier` keep theirs.
std::vector<SchemaSite> numberSites(std::map<SchemaSite, SiteVariants> &BySite,
                                    ArrayRef<SchemaSite> Earlier) {
  if (Earlier.size() + BySite.size() > control::MaxSites)
    Earlier = {};
  std::vector<SchemaSite> All = Earlier;
  std::map<SchemaSite, unsigned> Numbers;
  for (const SchemaSite &Where : Earlier)
    Numbers.emplace(Where, Numbers.size());
  for (auto &[Where, Variants] : BySite) {
    const auto [Known, IsNew] = Numbers.emplace(Where, All.size());
    Variants.Number = Known->second;
    if (IsNew)
      All.push_back(Where);
  }
  return All;
}

/// Puts the file's markers where they were, unless they have outgrown the room.
void addFile(const std::string &Name, const SourceFile &File,
             const SchemaWriter::SiteList &Sites,
             const std::set<Edit> &Includes, MutantSchema &To) {
  std::vector<Marker> &Markers = To.Numbers.Markers;
  const size_t End = Markers.size();
  SchemaNumbering::MarkerRange &Range =
      To.Numbers.MarkerRanges.try_emplace(Name, End, 0).first->second;
  const unsigned FirstSite = To.FirstSites[Name] = Sites.front().second->Number;
  auto Written =
      SchemaWriter(File, Sites, Range.First).write(FirstSite, Includes);
  if (Written.Marks.size() > Range.Count) {
    if (Range.First != End)
      Written = SchemaWriter(File, Sites, End).write(FirstSite, Includes);
    Range = {End, Written.Marks.size()};
    Markers.resize(End + Range.Count);
  }
  llvm::copy(Written.Marks, Markers.begin() + Range.First);
  To.Files[Name] = std::move(Written.Text);
}

SchemaPatch switchesFor(const Placement &Placed,
                        const std::map<SchemaSite, SiteVariants> &BySite) {
  SchemaPatch Switched;
  std::string Others;
  for (const Variant &Alternative : Placed.Variants) {
    const SiteVariants &Variants = BySite.at(Alternative.Where);
    const unsigned Number = Variants.ByText.at(Alternative.Text);
    const uint64_t Family = Variants.All[Number - 1].first;
    Switched.Switches.push_back({Variants.Number, Number});
    if (Family && !Switched.Family) {
      Switched.Family = Family;
      Switched.ComparesGuard = !Alternative.ComparesValue;
      if (Alternative.isComparableToOriginal())
        Switched.OriginalVariant = Variants.ByText.at(Variants.Original->Text);
      std::swap(Switched.Switches.front(), Switched.Switches.back());
    } else {
      Others += format("{0}:{1}:{2};", Alternative.Where.File,
                       Alternative.Where.Span.Begin, Alternative.Text);
    }
  }
  if (Switched.Family)
    Switched.Family ^= llvm::xxh3_64bits(Others);
  return Switched;
}

} // namespace

std::vector<unsigned> MutantSchema::sitesOf(ArrayRef<size_t> Members) const {
  std::set<unsigned> Sites;
  for (size_t Member : Members)
    for (Switch On : Patches[Member].Switches)
      Sites.insert(On.Site);
  return {Sites.begin(), Sites.end()};
}

std::vector<unsigned> MutantSchema::sitesInUse() const {
  return sitesOf(llvm::to_vector(llvm::seq(Patches.size())));
}

const Marker *MutantSchema::markerAt(uint64_t Line) const {
  const std::vector<Marker> &Markers = Numbers.Markers;
  const uint64_t Index = (Line - FirstMarkedLine) / MarkerLines;
  return Line >= FirstMarkedLine && Index < Markers.size() ? &Markers[Index]
                                                           : nullptr;
}

Expected<MutantSchema> writeSchema(ArrayRef<const Placement *> Patches,
                                   const SourceFiles &Sources,
                                   SchemaNumbering Earlier) {
  std::map<SchemaSite, SiteVariants> BySite = collectVariants(Patches, Sources);
  Earlier.Sites = numberSites(BySite, Earlier.Sites);
  MutantSchema Schema{.Numbers = std::move(Earlier)};
  std::map<std::string, SchemaWriter::SiteList> ByFile;
  for (const auto &[Where, Variants] : BySite)
    ByFile[Where.File].emplace_back(&Where, &Variants);
  std::map<std::string, std::set<Edit>> Includes;
  for (const Placement *Placed : Patches) {
    Schema.Patches.push_back(switchesFor(*Placed, BySite));
    for (const Edit &Include : Placed->Includes)
      Includes[Include.File].insert(Include);
  }
  for (const auto &[Name, Sites] : ByFile)
    addFile(Name, *TRY(Sources.get(Name)), Sites, Includes[Name], Schema);
  return Schema;
}

} // namespace repair::schemata
