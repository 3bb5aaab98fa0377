// A program's subcommands, and the help that lists them.
#pragma once

#include "config/Arguments.h"

namespace repair {

struct CommandInfo {
  /// Empty for what the program does without a subcommand.
  StringRef Name;
  /// Its bit in `Option::Subcommands`.
  unsigned Bit = 0;
  /// "FILE" is exactly one, "FILE..." one or more, "[FILE...]" any number.
  StringRef Operands;
  StringRef Summary;
};

struct ProgramInfo {
  StringRef Name;
  /// The first is the one without a name.
  ArrayRef<CommandInfo> Commands;
  /// The end of the help.
  StringRef Epilogue;

  /// Takes the subcommand, if there is one, off the operands.
  const CommandInfo &takeCommand(ParsedArguments &Args) const;
  /// The subcommand that a word most likely meant, or "".
  std::string nearestCommand(StringRef Word) const;
  /// Fails unless the subcommand takes these flags.
  Error checkFlags(const CommandInfo &Subcommand,
                   const ParsedArguments &Args) const;
  Error checkOperands(const CommandInfo &Subcommand,
                      const ParsedArguments &Args) const;
  /// The text that `--help` or `--version` asks for, if either was given.
  std::optional<std::string> answer(const CommandInfo &Subcommand,
                                    const ParsedArguments &Args,
                                    const OptionTable &Table) const;
};

/// The rows for `--help` and `--version`.
OptionTable helpOptions();

} // namespace repair
