// Gives the twiddles of a transform whose odd factor is a dimension of its own, as in the prime-factor algorithm of
// Good and Thomas. That saves most twiddles of a row's first stage. kernels/layout/odd_part.cl is the device's side.
//
// Let M be the number of points, B the odd factor, and RADIX = A B the first radix of a row. Take the point that has
// digit d in that stage, and the position `low` within the later stages. Its index in the whole transform is
//
//     B (d % A) WIDTH / RADIX  +  B (low - low % 8)  +  low % 8  +  (d % B) step()
//
// past that of the row's first point. The last term is a multiple of M / B, and the first two are multiples of B. So
// only `low % 8` and the odd digit of the frequency have a twiddle between them, in a stage that has twiddles anyway.
#pragma once

#include <cstdint>

#include "engine/opencl/transform/plan.h"
#include "engine/opencl/transform/steps.h"

namespace gimpsd::opencl {

class OddPart {
 public:
  explicit OddPart(const Plan& plan);

  uint32_t step() const { return step_; }
  // Where the transform of a column begins: in row 0, if the plan has no odd part.
  uint32_t first_point(uint32_t column) const;

  // The angles of a row's roots, for input digit n of a stage. A class is a Butterfly's `high` or `low`.
  Ratio forward_angle(size_t stage, int64_t line, int64_t of_class, int64_t n) const;
  Ratio inverse_angle(size_t stage, int64_t of_class, int64_t n) const;
  // The angle of the twiddle of odd order that the inverse must apply once it knows `low % 8`.
  Ratio odd_angle(int64_t odd_digit, int64_t low) const;

 private:
  int64_t stride(size_t stage) const;
  int64_t even_frequency(size_t stage, int64_t digit) const;

  Matrix matrix_;
  Shape shape_;
  uint32_t factor_, step_ = 0;
  int64_t line_factor_, odd_unit_ = 0;  // of a frequency
};

}  // namespace gimpsd::opencl
