// A pass that follows others sees the output index K = line + lines (k_0 + r_0 (k_1 + ...)), where `line` is the part
// that they have worked out and `lines` its range. A stage of radix r that knows K modulo P has the shift
// w = exp(-+2 pi i K / (P r)).
#include "engine/opencl/roots.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <span>

namespace gimpsd::opencl {
namespace {

using Precise = std::complex<long double>;

// An output index, as far as it is known: `value` modulo `range`.
struct Known {
  int64_t value = 0;
  int64_t range = 1;
  Known then(Known higher) const { return {value + range * higher.value, range * higher.range}; }
};

int64_t product(std::span<const uint32_t> radices) {
  return std::accumulate(radices.begin(), radices.end(), int64_t{1}, std::multiplies{});
}

// The frequency that forward stages of these radices leave at a position.
Known frequency_at(int64_t position, std::span<const uint32_t> radices) {
  Known frequency;
  int64_t unit = product(radices);
  for (const uint32_t radix : radices) {
    unit /= radix;
    frequency = frequency.then({position / unit % radix, radix});
  }
  return frequency;
}

// The frequency of a stored row, as kernels/matrix.cl orders them.
Known row_frequency(const Matrix& matrix, uint32_t row) {
  const Shape shape = matrix.column_shape();
  const uint32_t rest = matrix.height / shape.back();
  return frequency_at(row % rest * shape.back() + row / rest, shape);
}

// Taking the tangent from the rounded cosine keeps that rounding out of the sine.
std::complex<double> folded(Precise w) {
  const auto cosine = static_cast<double>(w.real());
  return {cosine, static_cast<double>(w.imag() / cosine)};
}

class TableBuilder {
 public:
  // With no lines, the transform is not twisted.
  TableBuilder(const Plan& plan, Shape shape, Direction direction, const std::vector<Known>& lines, bool is_signed)
      : shape_(std::move(shape)),
        is_forward_(direction == Direction::forward),
        is_signed_(is_signed),
        largest_table_(lines.empty() ? INT64_MAX : largest_table(plan.roots)) {
    for (size_t step = 0; step < shape_.size(); ++step) append_step(step, Known{});
    for (const Known line : lines) {
      for (size_t step = 0; step < shape_.size(); ++step) {
        is_computed(step) ? append_deltas(step, line) : append_step(step, line);
      }
    }
  }
  RootTable take() { return std::move(table_); }

 private:
  uint32_t radix(size_t step) const { return shape_[is_forward_ ? step : shape_.size() - 1 - step]; }
  std::span<const uint32_t> earlier(size_t step) const {
    return is_forward_ ? std::span(shape_).first(step) : std::span(shape_).last(step);
  }
  uint32_t root_count(size_t step) const {
    return std::has_single_bit(radix(step)) ? radix(step) / 2 : radix(step) - 1;
  }
  bool is_computed(size_t step) const { return product(earlier(step)) * root_count(step) > largest_table_; }
  Precise root(int64_t k, int64_t n) const { return root_of_unity(is_forward_ ? -k : k, n); }

  // Root e of a shifted DFT, in the order of kernels/dft.cl.
  Precise stage_root(size_t step, uint32_t e, Known known) const {
    if (!std::has_single_bit(radix(step))) return root(known.value * (e + 1), known.range * radix(step));
    const Known at_level = known.then({e - std::bit_floor(e), std::bit_ceil(e + 1)});
    // The top bit of a signed frequency has a negative weight.
    const bool is_sign_bit = is_signed_ && step == 0 && e == 0;
    return root(is_sign_bit ? -at_level.value : at_level.value, 2 * at_level.range);
  }

  void append_step(size_t step, Known line) {
    const int64_t classes = product(earlier(step));
    const bool fold = std::has_single_bit(radix(step)) && !is_computed(step);
    for (uint32_t e = 0; e < root_count(step); ++e) {
      for (int64_t c = 0; c < classes; ++c) {
        const Precise w =
            stage_root(step, e, line.then(is_forward_ ? frequency_at(c, earlier(step)) : Known{c, classes}));
        table_.push_back(fold ? folded(w) : std::complex<double>(w));
      }
    }
  }

  // A line's roots are those of line 0 times a root near 1, which is stored less 1 to keep its precision.
  void append_deltas(size_t step, Known line) {
    for (uint32_t level = 2; level <= radix(step); level *= 2) {
      table_.emplace_back(root(line.value, line.range * product(earlier(step)) * level) - 1.0L);
    }
  }

  Shape shape_;
  bool is_forward_;
  bool is_signed_;
  int64_t largest_table_;
  RootTable table_;
};

}  // namespace

std::complex<long double> root_of_unity(int64_t k, int64_t n) {
  return std::polar(1.0L,
                    2 * std::numbers::pi_v<long double> * static_cast<long double>(k) / static_cast<long double>(n));
}

uint32_t largest_table(Roots roots) { return roots == Roots::computed ? 16 : roots == Roots::mixed ? 128 : 4096; }

RootTable root_table(const Plan& plan, Pass pass, Direction direction) {
  const Matrix& m = plan.matrix;
  const Shape shape = pass == Pass::columns ? m.column_shape() : pass == Pass::rows ? m.row_shape() : Shape{m.depth};
  std::vector<Known> lines;
  if (direction == Direction::forward && pass != Pass::columns) {
    const uint32_t depth = pass == Pass::rows ? m.depth : 1, count = pass == Pass::rows ? m.row_groups() : m.height;
    for (uint32_t l = 0; l < count; ++l) lines.push_back(row_frequency(m, l % m.height).then({l / m.height, depth}));
  }
  if (direction == Direction::inverse && pass != Pass::rows) {
    const uint32_t count = pass == Pass::columns ? m.columns() : m.width;
    for (uint32_t column = 0; column < count; ++column) lines.push_back({column, count});
  }
  // The row pass leaves signed frequencies for the pass after it.
  const bool is_signed = direction == Direction::inverse && pass == (m.depth > 1 ? Pass::middle : Pass::columns);
  return TableBuilder(plan, shape, direction, lines, is_signed).take();
}

}  // namespace gimpsd::opencl
