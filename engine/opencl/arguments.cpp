#include "engine/opencl/arguments.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "engine/math/numbers.h"
#include "engine/opencl/fields.h"
#include "engine/opencl/odd_part.h"

namespace gimpsd::opencl::arguments {
namespace {

// An entry for each work-item, and then one for each column pair.
template <typename Weight>
std::vector<Weight> weight_table(const IrrationalBase& base, const Plan& plan) {
  const Matrix& matrix = plan.matrix;
  const OddPart odd_part(plan);
  std::vector<Weight> table;
  table.reserve(matrix.column_group() + matrix.columns() / 2);
  for (uint32_t t = 0; t < matrix.column_group(); ++t) table.emplace_back(base, 2 * matrix.columns() * t);
  for (uint32_t g = 0; g < matrix.columns() / 2; ++g) {
    table.emplace_back(base, 2 * odd_part.first_point(2 * g), matrix.points());
  }
  return table;
}

}  // namespace

Base::Base(const IrrationalBase& base)
    : fraction_step(low64((mpz_class(base.fraction(1)) << 64) / base.length + 1)),
      wide_below(static_cast<uint32_t>((uint64_t{base.p % base.length} << 32) / base.length)),
      narrow_width(base.p / base.length) {}

Fp64Places::Weight::Weight(const IrrationalBase& base, uint32_t word, uint32_t growth) {
  const long double exact = std::exp2(static_cast<long double>(base.fraction(word)) / base.length);
  forward = static_cast<double>(exact);
  inverse = static_cast<double>(1 / (exact * growth));
}

Fp64Places::Fp64Places(const IrrationalBase& base) {
  const Base argument(base);
  for (uint32_t i = 0; i < runs; ++i) {
    const uint32_t first = base.length / runs * i;
    for (uint32_t j = 0; j <= run; ++j) {
      const auto bit = static_cast<int>(base.first_bit(first + j) - base.first_bit(first));
      wraps_above[i][j] = ~argument.fraction_of(first + j);
      rounder_high[i][j] = static_cast<uint32_t>(std::bit_cast<uint64_t>(std::ldexp(0x1.8p52, bit)) >> 32);
      if (j == run) break;
      Weight& scaled = weight[i][j] = Weight(base, first + j);
      scaled.forward = std::ldexp(scaled.forward, -bit), scaled.inverse = std::ldexp(scaled.inverse, bit);
    }
  }
}

std::vector<Fp64Places::Weight> Fp64Places::table(const IrrationalBase& base, const Plan& plan) {
  return weight_table<Weight>(base, plan);
}

// The exponent is fraction / length, modulo the order of 2.
IntegerPlaces::Weight::Weight(const IrrationalBase& base, uint32_t word, uint32_t growth) {
  for (size_t k = 0; const uint32_t order : Gaussian::prime_bits) {
    uint32_t exponent = 0;
    while (exponent * (base.length % order) % order != base.fraction(word) % order) ++exponent;
    forward[k] = (exponent + order - (growth > 0 ? 1 : 0)) % order;
    inverse[k++] = (2 * order - exponent - (growth > 0 ? std::countr_zero(growth) : 0)) % order;
  }
}

IntegerPlaces::IntegerPlaces(const IrrationalBase& base) {
  const Base argument(base);
  for (uint32_t i = 0; i < runs; ++i) {
    for (uint32_t j = 0; j < run; ++j) {
      const uint32_t word = base.length / runs * i + j;
      weight[i][j] = Weight(base, word, 1);
      fraction[i][j] = argument.fraction_of(word);
    }
  }
}

std::vector<IntegerPlaces::Weight> IntegerPlaces::table(const IrrationalBase& base, const Plan& plan) {
  return weight_table<Weight>(base, plan);
}

Affine::Affine(const IrrationalBase& base, const gimpsd::Affine& affine)
    : factor(affine.factor),
      word(base.word_holding(affine.shift)),
      amount(int64_t{affine.addend} << (affine.shift - base.first_bit(word))) {}

size_t floats_in_watch(const Matrix& matrix) { return 2 + 2 * matrix.column_group() + matrix.columns(); }

// An error above 0.5 looks like one below it, but it does not come alone: the others are then large as well.
Accuracy accuracy_from(std::span<const float> watch, const Matrix& matrix) {
  if (std::bit_cast<uint32_t>(watch.front()) != 0) throw DeviceError("a work-group waited in vain for another");
  const size_t group = matrix.column_group();
  const float max_roundoff = std::ranges::max(watch.subspan(2, group));
  const float max_carry = std::ranges::max(watch.subspan(2 + group, group));
  double sum = 0, count = 0;
  for (size_t i = 2 + 2 * group; i < watch.size(); i += 2) sum += watch[i], count += watch[i + 1];
  const double mean = count > 0 ? std::sqrt(sum / count) : 0;
  return {.max_roundoff = max_roundoff,
          .mean_roundoff = mean,
          .max_carry = static_cast<uint64_t>(max_carry),
          .failed = max_roundoff > 0.48 || mean > 0.1};
}

uint64_t checksum(std::span<const std::byte> bytes) {
  uint32_t plain = 0, weighted = 0;
  for (uint32_t i = 0, word = 0; i < bytes.size() / sizeof word; ++i) {
    std::memcpy(&word, &bytes[i * sizeof word], sizeof word);
    plain += word, weighted += word * (2 * i + 1);
  }
  return uint64_t{weighted} << 32 | plain;
}

}  // namespace gimpsd::opencl::arguments
