// The structures that the kernels take or fill, as the host sees them. The file named beside each explains its fields.
#pragma once

#include <cstdint>
#include <span>

#include "engine/engine.h"
#include "engine/opencl/transform/irrational_base.h"
#include "engine/opencl/transform/plan.h"

namespace gimpsd::opencl::arguments {

// kernels/layout/digits.cl
struct Base {
  explicit Base(const IrrationalBase& base);
  uint32_t fraction_of(uint32_t word) const { return static_cast<uint32_t>(word * fraction_step >> 32) + 1; }

  uint64_t fraction_step;
  uint32_t big_below;
  uint32_t little_width;
};

// kernels/carry/carry.cl
struct Affine {
  Affine(const IrrationalBase& base, const gimpsd::Affine& affine);
  int32_t factor;
  uint32_t word;
  int64_t amount;
};

// Reads the ErrorRecord of kernels/carry/carry.cl. Throws DeviceError if it says that a work-group timed out.
size_t floats_in_error_record(const Matrix& matrix);
Accuracy accuracy_from(std::span<const float> record, const Matrix& matrix);

// kernels/passes/compare.cl
uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace gimpsd::opencl::arguments
