// The traits of a number field: all that the planner and the passes need to know about the numbers in which a transform
// works. Each field implements this in engine/opencl/fields/, and has its kernels in kernels/fields/.
// docs/internals/adding-an-arithmetic.md lists what a new one needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/arithmetic.h"
#include "engine/opencl/transform/irrational_base.h"
#include "engine/opencl/transform/steps.h"

namespace gimpsd::opencl {

// A table or a structure in the layout that a field's kernels expect.
using Bytes = std::vector<std::byte>;

template <typename Item>
Bytes bytes_of(std::span<const Item> items) {
  return {std::as_bytes(items).begin(), std::as_bytes(items).end()};
}

struct FieldTraits {
  Arithmetic arithmetic;
  bool needs_fp64;
  // The bytes of each component of a point. A buffer holds all the first components, then all the second.
  std::vector<uint32_t> component_bytes;
  uint32_t digit_bytes;  // 4 or 8, for a word on its way between the host and the device
  // Whether its roots of unity of odd order are real. An odd factor of the length then needs no twiddles (odd_part.h).
  bool has_real_odd_roots;
  // Whether a plan's `roots` variant changes the kernels. If not, every plan says `roots=mixed`.
  bool can_compute_twiddles;
  // Whether its passes are so long that instructions limit their speed, and two would crowd a GPU's instruction cache.
  bool has_long_code;
  // Whether its twiddles need the L1 cache that `exchange=whole` would take away on a GPU.
  bool needs_l1_cache;
};

class NumberField {
 public:
  explicit NumberField(FieldTraits field_traits) : traits(std::move(field_traits)) {}
  virtual ~NumberField() = default;

  // For the planner.
  virtual bool has_roots_of_order(uint32_t radix) const = 0;
  virtual uint32_t first_row_radix(const Matrix& matrix) const = 0;  // the matrix's radix, or 18 in place of 9
  virtual double most_bits_per_word(const Plan& plan) const = 0;     // for a whole test to be likely to succeed
  virtual double imbalance(const Plan& plan) const = 0;  // ranks the matrices of one length; the least is the fastest

  // For the kernels.
  virtual std::string_view kernel_source() const = 0;
  virtual std::string kernel_macros(const Plan& plan) const = 0;  // those that only this field's kernels use
  virtual Bytes twiddles(const Plan& plan, const Steps& steps) const = 0;
  // The roots of unity of these angles, each over the divisor, as plain Twiddles. Every range must divide `order`.
  virtual Bytes roots(std::span<const Ratio> angles, uint32_t order, uint32_t divisor) const = 0;
  virtual Bytes weights(const Plan& plan, const IrrationalBase& base) const = 0;
  virtual Bytes run_table(const IrrationalBase& base) const = 0;

  const FieldTraits traits;
};

}  // namespace gimpsd::opencl
