// The odd factor of an integer length, as a dimension of its own. kernels/odd_part.cl is the device's side.
//
// With M points and the odd factor B, the point that a row holds at digit d of its first stage and at `low` below it is
//
//     B (d % A) WIDTH / RADIX  +  B (low - low % 8)  +  low % 8  +  (d % B) step()
//
// past the row's first, where RADIX = A B. The last term is a multiple of M / B, and the first two are multiples of B.
// So only `low % 8` meets the odd digit of a frequency in a root, in a stage that has roots anyway.
#pragma once

#include <cstdint>

#include "engine/opencl/plan.h"
#include "engine/opencl/steps.h"

namespace gimpsd::opencl {

class OddPart {
 public:
  explicit OddPart(const Plan& plan);

  uint32_t step() const { return step_; }
  // Where the transform of a column begins: in row 0, if the plan has no odd part.
  uint32_t first_point(uint32_t column) const;

  // The angles of a row's roots, for input digit n of a stage. A class is a Butterfly's `high` or `low`.
  Known forward_angle(size_t stage, int64_t line, int64_t of_class, int64_t n) const;
  Known inverse_angle(size_t stage, int64_t of_class, int64_t n) const;
  // What the inverse has to add, once it knows `low % 8`.
  Known odd_angle(int64_t odd_digit, int64_t low) const;

 private:
  int64_t stride(size_t stage) const;
  int64_t even_frequency(size_t stage, int64_t digit) const;

  Matrix matrix_;
  Shape shape_;
  uint32_t factor_, step_ = 0;
  int64_t line_factor_, odd_unit_ = 0;  // of a frequency
};

}  // namespace gimpsd::opencl
