#include <fmt/format.h>

#include <bit>
#include <numbers>

#include "engine/opencl/roots.h"

namespace gimpsd::opencl {
namespace {

using Entry = std::complex<double>;

std::complex<long double> precise(Known angle) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * static_cast<long double>(angle.value) /
                              static_cast<long double>(angle.range));
}

// Taking the tangent from the rounded cosine keeps that rounding out of the sine.
Entry folded(std::complex<long double> w) {
  const auto cosine = static_cast<double>(w.real());
  return {cosine, static_cast<double>(w.imag() / cosine)};
}

// The most entries that one line may have of its own for one stage. A larger stage has its roots computed.
// The 17 of a first stage of radix 18 always fit, since only merged roots can be computed.
uint32_t largest_table(const Plan& plan) {
  return plan.roots == Roots::computed ? 17 : plan.roots == Roots::mixed ? 128 : 4096;
}

struct TableBuilder {
  const Plan& plan;
  const Steps& steps;
  std::vector<Entry> table;

  bool is_merged(size_t step) const { return std::has_single_bit(steps.radix(step)); }
  uint32_t root_count(size_t step) const { return is_merged(step) ? steps.radix(step) / 2 : steps.radix(step) - 1; }
  bool is_computed(size_t step) const {
    return !steps.lines().empty() && steps.classes(step) * root_count(step) > largest_table(plan);
  }

  std::complex<long double> root(size_t step, uint32_t e, Known known) const {
    if (!is_merged(step)) return precise(steps.angle(step, known, e + 1));
    const Known at_level = known.then({e - std::bit_floor(e), std::bit_ceil(e + 1)});
    const bool is_negative = steps.is_forward() || (steps.takes_signed(step) && e == 0);
    return precise({is_negative ? -at_level.value : at_level.value, 2 * at_level.range});
  }

  void append_step(size_t step, Known line) {
    for (uint32_t e = 0; e < root_count(step); ++e) {
      for (int64_t c = 0; c < steps.classes(step); ++c) {
        const std::complex<long double> w = root(step, e, steps.known(step, line, c));
        table.push_back(is_merged(step) && !is_computed(step) ? folded(w) : Entry(w));
      }
    }
  }

  // A line's roots are those of line 0 times its own for class 0. Of merged roots, the first of each level will do.
  void append_deltas(size_t step, Known line) {
    for (uint32_t e = 0; e < root_count(step); e = is_merged(step) ? std::bit_ceil(e + 1) : e + 1) {
      table.emplace_back(root(step, e, steps.known(step, line, 0)) - 1.0L);
    }
  }
};

}  // namespace

std::vector<Entry> fp64_roots(const Plan& plan, const Steps& steps) {
  TableBuilder builder{plan, steps, {}};
  for (size_t step = 0; step < steps.count(); ++step) builder.append_step(step, {});
  for (const Known line : steps.lines()) {
    for (size_t step = 0; step < steps.count(); ++step) {
      builder.is_computed(step) ? builder.append_deltas(step, line) : builder.append_step(step, line);
    }
  }
  return builder.table;
}

std::string fp64_root_macros(const Plan& plan) {
  std::string text = "#define RADIX_ROOTS ";
  for (uint32_t e = 0; e < plan.row_radix(); ++e) {
    const Entry w(precise({e, plan.row_radix()}));
    text += fmt::format("(Z)({:a}, {:a}), ", w.real(), w.imag());
  }
  return text + fmt::format("\n#define LARGEST_TABLE {}\n", largest_table(plan));
}

}  // namespace gimpsd::opencl
