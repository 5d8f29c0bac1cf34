#include "engine/opencl/capacity.h"

#include <algorithm>
#include <cmath>

namespace gimpsd::opencl {

double most_bits_per_word(const Plan& plan) {
  const double log_length = std::log2(plan.matrix.length());
  const double by_roundoff = 18.1 - 0.27 * (log_length - 23);
  const double by_carry = 31 - 1.1 - log_length / 2;
  return plan.carry == Carry::bits32 ? std::min(by_roundoff, by_carry) : by_roundoff;
}

double least_bits_per_word(const Plan& plan) {
  const double log_length = std::log2(plan.matrix.length());
  return plan.carry == Carry::split ? 2 + log_length / 5 : 1 + log_length / 2;
}

}  // namespace gimpsd::opencl
