// Reading a command line by an option table, with clang-tidy's habits.
#pragma once

#include "config/Option.h"
#include <optional>

namespace repair {

struct Flag {
  const Option *Row = nullptr;
  /// As typed, without the value: "-j".
  std::string Spelling;
  std::string Value;
};

struct ParsedArguments {
  std::vector<Flag> Flags;
  std::vector<std::string> Operands;
  /// What follows `--`, if that was given.
  std::optional<std::vector<std::string>> Rest;

  /// The last use of an option, or null.
  const Flag *find(StringRef Name) const;
};

/// Sorts the words into flags and operands, and sets nothing. A flag has one
/// dash or two, and its value after `=` or in the next word.
Expected<ParsedArguments> splitArguments(ArrayRef<std::string> Words,
                                         const OptionTable &Table);

/// Sets the flags' variables. A list that flags name holds their items alone.
Error applyFlags(ArrayRef<Flag> Flags, StringRef Directory);

/// Help on the options in the mask, with their present values as defaults.
std::string describeOptions(const OptionTable &Table, unsigned Subcommands);

} // namespace repair
