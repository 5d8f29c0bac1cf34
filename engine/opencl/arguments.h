// The structures that the kernels take, as the host fills them in. The files named here say what the fields mean.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/engine.h"
#include "engine/opencl/digits.h"
#include "engine/opencl/plan.h"

namespace gimpsd::opencl::arguments {

constexpr uint32_t runs = 8, run = 4;

// kernels/digits.cl
struct Base {
  explicit Base(const IrrationalBase& base);
  uint64_t fraction_step;
  uint32_t wide_below;
  uint32_t narrow_width;
};

// kernels/fp64_words.cl
struct Weight {
  double forward, inverse;
};
struct Places {
  explicit Places(const IrrationalBase& base);
  std::array<std::array<Weight, run>, runs> weight;
  std::array<std::array<uint32_t, run + 1>, runs> wraps_above, rounder_high;
};
std::vector<Weight> weight_table(const IrrationalBase& base, const Matrix& matrix);

// kernels/carry.cl
struct Affine {
  Affine(const IrrationalBase& base, const gimpsd::Affine& affine);
  int32_t factor;
  uint32_t word;
  int64_t amount;
};

struct Watch {
  float max_roundoff, max_carry;
  uint32_t gave_up, next_ticket;
};
struct SquaredRoundoff {  // one for each column pair follows the Watch
  float sum, count;
};
Accuracy accuracy_from(const Watch& watch, std::span<const SquaredRoundoff> samples);

// kernels/compare.cl
uint64_t checksum(std::span<const int32_t> words);

}  // namespace gimpsd::opencl::arguments
