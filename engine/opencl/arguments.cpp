#include "engine/opencl/arguments.h"

#include <bit>
#include <cmath>

#include "engine/work/numbers.h"

namespace gimpsd::opencl::arguments {
namespace {

Weight weight_of(const IrrationalBase& base, uint32_t word, uint32_t growth = 1) {
  const long double weight = std::exp2(static_cast<long double>(base.fraction(word)) / base.length);
  return {static_cast<double>(weight), static_cast<double>(1 / (weight * growth))};
}

}  // namespace

Base::Base(const IrrationalBase& base)
    : fraction_step(low64((mpz_class(base.fraction(1)) << 64) / base.length + 1)),
      wide_below(static_cast<uint32_t>((uint64_t{base.p % base.length} << 32) / base.length)),
      narrow_width(base.p / base.length) {}

Places::Places(const IrrationalBase& base) {
  const uint64_t fraction_step = Base(base).fraction_step;
  for (uint32_t i = 0; i < runs; ++i) {
    const uint32_t first = base.length / runs * i;
    for (uint32_t j = 0; j <= run; ++j) {
      const auto bit = static_cast<int>(base.first_bit(first + j) - base.first_bit(first));
      wraps_above[i][j] = ~(static_cast<uint32_t>((first + j) * fraction_step >> 32) + 1);
      rounder_high[i][j] = static_cast<uint32_t>(std::bit_cast<uint64_t>(std::ldexp(0x1.8p52, bit)) >> 32);
      const Weight plain = weight_of(base, first + j);
      if (j < run) weight[i][j] = {std::ldexp(plain.forward, -bit), std::ldexp(plain.inverse, bit)};
    }
  }
}

std::vector<Weight> weight_table(const IrrationalBase& base, const Matrix& matrix) {
  std::vector<Weight> table;
  table.reserve(matrix.column_group() + matrix.columns() / 2);
  for (uint32_t t = 0; t < matrix.column_group(); ++t) table.push_back(weight_of(base, 2 * matrix.columns() * t));
  for (uint32_t g = 0; g < matrix.columns() / 2; ++g) table.push_back(weight_of(base, 4 * g, matrix.points()));
  return table;
}

Affine::Affine(const IrrationalBase& base, const gimpsd::Affine& affine)
    : factor(affine.factor),
      word(base.word_holding(affine.shift)),
      amount(int64_t{affine.addend} << (affine.shift - base.first_bit(word))) {}

// An error above 0.5 looks like one below it, but it does not come alone: the others are then large as well.
Accuracy accuracy_from(const Watch& watch, std::span<const SquaredRoundoff> samples) {
  double sum = 0, count = 0;
  for (const SquaredRoundoff& sample : samples) sum += sample.sum, count += sample.count;
  const double mean = count > 0 ? std::sqrt(sum / count) : 0;
  return {.max_roundoff = watch.max_roundoff,
          .mean_roundoff = mean,
          .max_carry = static_cast<uint64_t>(watch.max_carry),
          .failed = watch.max_roundoff > 0.48 || mean > 0.1};
}

uint64_t checksum(std::span<const int32_t> words) {
  uint32_t plain = 0, weighted = 0;
  for (uint32_t odd = 1; const uint32_t word : words) plain += word, weighted += word * odd, odd += 2;
  return uint64_t{weighted} << 32 | plain;
}

}  // namespace gimpsd::opencl::arguments
