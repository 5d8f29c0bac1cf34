// Which products cover the primes of P-1's stage 2 (Montgomery, 1987).
//
// Take a step D made of small primes. Any larger prime is bD - j or bD + j with j coprime to D, and both of those
// divide (bD)^2 - j^2. So one product, by X^((bD)^2) - X^(j^2), serves two primes if both numbers are prime. Each j
// needs a buffer on the device, and each j past D/2 gives the primes another chance of a partner.
#pragma once

#include <cstdint>
#include <primesieve/iterator.hpp>
#include <set>
#include <vector>

#include "engine/math/factors.h"

namespace gimpsd {

struct Pairing {
  uint32_t step = 2;
  std::vector<uint32_t> offsets;  // the first numbers coprime to the step: at least those up to half of it
};

// The pairing that needs the fewest products with at most so many offsets, though it takes one in any case.
Pairing best_pairing(SmoothBounds bounds, size_t buffers);
// About how many that is, with each difference taken twice for the check. A step from one b or j to the next counts as
// products_in_a_step.
double stage_2_products(SmoothBounds bounds, size_t buffers);
inline constexpr uint64_t products_in_a_step = 3;

// Goes through the primes q with after < q <= last, a block b at a time. None of them may divide the step.
class PairingPlan {
 public:
  PairingPlan(Pairing pairing, uint64_t after, uint64_t last);

  uint64_t centre() const { return centre_; }  // bD, of the block to come
  // That block's products, each as the place of its j among the offsets.
  std::vector<size_t> take_block();
  // The blocks that were taken cover all primes up to this.
  uint64_t covered() const;

 private:
  Pairing pairing_;
  uint64_t last_;
  uint64_t centre_;
  primesieve::iterator primes_;
  uint64_t unseen_;          // the least prime that no block has reached
  std::set<uint64_t> open_;  // reached, but not covered
};

}  // namespace gimpsd
