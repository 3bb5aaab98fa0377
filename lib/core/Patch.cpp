#include "core/Patch.h"

#include "llvm/ADT/STLExtras.h"

namespace repair {

std::optional<Patch> makePatch(std::vector<Edit> Edits) {
  llvm::stable_sort(Edits, [](const Edit &A, const Edit &B) {
    return std::tie(A.File, A.Offset, A.Length) <
           std::tie(B.File, B.Offset, B.Length);
  });
  Patch Change;
  for (Edit &Next : Edits) {
    const bool SameFile = !Change.empty() && Change.back().File == Next.File;
    if (SameFile && Next.Offset < Change.back().end())
      return std::nullopt;
    if (SameFile && Next.end() == Change.back().Offset)
      Change.back().Text += Next.Text;
    else
      Change.push_back(std::move(Next));
  }
  return Change;
}

std::optional<Patch> combine(const Patch &First, const Patch &Second) {
  std::vector<Edit> Edits = First;
  for (const Edit &Next : Second)
    if (!llvm::is_contained(First, Next))
      Edits.push_back(Next);
  return makePatch(std::move(Edits));
}

std::string applyEdits(StringRef Text, ArrayRef<Edit> Edits, unsigned Base) {
  std::string Result;
  size_t Copied = 0;
  for (const Edit &Next : Edits) {
    Result += Text.slice(Copied, Next.Offset - Base);
    Result += Next.Text;
    Copied = Next.end() - Base;
  }
  Result += Text.substr(Copied);
  return Result;
}

std::vector<ArrayRef<Edit>> editsByFile(const Patch &Change) {
  std::vector<ArrayRef<Edit>> Runs;
  for (ArrayRef<Edit> Rest = Change; !Rest.empty();
       Rest = Rest.drop_front(Runs.back().size()))
    Runs.push_back(Rest.take_while(
        [&](const Edit &Next) { return Next.File == Rest.front().File; }));
  return Runs;
}

Expected<FileTexts> applyPatch(const Patch &Change,
                               const SourceFiles &Sources) {
  FileTexts Texts;
  for (ArrayRef<Edit> Edits : editsByFile(Change)) {
    const std::string &File = Edits.front().File;
    const std::string &Text = TRY(Sources.get(File))->Text;
    if (uint64_t{Edits.back().Offset} + Edits.back().Length > Text.size())
      return fail("an edit reaches past the end of '{0}'", File);
    Texts[File] = applyEdits(Text, Edits);
  }
  return Texts;
}

} // namespace repair
