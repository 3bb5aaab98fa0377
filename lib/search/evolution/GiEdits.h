// The edits that genetic improvement draws from, at each granularity.
#pragma once

#include "search/evolution/Evolution.h"

namespace repair {

class GiEdits {
public:
  GiEdits(SearchContext &Context, CodeIndex &Index, Random &Rng);

  /// A random edit of a suspect line. Nothing if none could be found.
  std::optional<PatchPart> draw();
  /// Another edit of the place that `Earlier` edits.
  std::optional<PatchPart> redraw(const PatchPart &Earlier);

private:
  /// A token or a whole line.
  struct Target {
    Location Where;
    const CodeText *Code;
    size_t Token;
    double Suspicion;
  };

  void addTargets(const Suspect &Line, const CodeText &Code);
  std::optional<PatchPart> editOf(const Target &Place);
  Candidate tokenEdit(const Target &Place);
  Candidate lineEdit(const Target &Place);

  SearchContext &Context;
  Random &Rng;
  std::vector<Target> Targets;
  /// The lines of each file's statements, by their kind.
  std::map<std::pair<const CodeText *, std::string>, std::vector<unsigned>>
      Donors;
};

} // namespace repair
