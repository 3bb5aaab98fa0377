// The edits that genetic improvement draws from, at each granularity.
#pragma once

#include "search/evolution/Evolution.h"

namespace repair {

class GiEdits {
public:
  GiEdits(SearchContext &Context, CodeIndex &Index, Dice &Rolls);

  /// A random edit of a suspect line. Nothing if none could be found.
  std::optional<Part> draw();
  /// Another edit of the place that `Earlier` edits.
  std::optional<Part> redraw(const Part &Earlier);

private:
  /// A token or a whole line.
  struct Target {
    Location Where;
    const CodeText *Code;
    size_t Token;
    double Suspicion;
  };

  void addTargets(const Suspect &Line, const CodeText &Code);
  std::optional<Part> editOf(const Target &At);
  Candidate tokenEdit(const Target &At);
  Candidate lineEdit(const Target &At);

  SearchContext &Context;
  Dice &Rolls;
  std::vector<Target> Targets;
  /// The lines of each file's statements, by their kind.
  std::map<std::pair<const CodeText *, std::string>, std::vector<unsigned>>
      Donors;
};

} // namespace repair
