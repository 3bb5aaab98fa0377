// Reading and changing a GCC-style command line.
#pragma once

#include "sandbox/Layers.h"
#include "sandbox/Process.h"
#include "support/Shell.h"

namespace repair {

/// Whether the program has a name like gcc's or clang's.
bool isCompiler(StringRef Program);

/// The program's canonical path, past any link to ccache; "" if not found.
std::string findCompiler(StringRef Program, StringRef Directory,
                         const Environment &Env);

/// From the compiler on: without ccache, `env` and the like.
Arguments withoutLaunchers(ArrayRef<std::string> Args);

/// Whether ccache is a launcher of the command, or stands in for its compiler.
bool runsCcache(ArrayRef<std::string> Args);

/// With the words of each `@file` in its place.
Expected<Arguments> expandResponseFiles(ArrayRef<std::string> Args,
                                        StringRef Directory,
                                        const Layers &Files);

/// The word after the last `Flag`, or "".
StringRef valueOfFlag(ArrayRef<std::string> Args, StringRef Flag);

/// Without the output, the dependency file and colour.
Arguments withoutOutputs(ArrayRef<std::string> Args);
/// Without the flags that CMake gives GCC in case a unit uses modules.
Arguments withoutModuleScanning(Arguments Args);

/// A link command that keeps the debug information.
Arguments withoutStripping(ArrayRef<std::string> Args);

/// Whether it is a built module interface (BMI) of Clang's or GCC's.
inline bool isModuleFile(StringRef Path) {
  return Path.ends_with(".pcm") || Path.ends_with(".gcm");
}

enum class Language { C, Cxx, Header, Other };
Language languageOf(StringRef File, ArrayRef<std::string> Args = {});

} // namespace repair
