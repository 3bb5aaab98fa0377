// An open file that closes itself.
#pragma once

#include <unistd.h>
#include <utility>

namespace repair {

class Descriptor {
public:
  Descriptor() = default;
  /// Takes the result of a call such as `open`, which may be -1.
  explicit Descriptor(int Number) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept
      : Number(std::exchange(Other.Number, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor() {
    if (Number >= 0)
      close(Number);
  }

  explicit operator bool() const { return Number >= 0; }
  int get() const { return Number; }

private:
  int Number = -1;
};

} // namespace repair
