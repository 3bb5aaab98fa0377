// One row of an option table, and the kinds of value that a row can hold.
#pragma once

#include "support/Deadline.h"
#include "support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include <functional>
#include <limits>
#include <vector>

namespace repair {

/// Ties an option to its variable, which must outlive this.
struct Binding {
  enum Arity {
    /// Needs no value.
    Switch,
    Single,
    /// Comma-separated; the configuration may also spell it as a list.
    Joined,
    /// Each use adds an item.
    List,
  };

  Arity Kind = Single;
  /// Stands for the value in the help: "FILE".
  std::string Placeholder;
  /// Relative paths are from `Base`. An error says what was expected.
  std::function<Error(StringRef Text, StringRef Base)> Set;
  /// What `Set` would have to be given; nothing if the variable is unset.
  std::function<std::vector<std::string>()> Get;
  /// Empties a list.
  std::function<void()> Clear;
};

struct Option {
  /// The flag without its dashes. Its key is the same in CamelCase.
  StringRef Name;
  Binding Value;
  /// A mask of the subcommands that take the flag.
  unsigned Subcommands = 0;
  StringRef Help;
  /// A second name, of one letter.
  StringRef Letter;
  /// It asks for something of one run, so the configuration cannot hold it.
  bool FlagOnly = false;
  /// The heading that it stands under in the help.
  StringRef Section;

  std::string key() const;
};

using OptionTable = std::vector<Option>;

void addSection(OptionTable &Table, StringRef Title, OptionTable Rows);
Option flagOnly(Option Row);

/// The word that `Typed` most likely meant, or "" if none is near.
std::string nearestSpelling(StringRef Typed, ArrayRef<std::string> Words);

namespace takes {

Binding toggle(bool &Variable);
Binding text(std::string &Variable, StringRef Placeholder);
Binding regex(std::string &Variable);
/// Made absolute, but for "-".
Binding path(std::string &Variable, StringRef Placeholder);
Binding list(std::vector<std::string> &Variable, StringRef Placeholder);
/// Above zero.
Binding seconds(Seconds &Variable);
/// Globs as clang-tidy's, added after those so far.
Binding globs(std::string &Variable);

Expected<uint64_t> parseNumber(StringRef Text, uint64_t Least, uint64_t Most);

/// A variable below `Least` counts as unset.
template <class T>
Binding number(T &Variable, uint64_t Least = 0, StringRef Placeholder = "N") {
  return {Binding::Single, Placeholder.str(),
          [&Variable, Least](StringRef Text, StringRef) -> Error {
            Variable =
                TRY(parseNumber(Text, Least, std::numeric_limits<T>::max()));
            return Error::success();
          },
          [&Variable, Least]() -> std::vector<std::string> {
            if (Variable < Least)
              return {};
            return {std::to_string(Variable)};
          }};
}

/// `Names` follows the order of the enumerators.
template <class T> Binding choice(T &Variable, std::vector<std::string> Names) {
  return {Binding::Single, llvm::join(Names, "|"),
          [&Variable, Names](StringRef Text, StringRef) -> Error {
            auto Found = llvm::find(Names, Text.lower());
            if (Found == Names.end())
              return fail("one of {0}", llvm::join(Names, ", "));
            Variable = static_cast<T>(Found - Names.begin());
            return Error::success();
          },
          [&Variable, Names] {
            return std::vector{Names[static_cast<size_t>(Variable)]};
          }};
}

} // namespace takes
} // namespace repair
