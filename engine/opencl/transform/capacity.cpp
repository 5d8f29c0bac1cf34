#include "engine/opencl/transform/capacity.h"

#include <algorithm>
#include <cmath>

#include "engine/opencl/transform/number_field.h"

namespace gimpsd::opencl {

double most_bits_per_word(const Plan& plan) {
  const double most = plan.field->most_bits_per_word(plan);
  return plan.carry == Carry::bits32 ? std::min(most, most_bits_with_short_carries(plan.matrix)) : most;
}

// The largest carry of a whole test is about 2^(bits + 1.1) times the root of the length.
double most_bits_with_short_carries(const Matrix& matrix) { return 31 - 1.1 - std::log2(matrix.length()) / 2; }

double least_bits_per_word(const Plan& plan) {
  const double log_length = std::log2(plan.matrix.length());
  return plan.carry == Carry::split ? 2 + log_length / 5 : 1 + log_length / 2;
}

}  // namespace gimpsd::opencl
