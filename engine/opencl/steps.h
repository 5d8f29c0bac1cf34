// The steps of one transform, and the angles of their roots. kernels/shifted_dft.cl is the device's side.
//
// A pass that follows others sees the output index K = line + lines (k_0 + r_0 (k_1 + ...)), where `line` is the part
// that they have worked out and `lines` its range. A stage of radix r that knows K modulo P has the shift
// w = exp(-+2 pi i K / (P r)).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/opencl/plan.h"

namespace gimpsd::opencl {

// `value` modulo `range`: an output index as far as it is known, or an angle as a share of a full turn.
struct Known {
  int64_t value = 0;
  int64_t range = 1;
  Known then(Known higher) const { return {value + range * higher.value, range * higher.range}; }
};

// The row pass conjugates a line to get its opposite, which undoes a twist only if the twist's order is a power of two.
// A line matters just modulo that power, so in the integer fields it stands for this multiple, which the odd factor
// divides.
int64_t line_factor(const Plan& plan);

enum class Pass { columns, middle, rows };
enum class Direction { forward, inverse };

class Steps {
 public:
  Steps(const Plan& plan, Pass pass, Direction direction);

  size_t count() const { return shape_.size(); }
  Pass pass() const { return pass_; }
  bool is_forward() const { return is_forward_; }
  const std::vector<Known>& lines() const { return lines_; }  // none unless the transform is twisted

  uint32_t radix(size_t step) const { return shape_[is_forward_ ? step : count() - 1 - step]; }
  int64_t classes(size_t step) const;
  Known known(size_t step, Known line, int64_t of_class) const;

  // The top bit of a signed frequency has a negative weight.
  bool takes_signed(size_t step) const { return is_signed_ && step == 0; }
  // The angle of the shift's n-th power.
  Known angle(size_t step, Known known, int64_t n) const;

 private:
  std::span<const uint32_t> earlier(size_t step) const;

  Pass pass_;
  Shape shape_;
  bool is_forward_, is_signed_;
  std::vector<Known> lines_;
};

}  // namespace gimpsd::opencl
