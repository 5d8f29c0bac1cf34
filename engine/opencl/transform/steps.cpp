#include "engine/opencl/transform/steps.h"

#include <functional>
#include <numeric>

#include "engine/opencl/transform/number_field.h"

namespace gimpsd::opencl {
namespace {

int64_t product(std::span<const uint32_t> radices) {
  return std::accumulate(radices.begin(), radices.end(), int64_t{1}, std::multiplies{});
}

// The frequency that forward stages of these radices leave at a position.
Ratio frequency_at(int64_t position, std::span<const uint32_t> radices) {
  Ratio frequency;
  int64_t unit = product(radices);
  for (const uint32_t radix : radices) {
    unit /= radix;
    frequency = frequency.then({position / unit % radix, radix});
  }
  return frequency;
}

// The frequency of a stored row, as kernels/layout/matrix.cl orders them.
Ratio row_frequency(const Matrix& matrix, uint32_t row) {
  const Shape shape = matrix.column_shape();
  const uint32_t rest = matrix.height / shape.back();
  return frequency_at(row % rest * shape.back() + row / rest, shape);
}

}  // namespace

int64_t line_factor(const Plan& plan) {
  const int64_t odd = plan.matrix.odd_factor(), twos = plan.matrix.points() / odd;
  int64_t factor = 1;
  while (plan.field->traits.has_real_odd_roots && factor % odd != 0) factor += twos;
  return factor;
}

Steps::Steps(const Plan& plan, Pass pass, Direction direction)
    : pass_(pass),
      is_forward_(direction == Direction::forward),
      // The row pass leaves signed frequencies for the pass after it.
      is_signed_(!is_forward_ && pass == (plan.matrix.depth > 1 ? Pass::middle : Pass::columns)) {
  const Matrix& m = plan.matrix;
  shape_ = pass == Pass::columns ? m.column_shape() : pass == Pass::rows ? plan.row_shape() : Shape{m.depth};
  if (is_forward_ && pass != Pass::columns) {
    const uint32_t depth = pass == Pass::rows ? m.depth : 1, count = pass == Pass::rows ? m.row_groups() : m.height;
    for (uint32_t l = 0; l < count; ++l) lines_.push_back(row_frequency(m, l % m.height).then({l / m.height, depth}));
  }
  if (!is_forward_ && pass != Pass::rows) {
    const uint32_t count = pass == Pass::columns ? m.columns() : m.width, odd = plan.odd_part();
    for (uint32_t twist = 0; twist < count / odd; ++twist) lines_.push_back({twist / 8 * 8 * odd + twist % 8, count});
  }
  for (const int64_t factor = line_factor(plan); Ratio& line : lines_) line.value *= factor;
}

std::span<const uint32_t> Steps::earlier(size_t step) const {
  return is_forward_ ? std::span(shape_).first(step) : std::span(shape_).last(step);
}

int64_t Steps::classes(size_t step) const { return product(earlier(step)); }

Ratio Steps::known(size_t step, Ratio line, int64_t of_class) const {
  return line.then(is_forward_ ? frequency_at(of_class, earlier(step)) : Ratio{of_class, classes(step)});
}

Ratio Steps::angle(size_t step, Ratio known, int64_t n) const {
  const int64_t r = radix(step), power = takes_signed(step) && 2 * n >= r ? n - r : n;
  return {(is_forward_ ? -power : power) * known.value, known.range * r};
}

}  // namespace gimpsd::opencl
