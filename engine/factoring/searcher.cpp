#include "engine/factoring/searcher.h"

#include <memory>
#include <utility>

#include "engine/device.h"
#include "engine/math/factors.h"

namespace gimpsd::factoring {
namespace {

class PlainSearcher final : public Searcher {
 public:
  std::string method() const override { return "gmp"; }
  Searched search(const Window& window) override { return search_with_gmp(window); }
};

bool has_small_factor(const mpz_class& f) {
  constexpr uint64_t primes = 13ULL * 17 * 19 * 23 * 29 * 31 * 37 * 41 * 43 * 47 * 53 * 59;
  return f > 59 && mpz_gcd_ui(nullptr, f.get_mpz_t(), primes) != 1;
}

}  // namespace

std::vector<mpz_class> hits_in(const Window& window, Searched searched) {
  if (searched.covered != window) throw DeviceError("the device did not account for all candidates of a class");
  return std::move(searched.hits);
}

Searched search_with_gmp(const Window& window) {
  Searched searched{.covered = window.part(0, 0)};
  for (mpz_class f = window.first; searched.covered.count < window.count; ++searched.covered.count) {
    if (!has_small_factor(f) && divides_mersenne(f, window.exponent)) searched.hits.push_back(f);
    f += window.step();
  }
  return searched;
}

}  // namespace gimpsd::factoring

namespace gimpsd {

std::unique_ptr<factoring::Searcher> Device::open_searcher(const SearcherRequest& /*request*/) const {
  return std::make_unique<factoring::PlainSearcher>();
}

}  // namespace gimpsd
