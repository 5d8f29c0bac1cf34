// The interface through which trial factoring uses a device.
//
// Every factor of M = 2^p - 1 has the form f = 2 k p + 1; for example, M11 = 23 * 89 has k = 1 and k = 4. The k are
// divided into classes modulo 4620. Within a class the candidates f form an arithmetic progression, and a device
// searches one stretch of that progression, a Window, at a time.
#pragma once

#include <gmpxx.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd::factoring {

constexpr uint32_t classes = 4 * 3 * 5 * 7 * 11;
constexpr unsigned most_bits = 95;
constexpr uint32_t deepest_sieve = 1 << 23;  // No searcher sieves with a prime above this.

// Consecutive candidates of one class: first + i step(), for 0 <= i < count.
struct Window {
  uint32_t exponent = 0;
  mpz_class first;
  uint64_t count = 0;

  uint64_t step() const { return uint64_t{2} * classes * exponent; }
  mpz_class at(uint64_t i) const { return first + mpz_class(i) * step(); }
  Window part(uint64_t from, uint64_t at_most) const { return {exponent, at(from), std::min(at_most, count - from)}; }
  bool operator==(const Window&) const = default;
};

struct Searched {
  // The candidates that divide M, in any order. A divisor that itself has a small factor may have been sieved out.
  std::vector<mpz_class> hits;
  // The window that was really searched. Its count is the number of candidates that the searcher counted as sieved out
  // or tested, so work that was silently skipped shows as a smaller count.
  Window covered;
};

// Every call may throw DeviceError.
class Searcher {
 public:
  virtual ~Searcher() = default;
  virtual std::string method() const = 0;
  virtual Searched search(const Window& window) = 0;
};

// Returns the hits. Throws DeviceError unless the search covered exactly this window.
std::vector<mpz_class> hits_in(const Window& window, Searched searched);
inline std::vector<mpz_class> search_all(Searcher& searcher, const Window& window) {
  return hits_in(window, searcher.search(window));
}

// The reference implementation, which uses GMP on the host and sieves only with the primes up to 59.
Searched search_with_gmp(const Window& window);

}  // namespace gimpsd::factoring
