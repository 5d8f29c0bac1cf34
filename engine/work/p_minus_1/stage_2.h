// Stage 2 of P-1, which finds a factor f if f - 1 is smooth but for one prime between B1 and B2. With X from stage 1,
// it multiplies together the differences X^((bD)^2) - X^(j^2) that pairing.h lists. Such a difference is a multiple of
// f if the order of X modulo f is bD - j or bD + j, so one product can cover two primes.
//
// The giant step X^((bD)^2) and the baby steps X^(j^2) are kept in transformed form, and are subtracted inside the
// pointwise product. So each difference costs about one squaring.
//
// One wrong product would lose every factor found before it, and there is nothing like the Gerbicz check for a run of
// arbitrary products. So the product is computed twice. The second copy is rotated (multiplied by a power of 2), so
// that different data goes through the FFT and an error cannot affect both copies alike.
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

// The checkpoint does not depend on the pairing, so a device with more or less memory can resume from it.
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

// Computes X^(n^2) for n = first, first + step, ... The second differences of n^2 are constant, so each step takes two
// products. For example, with first = 1 and step = 2 the exponents 1, 9, 25, 49 grow by 8, 16, 24.
class SquareWalk {
 public:
  // `x` must outlive this object.
  SquareWalk(Engine& engine, const Residue& x, uint64_t first, uint64_t step, Pacer& pacer);

  uint64_t n() const { return n_; }
  const Residue& value() const { return value_; }
  void advance(Pacer& pacer);
  // Computes the value anew from X, which checks every step so far.
  [[nodiscard]] bool check(Pacer& pacer) const;
  void inject_fault(InjectedFault& fault) { fault.flip(engine_, fault.choose(2) == 0 ? value_ : factor_); }

 private:
  Residue power(uint64_t a, uint64_t b, Pacer& pacer) const;  // X^(ab)

  Engine& engine_;
  const Residue& x_;
  uint64_t n_;
  uint64_t step_;
  Residue value_;
  Residue factor_;     // X^(step (2n + step)), by which the value is multiplied next
  Multiplier growth_;  // X^(2 step^2), by which the factor is multiplied at each step
};

class Stage2 {
 public:
  Stage2(Engine& engine, const mpz_class& x, const Pairing& pairing, const Stage2Checkpoint& from, uint64_t b2,
         Pacer& pacer);

  uint64_t covered() const { return covered_; }
  mpz_class product() const { return engine_.value(copies_.front().product); }
  // Processes one block (one giant step), and returns the number of products that it took. If the pacer throws, the
  // product still covers what covered() says, but the stage cannot go on.
  size_t advance(Pacer& pacer);
  // Checks a value that product() has returned against the second copy, and checks the baby and giant steps too.
  [[nodiscard]] bool check(const mpz_class& product, Pacer& pacer) const;
  void inject_fault(InjectedFault& fault);

 private:
  // Each copy has its own PairingPlan, since an error in the host's memory could damage that too.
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
