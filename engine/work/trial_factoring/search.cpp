#include "engine/work/trial_factoring/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "engine/factoring/known_factors.h"
#include "engine/math/factors.h"
#include "engine/math/fingerprint.h"
#include "engine/stopwatch.h"

namespace gimpsd::factoring {
namespace {

constexpr uint64_t shortest_window = 4096;

Window damaged(Window window, InjectedFault& fault) {
  if (fault.choose(2) == 0) {
    window.count = fault.flipped(window.count, std::bit_width(window.count)).get_ui();
  } else {
    window.first = fault.flipped(window.first, mpz_sizeinbase(window.first.get_mpz_t(), 2) - 1);
  }
  return window;
}

}  // namespace

Search::Search(const Device& device, Arithmetic arithmetic, Range range, Position start, Notify notify)
    : device_(device),
      request_{std::max(range.to_bits, least_known_bits), arithmetic},
      range_(range),
      position_(std::move(start)),
      notify_(std::move(notify)) {
  request_.on_fallback = [tell = notify_](const std::string& why) {
    tell(NoticeLevel::alert, "using another method of trial factoring: " + why);
  };
  if (position_ != Position{} && !is_done()) {
    notify_(NoticeLevel::news, fmt::format("resuming at class {} of {}", position_.next_class, classes));
  }
}

uint64_t Search::advance(InjectedFault& fault) {
  constexpr unsigned most_tries = 3;
  std::string last_failed;
  for (unsigned tries = 1;; ++tries) {
    try {
      if (!searcher_) open();
      return stride(fault);
    } catch (const DeviceError& error) {
      const std::string failed = method();  // empty if none could be opened
      searcher_.reset();
      ++position_.errors;
      const bool failed_twice = !failed.empty() && std::exchange(last_failed, failed) == failed;
      if (failed_twice && request_.avoid.emplace(failed, error.what()).second) tries = 0;
      if (tries == most_tries) throw DeviceError(fmt::format("{} ({} tries)", error.what(), tries));
      notify_(NoticeLevel::warning, fmt::format("{}; starting the device again", error.what()));
    }
  }
}

void Search::open() {
  searcher_ = device_.open_searcher(request_);
  window_length_ = shortest_window;
  find_known_factor(shortest_window);
  notify_(NoticeLevel::news, "trial factoring with " + method());
}

uint64_t Search::stride(InjectedFault& fault) {
  const Stopwatch stopwatch;
  Position next = position_;
  uint64_t searched = 0;
  for (std::optional<Window> window; stopwatch.seconds() < 1 && (window = next_window(range_, next, window_length_));) {
    const Searched done = searcher_->search(fault.is_due_by(next.next_class) ? damaged(*window, fault) : *window);
    for (const mpz_class& hit : hits_in(*window, done)) {
      if (!divides_mersenne(hit, range_.exponent)) throw DeviceError("the device reported a false factor");
      next.factors.push_back(hit);
    }
    next.done_in_class += window->count;
    next.searched += done.covered.count;
    searched += window->count;
    // A window takes about half a second at most, so that a stop is never far off.
    const double half_a_second = static_cast<double>(searched) / stopwatch.seconds() / 2;
    window_length_ = std::max(shortest_window, static_cast<uint64_t>(half_a_second));
  }
  find_known_factor(shortest_window + searched / 1024);
  if (!is_consistent(range_, next)) throw HostFault();
  position_ = std::move(next);
  return searched;
}

// The factor's place in the window is random, so that over time every work-item and compute unit is checked.
void Search::find_known_factor(uint64_t among) {
  const KnownFactor known = known_factor(range_.to_bits);
  if (search_all(*searcher_, window_around(known, among, random_())) != std::vector{known.factor}) {
    throw DeviceError(
        fmt::format("the device missed the known factor {} of M{}", known.factor.get_str(), known.exponent));
  }
}

std::vector<mpz_class> factors_to_report(const std::vector<mpz_class>& hits, uint32_t p) {
  std::set<mpz_class> factors;
  for (const mpz_class& hit : hits) {
    const std::vector<mpz_class> parts = split_factor(hit, p);
    // A product with a small prime survives one device's sieve and not another's. The result must not depend on that.
    if (parts.size() > 1 && parts.front() < deepest_sieve) continue;
    factors.insert(parts.begin(), parts.end());
  }
  return {factors.begin(), factors.end()};
}

}  // namespace gimpsd::factoring
