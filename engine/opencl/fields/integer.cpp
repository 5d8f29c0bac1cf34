// The integer field: a number-theoretic transform (NTT) in GF(q^2) for both q = 2^61 - 1 and q = 2^31 - 1, for cards
// with little or no FP64.
#include <bit>
#include <cmath>

#include "engine/opencl/fields/all_fields.h"
#include "engine/opencl/fields/gaussian.h"
#include "engine/opencl/fields/integer_twiddles.h"
#include "engine/opencl/transform/arguments.h"
#include "engine/opencl/transform/weights.h"
#include "kernels/source.h"

namespace gimpsd::opencl {
namespace {

// These two structures are declared in kernels/fields/integer/words.cl, which says what their fields mean.
struct Weight {
  Weight() = default;
  // Modulo each prime the weight is 2^(fraction / length), where the division is modulo the order of 2. A weight with a
  // `growth` will be multiplied by another, and for that its forward exponent is stored one too low.
  Weight(const IrrationalBase& base, uint32_t word, uint32_t growth = 0) {
    for (size_t k = 0; const uint32_t order : Gaussian::prime_bits) {
      uint32_t exponent = 0;
      while (exponent * (base.length % order) % order != base.fraction(word) % order) ++exponent;
      forward[k] = (exponent + order - (growth > 0 ? 1 : 0)) % order;
      inverse[k++] = (2 * order - exponent - (growth > 0 ? std::countr_zero(growth) : 0)) % order;
    }
  }

  std::array<uint32_t, 2> forward{}, inverse{};
};

struct RunTable {
  explicit RunTable(const IrrationalBase& base) {
    const arguments::Base argument(base);
    for (uint32_t i = 0; i < runs; ++i) {
      for (uint32_t j = 0; j < run; ++j) {
        const uint32_t word = base.length / runs * i + j;
        weight[i][j] = Weight(base, word, 1);
        fraction[i][j] = argument.fraction_of(word);
      }
    }
  }

  ByRunAndWord<Weight> weight;
  ByRunAndWord<uint32_t> fraction{};
};

class IntegerField final : public NumberField {
 public:
  IntegerField()
      : NumberField({.arithmetic = Arithmetic::integer,
                     .needs_fp64 = false,
                     .component_bytes = {16, 8},
                     .digit_bytes = 8,
                     .has_real_odd_roots = true,
                     .can_compute_twiddles = false,
                     .has_long_code = true,
                     .needs_l1_cache = true}) {}

  // Modulo 2^31 - 1 there are no roots of order 5 or 13.
  bool has_roots_of_order(uint32_t radix) const override { return 16 * 9 * 7 * 11 % radix == 0; }

  // Radix 18 gains wherever two more stages follow it.
  uint32_t first_row_radix(const Matrix& matrix) const override {
    return matrix.radix() == 9 && matrix.width > 144 ? 18 : matrix.radix();
  }

  // The words of a square are normally distributed, with a standard deviation of at most 0.265 4^bits sqrt(length). The
  // limit keeps 8.1 deviations within 2^91, which is half the product of the primes.
  double most_bits_per_word(const Plan& plan) const override { return 44.95 - std::log2(plan.matrix.length()) / 4; }

  // It is fastest with a square or tall matrix, or with a wide one if the odd factor is a dimension of its own. Rows
  // in work-groups of 288 have fewer registers, and spill.
  double imbalance(const Plan& plan) const override {
    const double wideness = std::log2(plan.matrix.width) - std::log2(plan.matrix.height);
    return std::abs(wideness + (plan.odd_part() > 1 ? -0.25 : 0.25)) + (plan.row_group() == 288 ? 0.25 : 0);
  }

  std::string_view kernel_source() const override { return kernels::integer_source(); }
  std::string kernel_macros(const Plan& plan) const override { return integer_twiddle_macros(plan); }
  Bytes twiddles(const Plan& plan, const Steps& steps) const override { return integer_twiddles(plan, steps); }
  Bytes roots(std::span<const Ratio> angles, uint32_t order, uint32_t divisor) const override {
    return integer_roots(angles, order, divisor);
  }
  Bytes weights(const Plan& plan, const IrrationalBase& base) const override {
    return weight_table<Weight>(plan, base);
  }
  Bytes run_table(const IrrationalBase& base) const override { return bytes_of<RunTable>(std::array{RunTable(base)}); }
};

}  // namespace

const NumberField& integer_field() {
  static const IntegerField field;
  return field;
}

}  // namespace gimpsd::opencl
