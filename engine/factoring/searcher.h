// Trial factoring's view of a device. A factor of M = 2^p - 1 is f = 2 k p + 1. The k fall into classes modulo 4620,
// and a device searches a window of one class at a time.
#pragma once

#include <gmpxx.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace gimpsd::factoring {

constexpr uint32_t classes = 4 * 3 * 5 * 7 * 11;
constexpr unsigned most_bits = 95;
constexpr uint32_t deepest_sieve = 1 << 23;  // No searcher sieves with a greater prime.

// Consecutive candidates of a class.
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
  // The candidates that divide M, in any order. Those with a small factor of their own may be left out.
  std::vector<mpz_class> hits;
  // With the count of candidates that were in fact sieved out or tested, as they were counted on the way.
  Window covered;
};

// Every call may throw DeviceError.
class Searcher {
 public:
  virtual ~Searcher() = default;
  virtual std::string method() const = 0;
  virtual Searched search(const Window& window) = 0;
};

// The hits, or a DeviceError unless the search covered just this window.
std::vector<mpz_class> hits_in(const Window& window, Searched searched);
inline std::vector<mpz_class> search_all(Searcher& searcher, const Window& window) {
  return hits_in(window, searcher.search(window));
}

// The reference: GMP on the host, with a short sieve.
Searched search_plainly(const Window& window);

}  // namespace gimpsd::factoring
