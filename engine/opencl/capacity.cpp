#include "engine/opencl/capacity.h"

#include <algorithm>
#include <cmath>

namespace gimpsd::opencl {

// Round-off grows fourfold with each bit of a word. The limit is where its root mean square reaches 0.036.
double most_bits_per_word(const Plan& plan) {
  const double at_8m = plan.roots == Roots::computed ? 18.30 : plan.roots == Roots::mixed ? 18.33 : 18.37;
  const double by_roundoff = at_8m - 0.27 * (std::log2(plan.matrix.length()) - 23);
  return plan.carry == Carry::bits32 ? std::min(by_roundoff, most_bits_with_short_carries(plan.matrix)) : by_roundoff;
}

// The largest carry of a whole test is about 2^(bits + 1.1) times the root of the length.
double most_bits_with_short_carries(const Matrix& matrix) { return 31 - 1.1 - std::log2(matrix.length()) / 2; }

double least_bits_per_word(const Plan& plan) {
  const double log_length = std::log2(plan.matrix.length());
  return plan.carry == Carry::split ? 2 + log_length / 5 : 1 + log_length / 2;
}

}  // namespace gimpsd::opencl
