// Works out the angle of every twiddle in one pass, whatever the number field. kernels/fft/stage.cl explains how the
// kernels apply twiddles, and what a step, a class and a line are.
//
// A pass computes the output index K digit by digit: K = line + lines (k_0 + r_0 (k_1 + ...)). Here `line` is the part
// that earlier passes have computed, `lines` is its range, and k_i is the output of step i, whose radix is r_i. A step
// of radix r, before which K is known modulo P, multiplies its input n by w^n, where w = exp(-+2 pi i K / (P r)). For
// example, the second step of a forward FFT of 8 x 16 points knows K = k_0 modulo 8, so w = exp(-2 pi i k_0 / 128).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/opencl/transform/plan.h"

namespace gimpsd::opencl {

// `value` out of `range`. It is either an output index modulo the range in which it is known so far, or an angle as a
// fraction of a full turn. then() appends a more significant digit to an index.
struct Ratio {
  int64_t value = 0;
  int64_t range = 1;
  Ratio then(Ratio higher) const { return {value + range * higher.value, range * higher.range}; }
};

// The row pass treats the row of frequency -k as the conjugate of that of k. In GF(q^2) conjugation inverts only the
// roots whose order is a power of two. A line's number matters only modulo that power of two, so it is multiplied by
// this factor, which is 1 modulo the power of two and 0 modulo the odd factor. For complex numbers the factor is 1.
int64_t line_factor(const Plan& plan);

enum class Pass { columns, middle, rows };
enum class Direction { forward, inverse };

class Steps {
 public:
  Steps(const Plan& plan, Pass pass, Direction direction);

  size_t count() const { return shape_.size(); }
  Pass pass() const { return pass_; }
  bool is_forward() const { return is_forward_; }
  const std::vector<Ratio>& lines() const { return lines_; }  // none unless the transform is twisted

  uint32_t radix(size_t step) const { return shape_[is_forward_ ? step : count() - 1 - step]; }
  int64_t classes(size_t step) const;
  Ratio known(size_t step, Ratio line, int64_t of_class) const;

  // Whether the step's input is a signed frequency, so that the upper half of its points stand for negative indices.
  bool takes_signed(size_t step) const { return is_signed_ && step == 0; }
  // The angle of w^n, the twiddle of input n.
  Ratio angle(size_t step, Ratio known, int64_t n) const;

 private:
  std::span<const uint32_t> earlier(size_t step) const;

  Pass pass_;
  Shape shape_;
  bool is_forward_, is_signed_;
  std::vector<Ratio> lines_;
};

}  // namespace gimpsd::opencl
