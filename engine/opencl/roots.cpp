// A pass that follows others sees the output index K = line + lines (k_0 + r_0 (k_1 + ...)), where `line` is the part
// that they have worked out and `lines` its range. A stage of radix r that knows K modulo P has the shift
// w = exp(-+2 pi i K / (P r)).
#include "engine/opencl/roots.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "engine/opencl/fields.h"

namespace gimpsd::opencl {
namespace {

// An output index, as far as it is known: `value` modulo `range`.
struct Known {
  int64_t value = 0;
  int64_t range = 1;
  Known then(Known higher) const { return {value + range * higher.value, range * higher.range}; }
};

int64_t product(std::span<const uint32_t> radices) {
  return std::accumulate(radices.begin(), radices.end(), int64_t{1}, std::multiplies{});
}

uint32_t odd_part(uint32_t n) { return n >> std::countr_zero(n); }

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

// Each number type gives the k-th power of its root of order n in the forms that its kernels take.
struct Fp64Roots {
  using Entry = std::complex<double>;
  static constexpr bool merged = true;
  static std::complex<long double> precise(int64_t k, int64_t n) {
    return std::polar(1.0L,
                      2 * std::numbers::pi_v<long double> * static_cast<long double>(k) / static_cast<long double>(n));
  }
  static Entry plain(int64_t k, int64_t n) { return Entry(precise(k, n)); }
  static Entry delta(int64_t k, int64_t n) { return Entry(precise(k, n) - 1.0L); }
  // Taking the tangent from the rounded cosine keeps that rounding out of the sine.
  static Entry folded(int64_t k, int64_t n) {
    const std::complex<long double> w = precise(k, n);
    const auto cosine = static_cast<double>(w.real());
    return {cosine, static_cast<double>(w.imag() / cosine)};
  }
};

struct IntegerRoots {
  using Entry = PackedRoot;
  static constexpr bool merged = false;
  FieldRoots exact;
  Entry plain(int64_t k, int64_t n) const { return Entry(exact(k, n)); }
  Entry delta(int64_t k, int64_t n) const { return plain(k, n); }
  Entry shrunk(int64_t k, int64_t n, uint32_t by) const { return Entry(exact(k, n) * Gaussian::inverse_of(by)); }
};

template <typename Unity>
class TableBuilder {
 public:
  // With no lines, the transform is not twisted.
  TableBuilder(Unity unity, const Plan& plan, Shape shape, Direction direction, const std::vector<Known>& lines,
               bool is_signed)
      : unity_(std::move(unity)),
        shape_(std::move(shape)),
        sign_(direction == Direction::forward ? -1 : 1),
        is_signed_(is_signed),
        largest_table_(lines.empty() ? INT64_MAX : largest_table(plan)) {
    for (size_t step = 0; step < shape_.size(); ++step) append_step(step, Known{});
    for (const Known line : lines) {
      for (size_t step = 0; step < shape_.size(); ++step) {
        is_computed(step) ? append_deltas(step, line) : append_step(step, line);
      }
    }
  }
  std::vector<std::byte> bytes() const {
    const auto all = std::as_bytes(std::span(table_));
    return {all.begin(), all.end()};
  }

 private:
  bool is_forward() const { return sign_ < 0; }
  uint32_t radix(size_t step) const { return shape_[is_forward() ? step : shape_.size() - 1 - step]; }
  std::span<const uint32_t> earlier(size_t step) const {
    return is_forward() ? std::span(shape_).first(step) : std::span(shape_).last(step);
  }
  bool is_merged(size_t step) const { return Unity::merged && std::has_single_bit(radix(step)); }
  uint32_t root_count(size_t step) const { return is_merged(step) ? radix(step) / 2 : radix(step) - 1; }
  bool is_computed(size_t step) const { return product(earlier(step)) * root_count(step) > largest_table_; }

  // Root e of a shifted DFT, in the order of kernels/shifted_dft.cl, as a share of a full turn. The top bit of a signed
  // frequency has a negative weight.
  Known angle(size_t step, uint32_t e, Known known) const {
    const bool has_sign = is_signed_ && step == 0;
    if (is_merged(step)) {
      const Known at_level = known.then({e - std::bit_floor(e), std::bit_ceil(e + 1)});
      return {sign_ * (has_sign && e == 0 ? -at_level.value : at_level.value), 2 * at_level.range};
    }
    const int64_t n = e + 1, r = radix(step);
    return {sign_ * known.value * (has_sign && 2 * n >= r ? n - r : n), known.range * r};
  }

