// How long to wait before trying again after a failure. Every back-off in the daemon is computed here: those of
// PrimeNet, mersenne.ca, proof transfers, alert channels, devices and the store. The callers only count their failures.
//
// The waits are multiples of one setting, retry_seconds, so that a test can shorten them all at once. The examples
// below are for its default of one minute.
#pragma once

#include <chrono>
#include <optional>

namespace gimpsd {

class RetryPolicy {
 public:
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds longest_wait_of_a_device = std::chrono::days(1);

  explicit RetryPolicy(Seconds first) : first_(std::chrono::ceil<std::chrono::milliseconds>(first)) {}

  Seconds first_wait() const { return first_; }

  // The wait after so many failures in a row, counted from 1. It doubles from a minute up to an hour. `jitter`, from 0
  // to 1, adds up to a quarter, so that the hosts of a farm drift apart. A server's Retry-After is obeyed for up to a
  // day.
  Seconds after_failures(unsigned failures, double jitter = 0, std::chrono::seconds retry_after = {}) const;
  // The longest of those waits, for a failure that is not expected to pass soon.
  Seconds after_lasting_failure(double jitter = 0) const;

  // The wait after a server has refused a result or a proof so many times, counted from 1: 1, 4, 16 and 48 hours. After
  // that it returns nothing, and the result is held for the operator.
  std::optional<Seconds> after_refusals(unsigned refusals) const;

  // The wait of a device that has hung or crashed the service, and has done that so many times before. It doubles from
  // an hour up to a day, since each further trial may cost every device a restart.
  Seconds after_hang(unsigned earlier_times) const;

  // The pause in fetching work for a device whose jobs keep failing, after so many earlier pauses: 0, 3, 15, 63, ...
  // minutes, up to a day.
  Seconds pause_in_fetching(unsigned earlier_pauses) const;

  // The wait between the starts of two tries of a step that works for so long before it fails, such as copying a large
  // file to a full disk. It keeps such tries to 1% of the time. A step that fails quickly need not wait.
  static Seconds after_slow_failure(Seconds took);

 private:
  std::chrono::milliseconds first_;
};

}  // namespace gimpsd
