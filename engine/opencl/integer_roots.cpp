#include <fmt/format.h>

#include <bit>
#include <utility>

#include "engine/opencl/roots.h"

namespace gimpsd::opencl {
namespace {

constexpr int64_t tile = 4;  // TILE in kernels/integer_roots.cl, which explains the layout

struct TableBuilder {
  const Steps& steps;
  FieldRoots unity;
  Gaussian inverse_of_odd_factor;
  std::vector<PackedRoot> table;

  Gaussian power(size_t step, Known line, int64_t of_class, uint32_t n) const {
    const Known angle = steps.angle(step, steps.known(step, line, of_class), n);
    return unity(angle.value, angle.range);
  }
  bool takes_last_twist(size_t step) const { return step == 0 && steps.count() > 1 && !steps.lines().empty(); }

  Gaussian root(size_t step, Known line, int64_t of_class, uint32_t n) const {
    if (takes_last_twist(step)) {
      return power(step, line, 0, n) * power(steps.count() - 1, line, 0, static_cast<uint32_t>(of_class));
    }
    // No weight can undo the growth by an odd factor.
    const Gaussian w = power(step, line, of_class, n);
    return steps.is_forward() || std::has_single_bit(steps.radix(step)) ? w : w * inverse_of_odd_factor;
  }

  void append_step(size_t step, Known line) {
    const uint32_t radix = steps.radix(step);
    const int64_t classes = takes_last_twist(step) ? steps.radix(steps.count() - 1) : steps.classes(step);
    for (int64_t first = 0; first < classes; first += tile) {
      for (uint32_t slot = 0; slot < radix; ++slot) {
        // In the order of the arranged points: radix 16 has the even ones first, and an inverse takes them in reverse.
        const uint32_t place = radix == 16 ? slot % 8 * 2 + slot / 8 : slot;
        const uint32_t n = steps.is_forward() ? place : (radix - place) % radix;
        for (int64_t c = first; c < first + tile; ++c) table.emplace_back(root(step, line, c % classes, n));
      }
    }
  }
};

std::string as_scalar(const Gaussian& real) {
  const PackedRoot k(real);
  return fmt::format("(Scalar)({}, {})", fmt::join(k.x_plus_y, ", "), k.twice_narrow[0]);
}

}  // namespace

std::vector<PackedRoot> integer_roots(const Plan& plan, const Steps& steps) {
  TableBuilder builder{steps, FieldRoots(plan.matrix.points()), Gaussian::inverse_of(plan.matrix.odd_factor()), {}};
  for (size_t step = 0; step < steps.count(); ++step) builder.append_step(step, {});
  for (const Known line : steps.lines()) {
    builder.append_step(0, line);
    for (size_t step = 1; step + 1 < steps.count(); ++step) builder.append_step(step, line);
  }
  return builder.table;
}

std::string integer_root_macros(const Plan& plan) {
  const Matrix& matrix = plan.matrix;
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
  return text + "\n";
}

}  // namespace gimpsd::opencl
