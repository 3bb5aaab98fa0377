// What a program was seen to ask for, as records in a file. Each is the kind's
// letter, a text and a null.
#pragma once

namespace repair::supervisor {

enum class Note : char {
  /// The name of a variable that we withheld.
  Variable = 'v',
  /// A path: of a file to write or alter, or of an entry to make or remove.
  Write = 'w',
  Alter = 'a',
  Create = 'c',
  Remove = 'r',
  UnixSocket = 'u',
  AbstractSocket = 'b',
  /// The number of some other address family.
  Network = 'n',
  /// An address and a port.
  Tcp = 't',
  Udp = 'd',
  /// The kind's number, a space and the key or the name.
  IpcObject = 'i',
  Ring = 'g',
  /// The path of a file that was run or given as an argument.
  Program = 'p',
  Argument = 'x',
  /// A refusal in the words for the user.
  Other = 'o',
};

/// Holds lines: the file's path, then the names of the withheld variables.
constexpr const char *WatchVariable = "CLANG_REPAIR_WATCH";

} // namespace repair::supervisor
