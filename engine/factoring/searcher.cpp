#include "engine/factoring/searcher.h"

#include <memory>

#include "engine/device.h"
#include "engine/work/factors.h"

namespace gimpsd::factoring {
namespace {

class PlainSearcher final : public Searcher {
 public:
  std::string method() const override { return "gmp"; }
  std::vector<mpz_class> search(const Window& window) override { return search_plainly(window); }
};

bool has_small_factor(const mpz_class& f) {
  constexpr uint64_t primes = 13ULL * 17 * 19 * 23 * 29 * 31 * 37 * 41 * 43 * 47 * 53 * 59;
  return f > 59 && mpz_gcd_ui(nullptr, f.get_mpz_t(), primes) != 1;
}

}  // namespace

std::vector<mpz_class> search_plainly(const Window& window) {
  std::vector<mpz_class> found;
  mpz_class f = window.first;
  for (uint64_t i = 0; i < window.count; ++i, f += window.step()) {
    if (!has_small_factor(f) && divides_mersenne(f, window.exponent)) found.push_back(f);
  }
  return found;
}

}  // namespace gimpsd::factoring

namespace gimpsd {

std::unique_ptr<factoring::Searcher> Device::open_searcher(unsigned /*bits*/, Arithmetic /*arithmetic*/) const {
  return std::make_unique<factoring::PlainSearcher>();
}

}  // namespace gimpsd
