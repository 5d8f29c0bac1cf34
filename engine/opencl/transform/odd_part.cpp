#include "engine/opencl/transform/odd_part.h"

#include <functional>
#include <numeric>

namespace gimpsd::opencl {

OddPart::OddPart(const Plan& plan)
    : matrix_(plan.matrix), shape_(plan.row_shape()), factor_(plan.odd_part()), line_factor_(line_factor(plan)) {
  if (factor_ == 1) return;
  const uint32_t twos = matrix_.points() / factor_;
  while (step_ / 8 % factor_ != 1) step_ += twos;
  // The first stage is a DFT of the whole radix, so between odd digits its angle is that of 1 / A modulo B.
  while (odd_unit_ * (step_ / twos) * (shape_.front() / factor_) % factor_ != 1) odd_unit_ += twos;
}

uint32_t OddPart::first_point(uint32_t column) const {
  const uint32_t columns = matrix_.columns(), steps = column / 8 % factor_ * step_;
  return (column + (steps + columns - 1 - column) / columns * columns) % matrix_.points();
}

int64_t OddPart::stride(size_t stage) const {
  return std::accumulate(shape_.begin() + static_cast<ptrdiff_t>(stage) + 1, shape_.end(), 1U, std::multiplies{});
}

// What a stage's output digit adds to the frequency modulo M / B, as a multiple of B.
int64_t OddPart::even_frequency(size_t stage, int64_t digit) const {
  const int64_t lines = int64_t{matrix_.height} * matrix_.depth;
  const int64_t units =
      stage == 0 ? digit * factor_ % (shape_.front() / factor_) : digit * (matrix_.width / factor_ / stride(stage - 1));
  return line_factor_ * lines * units % matrix_.points();
}

Ratio OddPart::forward_angle(size_t stage, int64_t line, int64_t of_class, int64_t n) const {
  int64_t frequency = line % matrix_.points();
  for (size_t earlier = stage; earlier-- > 0; of_class /= shape_[earlier]) {
    const int64_t digit = of_class % shape_[earlier];
    frequency += even_frequency(earlier, digit) + (earlier == 0 ? odd_unit_ * digit : 0);
  }
  return {-frequency * n * (stage + 1 == shape_.size() ? 1 : factor_ * stride(stage)), matrix_.points()};
}

Ratio OddPart::inverse_angle(size_t stage, int64_t of_class, int64_t n) const {
  return {even_frequency(stage, n) * (of_class / 8 * 8 * factor_ + of_class % 8), matrix_.points()};
}

Ratio OddPart::odd_angle(int64_t odd_digit, int64_t low) const {
  return {odd_unit_ * odd_digit * low, matrix_.points()};
}

}  // namespace gimpsd::opencl
