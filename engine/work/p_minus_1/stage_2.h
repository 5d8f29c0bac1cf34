// Stage 2 of P-1 on an engine. With X from stage 1, it multiplies together the differences X^((bD)^2) - X^(j^2) that
// pairing.h lists. The product is a multiple of every factor modulo which the order of X is one of their primes.
//
// Both powers stay transformed, and are subtracted inside the pointwise product, so each costs about a squaring.
//
// One wrong product would lose every factor before it, and no identity checks a run of arbitrary products. So the
// product is formed twice, the second time rotated so that other data goes through the transform.
#pragma once

#include <gmpxx.h>

#include <array>
#include <cstdint>
#include <vector>

#include "engine/device.h"
#include "engine/math/fingerprint.h"
#include "engine/work/common/injected_fault.h"
#include "engine/work/common/pacer.h"
#include "engine/work/p_minus_1/pairing.h"

namespace gimpsd {

// It holds nothing of the pairing, so a device with more or less memory can carry on from it.
struct Stage2Checkpoint {
  uint64_t covered = 0;  // every prime of stage 2 up to this one is in the product
  mpz_class product = 1;
  unsigned errors = 0;
  TooShort too_short;
  uint64_t fingerprint = fingerprint_of(product, covered);
  uint64_t of_stage_1 = 0;  // the fingerprint of the X that it comes from; 0 if that is unknown

  static constexpr bool verified = true;
  uint64_t position() const { return covered; }
};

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
  void suffer(InjectedFault& fault) { fault.flip(engine_, fault.choose(2) == 0 ? value_ : factor_); }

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
  mpz_class product() const { return engine_.value(copies_.front().product); }
  // Takes one block, and returns the number of its products. If the pacer throws, the product still covers what
  // covered() says, but the stage cannot go on.
  size_t advance(Pacer& pacer);
  // Whether the product, as it was read, is right.
  [[nodiscard]] bool check(const mpz_class& product, Pacer& pacer) const;
  void suffer(InjectedFault& fault);

 private:
  // Each has a plan of its own, since that can be damaged too.
  struct Copy {
    PairingPlan plan;
    Residue product;
  };
  std::array<Copy, 2> copies_from(const Pairing& pairing, const Stage2Checkpoint& from, uint64_t b2) const;
  uint32_t rotation() const { return engine_.exponent() / 3; }
  void fill_buffers(const Pairing& pairing, Pacer& pacer);

  Engine& engine_;
  std::array<Copy, 2> copies_;
  uint64_t covered_;
  Residue x_;
  uint64_t x_checksum_;
  SquareWalk giant_;
  std::vector<Multiplier> babies_;
  std::vector<uint64_t> checksums_;
  bool babies_are_right_ = false;
};

}  // namespace gimpsd
