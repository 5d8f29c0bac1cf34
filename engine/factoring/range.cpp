#include "engine/factoring/range.h"

#include <algorithm>
#include <numeric>

#include "engine/math/factors.h"

namespace gimpsd::factoring {
namespace {

// The number of k >= 0 in the class with 2 k p + 1 <= f.
mpz_class count_up_to(const mpz_class& f, uint32_t p, uint32_t k_class) {
  return ((f - 1) / (uint64_t{2} * p) + classes - k_class) / classes;
}

// The class's candidates that are yet to be searched are k = k_class + 4620 i, for begin <= i < begin + count.
struct Rest {
  mpz_class begin, count;
};

Rest rest_of(const Range& range, uint32_t k_class, const mpz_class& done) {
  if (!can_hold_factors(range.exponent, k_class)) return {};
  const mpz_class bottom = mpz_class(1) << range.from_bits;
  const mpz_class top = (mpz_class(1) << std::min(range.to_bits, range.exponent - 1));
  const mpz_class begin = count_up_to(bottom, range.exponent, k_class) + done;
  return {begin, std::max<mpz_class>(count_up_to(top, range.exponent, k_class) - begin, 0)};
}

}  // namespace

bool can_hold_factors(uint32_t p, uint32_t k_class) {
  const uint64_t f = uint64_t{2} * k_class * p + 1;
  return (f % 8 == 1 || f % 8 == 7) && std::gcd(f, classes) == 1;
}

std::optional<Window> next_window(const Range& range, Position& position, uint64_t at_most) {
  for (; position.next_class < classes; ++position.next_class, position.done_in_class = 0) {
    const Rest rest = rest_of(range, position.next_class, position.done_in_class);
    if (rest.count == 0) continue;
    const mpz_class k = position.next_class + classes * rest.begin;
    return Window{range.exponent, 2 * k * range.exponent + 1, std::min<mpz_class>(rest.count, at_most).get_ui()};
  }
  return std::nullopt;
}

mpz_class candidates_before(const Range& range, const Position& position) {
  mpz_class count = std::min(position.done_in_class, rest_of(range, position.next_class, 0).count);
  for (uint32_t c = 0; c < position.next_class; ++c) count += rest_of(range, c, 0).count;
  return count;
}

bool is_consistent(const Range& range, const Position& position) {
  const auto is_factor = [&](const mpz_class& f) { return divides_mersenne(f, range.exponent); };
  return position.searched == candidates_before(range, position) && std::ranges::all_of(position.factors, is_factor);
}

double candidates_left(const Range& range, const Position& position) {
  double left = 0;
  for (uint32_t c = position.next_class; c < classes; ++c) {
    left += rest_of(range, c, c == position.next_class ? position.done_in_class : 0).count.get_d();
  }
  return left;
}

}  // namespace gimpsd::factoring
