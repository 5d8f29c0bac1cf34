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
  uint32_t fraction_of(uint32_t word) const { return static_cast<uint32_t>(word * fraction_step >> 32) + 1; }

  uint64_t fraction_step;
  uint32_t wide_below;
  uint32_t narrow_width;
};

template <typename Item, size_t Words = run>
using ForEachPlace = std::array<std::array<Item, Words>, runs>;

// kernels/fp64_words.cl
struct Fp64Places {
  struct Weight {
    Weight() = default;
    Weight(const IrrationalBase& base, uint32_t word, uint32_t growth = 1);
    double forward = 0, inverse = 0;
  };
  explicit Fp64Places(const IrrationalBase& base);
  static std::vector<Weight> table(const IrrationalBase& base, const Plan& plan);

  ForEachPlace<Weight> weight;
  ForEachPlace<uint32_t, run + 1> wraps_above, rounder_high;
};

// kernels/integer_words.cl
struct IntegerPlaces {
  struct Weight {
    Weight() = default;
    // With a growth, it is the second term of a sum, whose forward exponent is one too low.
    Weight(const IrrationalBase& base, uint32_t word, uint32_t growth = 0);
    std::array<uint32_t, 2> forward{}, inverse{};
  };
  explicit IntegerPlaces(const IrrationalBase& base);
  static std::vector<Weight> table(const IrrationalBase& base, const Plan& plan);

  ForEachPlace<Weight> weight;
  ForEachPlace<uint32_t> fraction;
};

// kernels/carry.cl
struct Affine {
  Affine(const IrrationalBase& base, const gimpsd::Affine& affine);
  int32_t factor;
  uint32_t word;
  int64_t amount;
};

// The Watch, read as floats. Throws DeviceError if it says that a work-group gave up.
size_t floats_in_watch(const Matrix& matrix);
Accuracy accuracy_from(std::span<const float> watch, const Matrix& matrix);

// kernels/compare.cl
uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace gimpsd::opencl::arguments
