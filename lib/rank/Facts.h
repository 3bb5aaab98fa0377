// What is known of a donor or a candidate, by name. Patterns and donors state
// facts, and the `Scorer` alone says what each is worth.
#pragma once

#include "core/Candidate.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Allocator.h"

namespace repair {

/// Some facts, with the product of their factors:
///
///   Facts Why = {"off-by-one.adds", when(InBound, "off-by-one.in-ordering"),
///                measure("type.fit", 0.7), Term.Why};
///
/// A fact that the scorer does not know changes nothing.
class Facts {
public:
  Facts() = default;
  // NOLINTBEGIN(*-explicit-constructor,*-explicit-conversions)
  Facts(const char *Name) : Facts(Name, 1) {}
  Facts(const std::string &Name) : Facts(Name, 1) {}
  // NOLINTEND(*-explicit-constructor,*-explicit-conversions)
  Facts(std::initializer_list<Facts> Parts);

  /// 0 rules out what they describe.
  double score() const { return Score; }
  /// Visits the name and size of each that was stated under a `Recording`.
  void forEach(llvm::function_ref<void(StringRef, double)> Visit) const;

  Facts &operator+=(const Facts &More);

  /// While one lives, facts that this thread states keep their names. They
  /// must not be visited after it.
  class Recording {
  public:
    Recording();
    Recording(const Recording &) = delete;
    ~Recording();

  private:
    llvm::BumpPtrAllocator Memory;
    llvm::BumpPtrAllocator *const Outer;
  };

private:
  Facts(StringRef Name, double Value);
  friend Facts measure(StringRef Name, double Value);

  double Score = 1;
  /// A rope, since most facts are shared by many candidates.
  struct Link;
  const Link *Stated = nullptr;
};

/// A fact with a size, such as a distance or a similarity.
inline Facts measure(StringRef Name, double Value) {
  return Facts(Name, Value); // NOLINT(*-braced-init-list)
}

inline Facts when(bool Holds, const char *Name) {
  return Holds ? Facts(Name) : Facts();
}

} // namespace repair
