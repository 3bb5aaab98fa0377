#include "generate/Proposals.h"

namespace repair::fix {

bool holdsExit(const Node &Code) {
  return llvm::any_of(Code.subtree(), [](const Node *Part) {
    return Part->leaves() && !Part->isBlock() &&
           !Part->is<BreakStmt, ContinueStmt, IfStmt>();
  });
}

void Proposals::add(Edits Changes, std::string Message, const Facts &Why,
                    Smells Smell) {
  if (Why.score() > 0)
    All.push_back({std::move(Changes), std::move(Message), Why, Smell});
}

void Proposals::replace(const Node &Old, const Donor &New, const Facts &Why,
                        Smells Smell) {
  Smell.TestLiteral |= New.FromTest;
  add({Old.replace(New)},
      concat(quote(Old.text()), " should be ", quote(New.Text)), {New.Why, Why},
      Smell);
}

void Proposals::replaceEach(const Node &Old, const Donors &Others,
                            const Facts &Why) {
  for (const Donor &New : Others)
    replace(Old, New, Why);
}

void Proposals::replace(const Document &File, Span Old, const Donor &New,
                        const Facts &Why) {
  add({File.replace(Old, New.Text)},
      concat(quote(File.text(Old)), " should be ", quote(New.Text)),
      {New.Why, Why}, {.TestLiteral = New.FromTest});
}

void Proposals::insert(const Gap &Place, const Donor &Statement,
                       const Facts &Why, Smells Smell) {
  Smell.TestLiteral |= Statement.FromTest;
  add(insertAt(Place, Statement.Text, Style,
               StringRef(Statement.Text).starts_with("if")),
      concat(quote(Statement.Text), " is missing"),
      {Place.Why, Statement.Why, Why}, Smell);
}

void Proposals::guard(const Gap &Place, const Donor &Condition,
                      const Donor &Action, const Facts &Why) {
  add(insertAt(Place, Style.ifThen(Condition, Action.Text), Style, true),
      concat("the case ", quote(Condition.Text), " is not handled; it needs ",
             quote(Action.Text)),
      {Place.Why, Condition.Why, Action.Why, Why},
      {.TestLiteral = Condition.FromTest || Action.FromTest});
}

void Proposals::wrap(const Node &First, const Node &Last,
                     const Donor &Condition, const Facts &Why) {
  add(fix::wrap(First, Last, Style.header("if", Condition.Text), Style),
      concat("this should run only if ", quote(Condition.Text)),
      {Condition.Why, Why}, {.DropsExit = First.leaves() && holdsExit(First)});
}

} // namespace repair::fix
