#include "generate/FixPattern.h"

namespace repair::fix {

static std::vector<FixPattern> &registry() {
  static std::vector<FixPattern> Patterns;
  return Patterns;
}

ArrayRef<FixPattern> registeredPatterns() { return registry(); }

bool registerPattern(FixPattern Pattern) {
  const auto Later =
      llvm::partition_point(registry(), [&](const FixPattern &Next) {
        return Next.Name < Pattern.Name;
      });
  registry().insert(Later, Pattern);
  return true;
}

bool holdsExit(const Node &Code) {
  return llvm::any_of(Code.subtree(), [](const Node *Part) {
    return Part->leaves() && !Part->isBlock() &&
           !Part->is<BreakStmt, ContinueStmt, IfStmt>();
  });
}

void Proposals::add(Edits Changes, std::string Message, double Weight,
                    Smells Smell) {
  if (Weight > 0)
    All.push_back({std::move(Changes), std::move(Message), Weight, Smell});
}

void Proposals::replace(const Node &Old, const Donor &New, double Factor,
                        Smells Smell) {
  Smell.TestLiteral |= New.FromTest;
  add({Old.replace(New)},
      concat(quote(Old.text()), " should be ", quote(New.Text)),
      New.Weight * Factor, Smell);
}

void Proposals::replaceEach(const Node &Old, const Donors &Others,
                            double Factor) {
  for (const Donor &New : Others)
    replace(Old, New, Factor);
}

void Proposals::replace(const Document &In, Span Old, const Donor &New,
                        double Factor) {
  add({In.replace(Old, New.Text)},
      concat(quote(In.text(Old)), " should be ", quote(New.Text)),
      New.Weight * Factor, {.TestLiteral = New.FromTest});
}

void Proposals::insert(const Gap &Place, const Donor &Statement, double Factor,
                       Smells Smell) {
  Smell.TestLiteral |= Statement.FromTest;
  add(insertAt(Place, Statement.Text, Form,
               StringRef(Statement.Text).starts_with("if")),
      concat(quote(Statement.Text), " is missing"),
      Place.Weight * Statement.Weight * Factor, Smell);
}

void Proposals::guard(const Gap &Place, const Donor &Condition,
                      const Donor &Action, double Factor) {
  add(insertAt(Place, Form.ifThen(Condition, Action.Text), Form, true),
      concat("the case ", quote(Condition.Text), " is not handled; it needs ",
             quote(Action.Text)),
      Place.Weight * Condition.Weight * Action.Weight * Factor,
      {.TestLiteral = Condition.FromTest || Action.FromTest});
}

void Proposals::wrap(const Node &First, const Node &Last,
                     const Donor &Condition, double Factor) {
  add(fix::wrap(First, Last, Form.header("if", Condition.Text), Form),
      concat("this should run only if ", quote(Condition.Text)),
      Condition.Weight * Factor,
      {.DropsExit = First.leaves() && holdsExit(First)});
}

} // namespace repair::fix
