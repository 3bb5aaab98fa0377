#include "config/Option.h"

#include "support/Files.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

namespace repair {

std::string Option::key() const {
  std::string Key;
  for (StringRef Word : llvm::split(Name, '-'))
    Key += Word.take_front().upper() + Word.drop_front().str();
  return Key;
}

void addSection(OptionTable &Table, StringRef Title, OptionTable Rows) {
  for (Option &Row : Rows) {
    Row.Section = Title;
    Table.push_back(std::move(Row));
  }
}

Option flagOnly(Option Row) {
  Row.FlagOnly = true;
  return Row;
}

std::string nearestSpelling(StringRef Typed, ArrayRef<std::string> Words) {
  std::string Nearest;
  size_t Least = (Typed.size() + 1) / 3 + 1;
  for (StringRef Word : Words) {
    size_t Distance = Typed.edit_distance_insensitive(Word);
    if (Typed.size() >= 4 && Word.starts_with_insensitive(Typed))
      Distance = std::min<size_t>(Distance, 1);
    if (Distance < Least) {
      Least = Distance;
      Nearest = Word;
    }
  }
  return Nearest;
}

namespace takes {

Binding toggle(bool &Variable) {
  return {Binding::Switch, "",
          [&Variable](StringRef Text, StringRef) -> Error {
            const std::string Word = Text.lower();
            if (llvm::is_contained({"true", "yes", "on", "1"}, Word))
              Variable = true;
            else if (llvm::is_contained({"false", "no", "off", "0"}, Word))
              Variable = false;
            else
              return fail("true or false");
            return Error::success();
          },
          [&Variable] {
            return std::vector<std::string>{Variable ? "true" : "false"};
          }};
}

Binding text(std::string &Variable, StringRef Placeholder) {
  return {Binding::Single, Placeholder.str(),
          [&Variable](StringRef Text, StringRef) {
            Variable = Text;
            return Error::success();
          },
          [&Variable] {
            return std::vector<std::string>(Variable.empty() ? 0 : 1, Variable);
          }};
}

Binding regex(std::string &Variable) {
  Binding Bound = text(Variable, "REGEX");
  Bound.Set = [&Variable](StringRef Text, StringRef) -> Error {
    std::string Problem;
    if (!Text.empty() && !llvm::Regex(Text).isValid(Problem))
      return fail("a regular expression ({0})", Problem);
    Variable = Text;
    return Error::success();
  };
  return Bound;
}

Binding path(std::string &Variable, StringRef Placeholder) {
  Binding Bound = text(Variable, Placeholder);
  Bound.Set = [&Variable](StringRef Text, StringRef Base) -> Error {
    // An unset shell variable would else drop an output in silence.
    if (Text.empty())
      return fail("a path");
    // No shell expands the tilde in `--work-dir=~/x`.
    llvm::SmallString<256> Expanded;
    llvm::sys::fs::expand_tilde(Text, Expanded);
    Variable = Text == "-" ? "-" : joinPath(Base, Expanded);
    return Error::success();
  };
  return Bound;
}

Binding list(std::vector<std::string> &Variable, StringRef Placeholder) {
  return {Binding::List, Placeholder.str(),
          [&Variable](StringRef Text, StringRef) -> Error {
            if (Text.trim().empty())
              return fail("a value");
            Variable.push_back(Text.str());
            return Error::success();
          },
          [&Variable] { return Variable; }, [&Variable] { Variable.clear(); }};
}

Binding seconds(Seconds &Variable) {
  return {Binding::Single, "SECONDS",
          [&Variable](StringRef Text, StringRef) -> Error {
            double Count = 0;
            if (Text.getAsDouble(Count) || !(Count > 0 && Count <= 1e9))
              return fail("a number of seconds above 0");
            Variable = Seconds(Count);
            return Error::success();
          },
          [&Variable]() -> std::vector<std::string> {
            if (Variable == Seconds::zero())
              return {};
            std::string Text;
            llvm::raw_string_ostream(Text)
                << llvm::format("%.15g", Variable.count());
            return {Text};
          }};
}

Binding globs(std::string &Variable) {
  Binding Bound = text(Variable, "GLOBS");
  Bound.Kind = Binding::Joined;
  Bound.Set = [&Variable](StringRef Text, StringRef) {
    llvm::SmallVector<StringRef> Globs;
    llvm::SplitString(Text, Globs, ", \t\r\n");
    for (StringRef Glob : Globs)
      Variable += (Variable.empty() ? "" : ",") + Glob.str();
    return Error::success();
  };
  return Bound;
}

Expected<uint64_t> parseNumber(StringRef Text, uint64_t Least, uint64_t Most) {
  uint64_t Value = 0;
  if (Text.getAsInteger(10, Value) || Value < Least)
    return fail("a whole number, {0} or more", Least);
  if (Value > Most)
    return fail("a whole number, {0} or less", Most);
  return Value;
}

} // namespace takes
} // namespace repair
