#include "generate/Matching.h"

#include "ast/Tree.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/Support/SaveAndRestore.h"

namespace repair::fix {

/// Clang gives a matcher no way to be told where it was started.
static thread_local const Node *MatchedRoot = nullptr;

const Node *writtenNodeOf(const Stmt &Syntax) {
  SmallVector<const Node *, 32> Pending;
  for (const Node *Above = MatchedRoot; Above; Above = Above->Parent) {
    if (standsFor(*Above, Syntax))
      return Above;
    // A matcher may look at the operands of the root's parent.
    if (Above == MatchedRoot ||
        (Above == MatchedRoot->Parent && Above->isBinary()))
      llvm::append_range(Pending, Above->Children);
  }
  for (size_t Index = 0; Index < Pending.size(); ++Index) {
    const Node *Below = Pending[Index];
    if (standsFor(*Below, Syntax))
      return Below;
    if (Below != MatchedRoot)
      llvm::append_range(Pending, Below->Children);
  }
  return nullptr;
}

const Node *Match::find(StringRef Id) const {
  const Stmt *Syntax = get<Stmt>(Id);
  return Syntax ? writtenNodeOf(*Syntax) : nullptr;
}

const Scope &Match::scope() const {
  if (Place)
    return Line.scope(*Place);
  return Root ? Line.scope(*Root)
              : Line.scope(Function ? *Function : *Line.Bodies.front());
}

class RuleRunner {
public:
  RuleRunner(const RewriteRule &Rule, const SuspectLine &Line, Proposals &Out)
      : Rule(Rule), Line(Line), Out(Out) {}

  void run() {
    switch (Rule.On) {
    case Anchor::Expression:
      return runOnEach(Line.Expressions);
    case Anchor::Statement:
      return runOnEach(Line.Statements);
    case Anchor::Label:
      return runOnEach(Line.Labels);
    case Anchor::Condition:
      return runOnEach(Line.Conditions);
    case Anchor::If:
      return runOnEach(Line.Ifs);
    case Anchor::Gap:
      for (const Gap &Place : Line.Gaps)
        runOn(*Place.Within, &Place);
      return;
    case Anchor::Surroundings:
      for (const Body *Code : Line.Bodies)
        for (const Node &Part : Code->Nodes)
          runOn(Part);
      return;
    case Anchor::Declaration:
      for (const DeclaratorDecl *Declared : Line.declarationsInPlay())
        runOn(DynTypedNode::create(*Declared));
      return;
    case Anchor::Function:
      for (const Body *Code : Line.Entered)
        runOn(DynTypedNode::create(*Code->Declared), nullptr, nullptr, Code);
      return;
    case Anchor::Line:
      return runOn(
          DynTypedNode::create(*Line.Index.Context.getTranslationUnitDecl()));
    }
  }

private:
  void runOnEach(ArrayRef<const Node *> Roots) {
    for (const Node *Root : Roots)
      runOn(*Root);
  }

  void runOn(const Node &Root, const Gap *Place = nullptr) {
    if (!Root.Opaque || Rule.TakesMacroUses)
      runOn(DynTypedNode::create(*Root.Syntax), &Root, Place);
  }

  static bool isWritten(const DynTypedNode &Bound) {
    return !Bound.get<Stmt>() || writtenNodeOf(*Bound.get<Stmt>());
  }

  void runOn(const DynTypedNode &Start, const Node *Root = nullptr,
             const Gap *Place = nullptr, const Body *Function = nullptr) {
    if (!Rule.Shape.canMatchNodesOfKind(Start.getNodeKind()))
      return;
    const llvm::SaveAndRestore Rooted(MatchedRoot, Root);
    for (const BoundNodes &Bound :
         matchDynamic(Rule.Shape, Start, Line.Index.Context)) {
      if (!llvm::all_of(llvm::make_second_range(Bound.getMap()), isWritten))
        continue;
      Match Found(Line, Bound);
      Found.Root = Root;
      Found.Place = Place;
      Found.Function = Function;
      Rule.Rewrite(Found, Out);
    }
  }

  const RewriteRule &Rule;
  const SuspectLine &Line;
  Proposals &Out;
};

std::vector<Proposal> proposalsOf(const RewriteRules &Rules,
                                  const SuspectLine &Line) {
  Proposals Out(Line.Style);
  for (const RewriteRule &Rule : Rules)
    RuleRunner(Rule, Line, Out).run();
  return std::move(Out.All);
}

RewriteRule onExpression(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Expression, Shape, Rewrite};
}

RewriteRule onStatement(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Statement, Shape, Rewrite};
}

RewriteRule onLabel(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Label, Shape, Rewrite};
}

RewriteRule onCondition(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Condition, Shape, Rewrite, /*TakesMacroUses=*/true};
}

RewriteRule onIf(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::If, Shape, Rewrite};
}

RewriteRule onGap(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Gap, Shape, Rewrite, /*TakesMacroUses=*/true};
}

RewriteRule onSurroundings(const StatementMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Surroundings, Shape, Rewrite};
}

RewriteRule onDeclaration(const DeclarationMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Declaration, Shape, Rewrite};
}

RewriteRule onFunction(const DeclarationMatcher &Shape, Rewriter Rewrite) {
  return {Anchor::Function, Shape, Rewrite};
}

RewriteRule onLine(Rewriter Rewrite) {
  return {Anchor::Line, translationUnitDecl(), Rewrite};
}

} // namespace repair::fix
