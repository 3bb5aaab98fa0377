#include "generate/donors/Statements.h"
#include "statements/Removable.h"

namespace repair::fix {
namespace {

class MoveStatement : public FixPattern {
  PatternInfo info() const override {
    return {
        .Name = "move-statement",
        .TBarId = "FP14",
        .Summary =
            "Moves a statement past its neighbours, or into or out of a block.",
        .Before = "n++;\nitems[n] = x;",
        .After = "items[n] = x;\nn++;",
        .Limit = 60};
  }

  RewriteRules rules() const override {
    return {onStatement(stmt(hasWrittenParent(compoundStmt()),
                             unless(writtenAs(isLastReturn))),
                        move)
                .orMacroUse()};
  }

  static void add(std::optional<Gap> Place, const Facts &Why,
                  std::vector<Gap> &To) {
    if (Place)
      To.push_back({Place->Within, Place->Previous, Place->Next, Why});
  }

  /// At both ends of each of a statement's blocks.
  static void addInner(const Node &Outer, const Facts &Distance,
                       std::vector<Gap> &To) {
    const Facts Why = {"move-statement.into-a-block", Distance, Distance};
    for (const Node *Part : Outer.Children)
      if (Part->Use == Role::Statement && !Part->statements().empty() &&
          !Outer.is<SwitchStmt>()) {
        add(Gap::before(*Part->statements().front()), Why, To);
        add(Gap::after(*Part->statements().back()), Why, To);
      }
  }

  /// Past its neighbours, in them, or out of its block.
  static std::vector<Gap> destinationsOf(const Node &Moved) {
    std::vector<Gap> Found;
    const Node *Up = Moved.previous(), *Down = Moved.next();
    constexpr unsigned Farthest = 14;
    for (unsigned Count = 1; Count <= Farthest; ++Count) {
      const Facts Distance = measure("move-statement.past", Count);
      if (Up && !Up->isLabel()) {
        add(Gap::before(*Up), Distance, Found);
        addInner(*Up, Distance, Found);
        Up = Up->previous();
      }
      if (Down && !Down->isLabel()) {
        add(Gap::after(*Down), Distance, Found);
        addInner(*Down, Distance, Found);
        Down = Down->next();
      }
    }
    const Node *Outer = Moved.Parent;
    for (const char *Depth : {"move-statement.out-of-one-block",
                              "move-statement.out-of-two-blocks"}) {
      while (Outer && !Outer->is<LambdaExpr>() &&
             (Outer->isBlock() || !Gap::before(*Outer)))
        Outer = Outer->Parent;
      if (!Outer || Outer->is<LambdaExpr>())
        break;
      add(Gap::before(*Outer),
          {Depth, when(Moved.previous(), "move-statement.out-past-others")},
          Found);
      add(Gap::after(*Outer),
          {Depth, when(Moved.next(), "move-statement.out-past-others")}, Found);
      for (const Node *Beside : {Outer->previous(), Outer->next()})
        if (Beside && !Beside->isLabel())
          add(Beside == Outer->next() ? Gap::after(*Beside)
                                      : Gap::before(*Beside),
              {Depth, "move-statement.out-past-others",
               measure("move-statement.past", 2)},
              Found);
      Outer = Outer->Parent;
    }
    return Found;
  }

  /// A declaration must still come before, and enclose, all its uses.
  static bool servesItsUses(const Node &Moved, const Gap &Place) {
    const auto *Declaration = dyn_cast<DeclStmt>(Moved.Syntax);
    return !Declaration ||
           llvm::all_of(Moved.Owner->Nodes, [&](const Node &Use) {
             return !Use.referent() ||
                    !llvm::is_contained(Declaration->decls(), Use.referent()) ||
                    (Place.offset() <= Use.Bytes.Begin &&
                     Place.Within->Bytes.contains(Use.Bytes));
           });
  }

  static void move(const Match &M, Proposals &Out) {
    const Node &Moved = M.root();
    const Fragment &Piece = M.Index.fragmentOf(Moved);
    // Where a type is declared changes nothing that runs.
    const auto *Declaration = Moved.as<DeclStmt>();
    if (Piece.Unique || (Declaration && llvm::none_of(Declaration->decls(),
                                                      llvm::IsaPred<VarDecl>)))
      return;
    const std::string Text = M.File.excerpt(Moved.Outer);
    for (const Gap &Place : destinationsOf(Moved)) {
      if (!jumpsFit(Piece, Place) || !M.Line.allows(Place) ||
          (Moved.leaves() && Place.Next) || !servesItsUses(Moved, Place) ||
          !M.Line.scope(Place).accepts(Moved))
        continue;
      Edits Changes = insertAt(Place, Text, M.Style);
      Changes.push_back(removeStatement(Moved));
      const Node *Beside = Place.Previous ? Place.Previous : Place.Next;
      const bool OnlyDeclaresElsewhere =
          isa<DeclStmt>(Moved.Syntax) && Place.Within == Moved.Parent;
      Out.add(std::move(Changes),
              concat(quote(Text), " belongs ",
                     Place.Previous ? "after " : "before ",
                     quote(Beside->text())),
              {"move-statement.moves", Place.Why,
               when(OnlyDeclaresElsewhere,
                    "move-statement.declaration-within-its-block")});
    }
  }
};

REGISTER_FIX_PATTERN(MoveStatement);

} // namespace
} // namespace repair::fix
