#include "testing/discovery/CaseFiles.h"

#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>
#include <set>

namespace repair::suite {
namespace {

constexpr size_t MostCaseFiles = 200'000;

constexpr StringRef InputWords[] = {"in",    "input", "inputs", "inp",
                                    "stdin", "ins",   "i"};
/// Of two outputs for one input, that with the earlier word is the expected
/// one: an "out" beside an "ans" is what some program printed.
constexpr StringRef OutputWords[] = {
    "ans",      "answer",    "answers", "expected", "expect", "exp", "correct",
    "ok",       "gold",      "golden",  "ref",      "a",      "out", "output",
    "outputs",  "outs",      "stdout",  "oup",      "o",      "cmp", "sol",
    "solution", "solutions", "res",     "result",   "results"};
/// They say what is in a file, and not which half of a case it is.
constexpr StringRef NeutralExtensions[] = {".txt", ".dat", ".data", ".text"};
constexpr StringRef CodeExtensions[] = {".c", ".cc",  ".cpp", ".cxx",
                                        ".h", ".hpp", ".py",  ".java"};

struct CaseHalf {
  enum Side { Unmarked, Input, Output };
  Side Kind = Unmarked;
  /// For an output, its word's index.
  size_t Rank = 0;
};

CaseHalf halfNamedBy(StringRef Word) {
  const std::string Lower = Word.lower();
  if (llvm::is_contained(InputWords, Lower))
    return {CaseHalf::Input};
  const size_t Rank = llvm::find(OutputWords, Lower) - OutputWords;
  return {Rank < std::size(OutputWords) ? CaseHalf::Output : CaseHalf::Unmarked,
          Rank};
}

/// Runs of digits and of letters. A capital after a small letter starts one.
std::vector<StringRef> wordsOfFileName(StringRef Name) {
  auto IsSeparator = [](char C) { return StringRef("._- ").contains(C); };
  std::vector<StringRef> Words;
  while (!(Name = Name.drop_while(IsSeparator)).empty()) {
    size_t End = 1;
    while (End < Name.size() && !IsSeparator(Name[End]) &&
           llvm::isDigit(Name[End]) == llvm::isDigit(Name[0]) &&
           (!llvm::isUpper(Name[End]) || !llvm::isLower(Name[End - 1])))
      ++End;
    Words.push_back(Name.take_front(End));
    Name = Name.drop_front(End);
  }
  return Words;
}

StringRef withoutNeutralExtension(StringRef Path) {
  const StringRef Extension = llvm::sys::path::extension(Path);
  return llvm::is_contained(NeutralExtensions, Extension.lower())
             ? Path.drop_back(Extension.size())
             : Path;
}

/// One way to read a file's path. The halves of a case share a key.
struct CaseReading {
  CaseHalf Half;
  std::string Key, Name;
};

/// "1.in" and "1.ans", or "1" and "1.a".
CaseReading readByExtension(StringRef Path) {
  Path = withoutNeutralExtension(Path);
  const StringRef Extension = llvm::sys::path::extension(Path);
  const CaseHalf Half = halfNamedBy(Extension.substr(1));
  const StringRef Stem = Path.drop_back(Half.Kind ? Extension.size() : 0);
  return {Half, Stem.str(), Stem.str()};
}

/// "input/7.txt" and "output/7.txt", "in7" and "out7", "sum.in.7" and
/// "sum.out.7". An extension tells more than a folder, and that more than a
/// word of the name. One letter is a word only if `Letters` says so.
CaseReading readByWords(StringRef Path, bool Letters) {
  CaseReading Read = readByExtension(Path);
  const std::string Stem = std::exchange(Read.Key, "");
  auto HalfOf = [&](StringRef Word) {
    return Letters || Word.size() > 1 ? halfNamedBy(Word) : CaseHalf();
  };
  CaseHalf ByFolder, ByName;
  for (StringRef Part : llvm::split(Stem, '/')) {
    const bool IsFile = Part.end() == Stem.data() + Stem.size();
    std::string Kept;
    CaseHalf First;
    for (StringRef Word : wordsOfFileName(Part)) {
      const CaseHalf Half = HalfOf(Word);
      if (!Half.Kind)
        (Kept += Word) += ' ';
      else if (!First.Kind)
        First = Half;
    }
    if (First.Kind)
      (IsFile ? ByName : ByFolder) = First;
    if (!Kept.empty())
      Read.Key += Kept + '/';
  }
  if (!Read.Half.Kind)
    Read.Half = ByFolder.Kind ? ByFolder : ByName;
  return Read;
}

/// "input/NAME" and "output/NAME", whatever words NAME has.
CaseReading readByFolder(StringRef Path) {
  CaseReading Read = readByWords(llvm::sys::path::parent_path(Path), false);
  Read.Name = withoutNeutralExtension(Path);
  Read.Key += llvm::sys::path::filename(Read.Name);
  return Read;
}

/// "input_NAME" and "output_NAME", or "NAME_in" and "NAME_out", likewise.
CaseReading readByEndWord(StringRef Path, bool First) {
  const StringRef Stem = withoutNeutralExtension(Path);
  const auto Words = wordsOfFileName(llvm::sys::path::filename(Stem));
  if (Words.empty())
    return {{}, Stem.str(), Stem.str()};
  const StringRef Word = First ? Words.front() : Words.back();
  const CaseHalf Half = Word.size() > 1 ? halfNamedBy(Word) : CaseHalf();
  std::string Key = Stem.str();
  if (Half.Kind)
    Key.replace(Word.data() - Stem.data(), Word.size(), "/");
  return {Half, Key, Stem.str()};
}

class CasePairer {
public:
  explicit CasePairer(const std::string &Folder) : Folder(Folder) {}

