// Choosing the bounds of P-1: those that leave the least work to expect, counting the tests that a factor would spare.
#pragma once

#include <cstdint>
#include <functional>

#include "engine/math/factors.h"
#include "engine/work/common/pacer.h"

namespace gimpsd {

// Dickman's function: the chance that a number n has no prime factor above n^(1/u).
double dickman_rho(double u);

// The chance of finding a factor of M, if it has none below 2^bits.
double chance_of_a_factor(uint32_t p, double bits, SmoothBounds bounds);

// In squarings, on one device.
struct ProductCosts {
  double stage_1 = 1;
  double stage_2 = 1;
};
// Takes about half a second, or a dozen products.
ProductCosts measure_costs(Engine& engine, const Pacer& pacer);

struct Prospect {
  uint32_t exponent = 0;
  double bits = 0;  // 0: unknown
  double tests_saved = 1;
  SmoothBounds given;                                // each is kept unless it is 0
  double stage_1_cost = 1;                           // of an iteration, in squarings
  std::function<double(SmoothBounds)> stage_2_cost;  // of the whole stage
};

// Round numbers, and the smallest that are in use if P-1 does not pay at all.
SmoothBounds best_bounds(const Prospect& prospect);

}  // namespace gimpsd