  void append_step(size_t step, Known line) {
    const int64_t classes = product(earlier(step));
    for (uint32_t e = 0; e < root_count(step); ++e) {
      for (int64_t c = 0; c < classes; ++c) {
        const auto [k, n] =
            angle(step, e, line.then(is_forward() ? frequency_at(c, earlier(step)) : Known{c, classes}));
        table_.push_back(entry(step, k, n));
      }
    }
  }

  Unity::Entry entry(size_t step, int64_t k, int64_t n) const {
    if constexpr (Unity::merged) {
      if (is_merged(step) && !is_computed(step)) return unity_.folded(k, n);
    } else if (!is_forward() && odd_part(radix(step)) > 1) {
      return unity_.shrunk(k, n, odd_part(radix(step)));  // undoes the growth that no weight can
    }
    return unity_.plain(k, n);
  }

  // A line's roots are those of line 0 times its own for class 0. Of merged roots, the first of each level will do.
  void append_deltas(size_t step, Known line) {
    for (uint32_t e = 0; e < root_count(step); e = is_merged(step) ? std::bit_ceil(e + 1) : e + 1) {
      const auto [k, n] = angle(step, e, line.then({0, product(earlier(step))}));
      table_.push_back(unity_.delta(k, n));
    }
  }

  Unity unity_;
  Shape shape_;
  int64_t sign_;
  bool is_signed_;
  int64_t largest_table_;
  std::vector<typename Unity::Entry> table_;
};

// The row pass conjugates a line to get its opposite, which undoes a twist only if the twist's order is a power of two.
// A line matters just modulo that power, so in the integer fields it stands for its multiple of the odd part too.
int64_t line_factor(const Plan& plan) {
  const int64_t odd = odd_part(plan.matrix.width), twos = plan.matrix.points() / odd;
  int64_t factor = 1;
  while (plan.numbers == Numbers::integer && factor % odd != 0) factor += twos;
  return factor;
}

std::string fp64_macros(uint32_t radix) {
  std::string text = "#define RADIX_ROOTS ";
  for (uint32_t e = 0; e < radix; ++e) {
    const std::complex<double> w = Fp64Roots::plain(e, radix);
    text += fmt::format("(Z)({:a}, {:a}), ", w.real(), w.imag());
  }
  return text + "\n";
}

std::string as_scalar(const Gaussian& real) {
  const PackedRoot k(real);
  return fmt::format("(Scalar)({}, {})", fmt::join(k.x_plus_y, ", "), k.twice_narrow[0]);
}

std::string integer_macros(const Matrix& matrix) {
  const FieldRoots root(matrix.points());
  const Gaussian half = Gaussian::inverse_of(2);
  std::string text = "#define RADIX_ROOTS ";
  for (int64_t e = 0; std::cmp_less(e, matrix.radix()); ++e) {
    const Gaussian w = root(e, matrix.radix()), inverse = root(-e, matrix.radix());
    text +=
        fmt::format("{{{}, {}, {}}}, ", as_scalar((w + inverse) * half), as_scalar((w - inverse) * half), as_scalar(w));
  }
  text += "\n#define SIXTEENTH_ROOTS ";
  for (int64_t e = 0; e < 16; ++e) {
    const PackedRoot w(root(e, 16));
    text += fmt::format("(Root)({}, {}, {}, {}), ", fmt::join(w.y, ", "), fmt::join(w.x_minus_y, ", "),
                        fmt::join(w.x_plus_y, ", "), fmt::join(w.twice_narrow, ", "));
  }
  return text +
         fmt::format("\n#define INVERSE_OF_ODD_GROWTH {}\n", as_scalar(Gaussian::inverse_of(odd_part(matrix.width))));
}

}  // namespace

uint32_t largest_table(const Plan& plan) {
  const uint32_t mixed = plan.numbers == Numbers::fp64 ? 128 : 256;  // an integer stage has twice the roots
  return plan.roots == Roots::computed ? 16 : plan.roots == Roots::mixed ? mixed : 4096;
}

std::vector<std::byte> root_table(const Plan& plan, Pass pass, Direction direction) {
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
  for (const int64_t factor = line_factor(plan); Known& line : lines) line.value *= factor;
  // The row pass leaves signed frequencies for the pass after it.
  const bool is_signed = direction == Direction::inverse && pass == (m.depth > 1 ? Pass::middle : Pass::columns);
  if (plan.numbers == Numbers::fp64) return TableBuilder(Fp64Roots{}, plan, shape, direction, lines, is_signed).bytes();
  return TableBuilder(IntegerRoots{FieldRoots(m.points())}, plan, shape, direction, lines, is_signed).bytes();
}

std::string root_macros(const Plan& plan) {
  return plan.numbers == Numbers::fp64 ? fp64_macros(plan.matrix.radix()) : integer_macros(plan.matrix);
}

}  // namespace gimpsd::opencl