  Expected<CaseFiles> run() && {
    TRY(list(""));
    // The stricter a reading, the sooner it takes its files.
    pair(readByExtension);
    pair(readByFolder);
    for (const bool First : {true, false})
      pair([&](StringRef Path) { return readByEndWord(Path, First); });
    for (const bool Letters : {false, true})
      pair([&](StringRef Path) { return readByWords(Path, Letters); });
    for (const std::string &Path : Unpaired)
      TRY(leaveOut(Path));
    if (Found.Pairs.empty())
      return fail("there are no cases in '{0}'; each is a pair of files, such "
                  "as NAME.in and NAME.out, or inputN.txt and outputN.txt",
                  Folder);
    llvm::sort(Found.LeftOut);
    llvm::sort(Found.Pairs, [](const CasePair &A, const CasePair &B) {
      return StringRef(A.Name).compare_numeric(B.Name) < 0;
    });
    return std::move(Found);
  }

private:
  Error list(const std::string &Below) {
    namespace fs = llvm::sys::fs;
    const std::string Path = joinPath(Folder, Below);
    // A link may lead back to a folder that is open.
    const std::string Real = canonicalPath("/", Path);
    if (!Ancestors.insert(Real).second)
      return Error::success();
    std::error_code Failed;
    for (fs::directory_iterator It(Path, Failed), End; !Failed && It != End;
         It.increment(Failed)) {
      const StringRef Name = llvm::sys::path::filename(It->path());
      if (Name.starts_with(".") || Name == "__MACOSX")
        continue;
      if (++Listed > MostCaseFiles)
        return fail("the --cases folder '{0}' has more than {1} files", Folder,
                    MostCaseFiles);
      std::string File = joinPath(Below, Name);
      if (fs::is_directory(It->path()))
        TRY(list(File));
      else if (llvm::is_contained(CodeExtensions,
                                  llvm::sys::path::extension(Name)))
        Found.LeftOut.push_back(std::move(File));
      else
        Unpaired.insert(std::move(File));
    }
    if (Failed)
      return fail("cannot read the --cases folder '{0}': {1}", Path,
                  Failed.message());
    Ancestors.erase(Real);
    return Error::success();
  }

  void pair(llvm::function_ref<CaseReading(StringRef)> Read) {
    struct Member {
      CaseReading Reading;
      std::string Path;
    };
    // By key, and then by role.
    std::map<std::string, std::array<std::vector<Member>, 3>> Groups;
    for (const std::string &Path : Unpaired) {
      const CaseReading Reading = Read(Path);
      Groups[Reading.Key][Reading.Half.Kind].push_back({Reading, Path});
    }
    for (auto &[Unmarked, Inputs, Outputs] : llvm::make_second_range(Groups)) {
      // A program and its log, or its library, are no case.
      std::erase_if(Unmarked, [&](const Member &File) {
        return isProgram(File.Path) ||
               readByWords(File.Path, false).Half.Kind == CaseHalf::Output;
      });
      const std::vector<Member> &Givens = Inputs.empty() ? Unmarked : Inputs;
      std::ranges::stable_sort(Outputs, {}, [](const Member &File) {
        return File.Reading.Half.Rank;
      });
      if (Givens.size() != 1 || Outputs.empty() ||
          (Outputs.size() > 1 &&
           Outputs[0].Reading.Half.Rank == Outputs[1].Reading.Half.Rank))
        continue;
      Found.Pairs.push_back(
          {Givens[0].Reading.Name, Givens[0].Path, Outputs[0].Path});
      Used.insert(llvm::sys::path::parent_path(Givens[0].Path).str());
      Unpaired.erase(Givens[0].Path);
      for (const Member &File : Outputs) {
        Unpaired.erase(File.Path);
        if (&File != Outputs.data())
          Found.LeftOut.push_back(File.Path);
      }
    }
  }

  bool isProgram(StringRef Path) const {
    const std::string Full = joinPath(Folder, Path);
    return llvm::sys::fs::can_execute(Full) &&
           readFileOrEmpty(Full).starts_with("\177ELF");
  }

  /// Fails for what is plainly half of a case, among cases.
  Error leaveOut(const std::string &Path) {
    const StringRef Parent = llvm::sys::path::parent_path(Path);
    const auto [Stem, Extension] = llvm::sys::path::filename(Path).rsplit('.');
    const bool AmongCases = Parent.empty() || Used.contains(Parent.str());
    if (AmongCases && Extension == "in")
      return fail("'{0}' has no '{1}.out' beside it; add the output that it "
                  "should give",
                  joinPath(Folder, Path), Stem);
    // `a.out` is more likely a program than half of a case.
    if (AmongCases && (Extension == "out" || Extension == "ans") && Stem != "a")
      return fail("'{0}' has no '{1}.in' beside it; add the input, even if it "
                  "is empty",
                  joinPath(Folder, Path), Stem);
    Found.LeftOut.push_back(Path);
    return Error::success();
  }

  const std::string &Folder;
  size_t Listed = 0;
  /// `Used` has the subfolders that hold an input.
  std::set<std::string> Ancestors, Used, Unpaired;
  CaseFiles Found;
};

} // namespace

Expected<CaseFiles> findCaseFiles(const std::string &Folder) {
  return CasePairer(Folder).run();
}

} // namespace repair::suite
