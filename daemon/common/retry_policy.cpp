#include "daemon/common/retry_policy.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace gimpsd {

using namespace std::chrono_literals;
using Seconds = RetryPolicy::Seconds;

Seconds RetryPolicy::after_failures(unsigned failures, double jitter, std::chrono::seconds retry_after) const {
  const double factor = std::min(std::exp2(std::max(failures, 1U) - 1), 60.0) * (1 + jitter / 4);
  return std::max<Seconds>(std::chrono::ceil<std::chrono::milliseconds>(first_ * factor),
                           std::min<Seconds>(retry_after, 24h));
}

Seconds RetryPolicy::after_lasting_failure(double jitter) const { return after_failures(UINT_MAX, jitter); }

std::optional<Seconds> RetryPolicy::after_refusals(unsigned refusals) const {
  constexpr std::array factors{60, 240, 960, 2880};
  if (refusals > factors.size()) return std::nullopt;
  return first_ * factors.at(refusals - 1);
}

Seconds RetryPolicy::after_hang(unsigned earlier_times) const {
  return std::min(after_lasting_failure() * std::exp2(earlier_times), longest_wait_of_a_device);
}

Seconds RetryPolicy::pause_in_fetching(unsigned earlier_pauses) const {
  return std::min(first_wait() * (std::pow(4, std::min(earlier_pauses, 20U)) - 1), longest_wait_of_a_device);
}

Seconds RetryPolicy::after_slow_failure(Seconds took) { return took > 20ms ? 100 * took : 0s; }

}  // namespace gimpsd
