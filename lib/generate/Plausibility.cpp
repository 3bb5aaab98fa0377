#include "generate/Plausibility.h"

namespace repair::fix {

Plausibility::Plausibility(const SuspectLine &Line) : File(Line.File) {
  for (const Node *Condition : Line.Conditions)
    for (const Node *Part : Condition->subtree())
      if (Part->isLogical())
        addRivals(*Part);
  for (const Node *Part : Line.Expressions)
    if (!Part->isLogical())
      addRivals(*Part);
  for (const Body *Code : Line.Bodies)
    addReads(*Code);
}

void Plausibility::addRivals(const Node &Operation) {
  if (Operation.is<ConditionalOperator>() && Operation.Children.size() == 3)
    Rivals.push_back({Operation.Children[1], Operation.Children[2]});
  else if (Operation.isLogical())
    Rivals.push_back(operandsOf(Operation));
  else if (Operation.isComparison() ||
           (Operation.isBinary() &&
            llvm::is_contained<StringRef>({"=", "-", "/", "%", "&", "|", "^"},
                                          Operation.Op)))
    Rivals.push_back({&Operation.left(), &Operation.right()});
}

void Plausibility::addReads(const Body &Code) {
  if (const FunctionDecl *Function = Code.function();
      Function && !Function->isMain())
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (Parameter->getIdentifier())
        Reads[Parameter->getName()];
  for (const Node &Use : Code.Nodes) {
    if (const auto *Declaration = Use.as<DeclStmt>())
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared);
            Variable && Variable->getIdentifier() && Variable->hasInit() &&
            !Variable->isReferenced() && Variable->getType()->isScalarType())
          Reads[Variable->getName()];
    const auto *Variable = dyn_cast_or_null<VarDecl>(Use.referent());
    if (!Variable || !Variable->getIdentifier() ||
        !Variable->isLocalVarDeclOrParm())
      continue;
    std::vector<unsigned> &Places = Reads[Variable->getName()];
    // What is stored through a reference or an address may be read elsewhere.
    const bool OnlyStored =
        Use.Use == Role::Target && Variable->getType()->isScalarType() &&
        Use.Parent &&
        (Use.Parent->isAssignment() ||
         (Use.Parent->Use == Role::Statement && Use.Parent->isUnary()));
    if (!OnlyStored)
      Places.push_back(Use.Bytes.Begin);
  }
}

bool Plausibility::repeatsOperand(const Edit &Change) const {
  for (const std::vector<const Node *> &Operands : Rivals)
    for (const Node *Edited : Operands) {
      if (!Edited->Bytes.contains({Change.Offset, Change.end()}))
        continue;
      const std::string New =
          applyEdits(Edited->text(), Change, Edited->Bytes.Begin);
      // Two calls may differ, as `next() == next()` does.
      if (llvm::any_of(Operands, [&](const Node *Other) {
            return Other != Edited && Other->text() == New &&
                   !Other->is<CallExpr>();
          }))
        return true;
    }
  return false;
}

Facts Plausibility::byReads(ArrayRef<Edit> Changes) const {
  SmallVector<StringRef, 16> Written;
  for (const Edit &Change : Changes) {
    const StringRef Text = Change.Text;
    for (const Span Word : tokenize(Change.Text, File.Lang)) {
      const StringRef Rest = Text.substr(Word.End).ltrim();
      const bool Stores = Rest.starts_with("++") || Rest.starts_with("--") ||
                          (Rest.starts_with("=") && !Rest.starts_with("=="));
      if (!Stores)
        Written.push_back(Text.slice(Word.Begin, Word.End));
    }
  }
  Facts Why;
  for (const auto &[Name, Places] : Reads) {
    const bool Named = llvm::is_contained(Written, Name);
    const auto IsErased = [&](unsigned Offset) {
      return llvm::any_of(Changes, [&](const Edit &Change) {
        return Change.Offset <= Offset && Offset < Change.end();
      });
    };
    if (Places.empty() && Named)
      Why += "edit.reads-an-unread-variable";
    else if (!Places.empty() && !Named && llvm::all_of(Places, IsErased))
      Why += "edit.leaves-a-variable-unread";
  }
  return Why;
}

std::optional<Facts> Plausibility::of(ArrayRef<Edit> Changes) const {
  if (llvm::any_of(Changes, [&](const Edit &Change) {
        return Change.File != File.Name;
      }))
    return Facts();
  if (Changes.size() == 1 && repeatsOperand(Changes.front()))
    return std::nullopt;
  return byReads(Changes);
}

} // namespace repair::fix
