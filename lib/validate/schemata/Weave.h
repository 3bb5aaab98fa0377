// Writing many patches into the sources at once, each behind a switch.
#pragma once

#include "validate/schemata/Placement.h"

namespace repair::woven {

/// An arm of a site, by their numbers in the woven program.
struct Switch {
  unsigned Site = 0, Arm = 0;
  auto operator<=>(const Switch &) const = default;
};

struct WovenPatch {
  /// What to turn on. The one with a hole comes first.
  std::vector<Switch> Switches;
  /// Patches that differ only in their hole have the same family, also between
  /// weaves. It is 0 where there is no hole.
  uint64_t Family = 0;
  /// The arm that has the original in the hole, if there is one.
  unsigned OriginalArm = 0;
  /// The hole only decides whether the rest of the patch acts.
  bool HoleDecides = false;
};

/// Whose text a stretch of woven lines is.
struct Marker {
  unsigned Site = 0;
  /// The arms from `FirstArm` to `LastArm`. Zeros stand for the switch itself
  /// and for a copy of the original: an error there means that the site cannot
  /// be woven.
  unsigned FirstArm = 0, LastArm = 0;
};

/// What the numbers in woven text stand for. Some may be left over from an
/// earlier weave.
struct Numbering {
  std::vector<Site> Sites;
  std::vector<Marker> Markers;
  /// The markers that are kept for each file.
  struct Room {
    size_t First = 0, Count = 0;
  };
  std::map<std::string, Room> Rooms;
};

struct Weave {
  FileTexts Files;
  /// In the order given.
  std::vector<WovenPatch> Patches;
  Numbering Numbers;
  /// The number by which each file makes itself known to the runtime.
  std::map<std::string, unsigned> FirstSites;

  const Site &site(unsigned Number) const { return Numbers.Sites[Number]; }
  std::vector<unsigned> sitesInUse() const;
  /// The sites that these of its patches switch, sorted.
  std::vector<unsigned> sitesOf(ArrayRef<size_t> Members) const;
  /// The marker that a line number in a compiler's message belongs to.
  const Marker *markerAt(uint64_t Line) const;
};

/// The text depends on nothing but the arguments, so its objects can be cached.
/// Given the numbering of an earlier weave, a file with the same patches gets
/// the same text again.
Expected<Weave> weave(ArrayRef<const Placement *> Patches,
                      const SourceFiles &Sources, Numbering Earlier = {});

} // namespace repair::woven
