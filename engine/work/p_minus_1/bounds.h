// Chooses the bounds B1 and B2 of P-1. Higher bounds cost more, but are likelier to find a factor, which makes the
// primality tests unnecessary. The best bounds minimise the expected work of P-1 and those tests together.
#pragma once

#include <cstdint>
#include <functional>

#include "engine/math/factors.h"
#include "engine/work/common/pacer.h"

namespace gimpsd {

// Dickman's function: the chance that a number n has no prime factor above n^(1/u).
double dickman_rho(double u);

// The chance that P-1 finds a factor of M, given that trial factoring found none below 2^bits.
double chance_of_a_factor(uint32_t p, double bits, SmoothBounds bounds);

// The time of one product in each stage, relative to a plain squaring on the same device.
struct ProductCosts {
  double stage_1 = 1;
  double stage_2 = 1;
};
// Times the products on the engine. This takes about half a second, or a dozen products on a slow device.
ProductCosts measure_costs(Engine& engine, const Pacer& pacer);

struct BoundsRequest {
  uint32_t exponent = 0;
  double bits = 0;  // the depth of trial factoring so far; 0: unknown
  double tests_saved = 1;
  SmoothBounds given;                                // bounds that are already fixed; 0: to be chosen
  double stage_1_cost = 1;                           // of an iteration, in squarings
  std::function<double(SmoothBounds)> stage_2_cost;  // of the whole stage, in squarings
};

// The chosen bounds are round numbers. If P-1 is not worth running at all, they are the smallest on offer.
SmoothBounds best_bounds(const BoundsRequest& request);

}  // namespace gimpsd
