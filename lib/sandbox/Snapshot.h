// The state of a sandbox's files at one moment.
#pragma once

#include <cstdint>
#include <functional>

namespace repair {

/// It is valid until its sandbox is reset.
class Snapshot {
public:
  virtual ~Snapshot() = default;

  /// Undoes the writes since then, under programs that stand still meanwhile.
  /// False if that cannot be done; only a reset helps then.
  virtual bool restore() = 0;
};

/// It undoes nothing, and so holds only while nothing is written.
class FingerprintSnapshot final : public Snapshot {
public:
  explicit FingerprintSnapshot(std::function<uint64_t()> Fingerprint)
      : Fingerprint(std::move(Fingerprint)), Then(this->Fingerprint()) {}

  bool restore() override { return Fingerprint() == Then; }

private:
  const std::function<uint64_t()> Fingerprint;
  const uint64_t Then;
};

} // namespace repair
