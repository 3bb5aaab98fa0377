// What the user's build is made of.
#pragma once

#include "config/Options.h"

namespace repair {

/// One entry of the compilation database. Paths are absolute and canonical,
/// and name the user's trees.
struct Unit {
  std::string File, Directory, Object;
  /// As the user builds it, without launchers, and response files expanded.
  std::vector<std::string> Args;
  /// The same for Clang 19, to parse or compile with: the driver comes first,
  /// and there is no output, dependency file, PCH, warning or unknown flag.
  std::vector<std::string> ClangArgs;
  bool IsCxx = false;
  /// The files under the project root that it reads, from that root. Known once
  /// a workspace is open.
  std::vector<std::string> Reads;
};

/// A linked executable or shared library.
struct Program {
  std::string Path;
  bool IsLibrary = false;
  /// Indices of the units in it, those of its static libraries included.
  std::vector<size_t> Units;
  /// Indices of the project's shared libraries that it links.
  std::vector<size_t> Libraries;
  /// Commands that the build runs after linking it and that start it.
  std::vector<Command> PostBuildRuns;
};

enum class BuildSystem { CMake, Meson, Other, LoneFiles };

struct Project {
  /// The top of the source tree, and the build folder. Either may hold the
  /// other. Lone files have no build folder.
  std::string Root, BuildDir;
  BuildSystem System = BuildSystem::Other;
  /// The configuration chosen in a multi-config build, else empty.
  std::string Config;
  std::vector<Unit> Units;
  /// Empty where the link steps are not known. Lone files make one program.
  std::vector<Program> Programs;
  /// The path of compile_commands.json, if there is one.
  std::string Database;
  /// The header of each precompiled header. These are not units.
  std::map<std::string, std::string> Precompiled;
  /// Names that the build uses for the two trees and that go through links.
  std::map<std::string, std::string> Aliases;

  /// Indices of the units that read a source.
  std::vector<size_t> unitsReading(StringRef File) const;
};

/// Finds and reads the compilation database, or takes the lone files in
/// `Opts.Paths`. It builds and writes nothing, and leaves `Programs` and
/// `Unit::Reads` for the workspace to fill, which also drops the units that no
/// build makes.
Expected<Project> loadProject(const Options &Opts);

} // namespace repair
