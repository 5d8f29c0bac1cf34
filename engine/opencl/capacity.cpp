#include "engine/opencl/capacity.h"

#include <algorithm>
#include <cmath>

namespace gimpsd::opencl {

namespace {

// Round-off grows fourfold with each bit of a word. The limit is where its root mean square reaches 0.036.
double most_bits_to_round(const Plan& plan) {
  const double at_8m = plan.roots == Roots::computed ? 18.30 : plan.roots == Roots::mixed ? 18.33 : 18.37;
  return at_8m - 0.27 * (std::log2(plan.matrix.length()) - 23);
}

// A square's coefficients are normal, with a deviation of at most 0.265 4^bits times the root of the length. The limit
// keeps 8.1 deviations within 2^91.
double most_bits_within_primes(const Matrix& matrix) { return 44.95 - std::log2(matrix.length()) / 4; }

}  // namespace

double most_bits_per_word(const Plan& plan) {
  const double most = plan.numbers == Numbers::fp64 ? most_bits_to_round(plan) : most_bits_within_primes(plan.matrix);
  return plan.carry == Carry::bits32 ? std::min(most, most_bits_with_short_carries(plan.matrix)) : most;
}

// The largest carry of a whole test is about 2^(bits + 1.1) times the root of the length.
double most_bits_with_short_carries(const Matrix& matrix) { return 31 - 1.1 - std::log2(matrix.length()) / 2; }

double least_bits_per_word(const Plan& plan) {
  const double log_length = std::log2(plan.matrix.length());
  return plan.carry == Carry::split ? 2 + log_length / 5 : 1 + log_length / 2;
}

}  // namespace gimpsd::opencl
