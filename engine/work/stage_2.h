// Stage 2 of P-1 on an engine. With X from stage 1, it multiplies together the differences X^((bD)^2) - X^(j^2) that
// pairing.h lists. The product is a multiple of every factor modulo which the order of X is one of their primes.
//
// Both powers stay transformed, and are subtracted inside the pointwise product, so each costs about a squaring.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/device.h"
#include "engine/work/pacer.h"
#include "engine/work/pairing.h"

namespace gimpsd {

// It holds nothing of the pairing, so a device with more or less memory can carry on from it.
struct Stage2Checkpoint {
  uint64_t covered = 0;  // every prime of stage 2 up to this one is in the product
  mpz_class product = 1;
  unsigned errors = 0;
  uint64_t too_short = 0;  // see Rig

  static constexpr bool verified = true;
  uint64_t position() const { return covered; }
};

// How many values X^(j^2) fit in the memory allowed, or else in most of the device's.
size_t stage_2_buffers(const Method& method, const DeviceInfo& device, std::optional<double> memory_gib);

// X^(n^2) for n = first, first + step, ... The second differences of n^2 are constant, so a step is two products.
class SquareWalk {
 public:
  // X must outlive it.
  SquareWalk(Engine& engine, const Residue& x, uint64_t first, uint64_t step, Pacer& pacer);

  uint64_t n() const { return n_; }
  const Residue& value() const { return value_; }
  void advance(Pacer& pacer);
  // Computes the value anew from X, which checks every step so far.
  [[nodiscard]] bool check(Pacer& pacer) const;

 private:
  Residue power(uint64_t a, uint64_t b, Pacer& pacer) const;  // X^(ab)

  Engine& engine_;
  const Residue& x_;
  uint64_t n_;
  uint64_t step_;
  Residue value_;
  Residue factor_;     // by which the value grows next
  Multiplier growth_;  // of the factor
};

class Stage2 {
 public:
  Stage2(Engine& engine, const mpz_class& x, const Pairing& pairing, const Stage2Checkpoint& from, uint64_t b2,
         Pacer& pacer);

  uint64_t covered() const { return covered_; }
  mpz_class product() const { return engine_.value(product_); }
  // Takes one block, and returns the number of its differences. If the pacer throws, the product still covers what
  // covered() says, but the stage cannot go on.
  size_t advance(Pacer& pacer);
  // Whether all that went into the product was right. Nothing but round-off can vouch for the products themselves.
  [[nodiscard]] bool check(Pacer& pacer) const;

 private:
  void fill_buffers(const Pairing& pairing, Pacer& pacer);

  Engine& engine_;
  PairingPlan plan_;
  uint64_t covered_;
  Residue x_;
  uint64_t x_checksum_;
  Residue product_;
  SquareWalk giant_;
  std::vector<Multiplier> babies_;
  std::vector<uint64_t> checksums_;
  bool babies_are_right_ = false;
};

}  // namespace gimpsd
