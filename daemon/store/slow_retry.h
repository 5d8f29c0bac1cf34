// A back-off for the store's expensive steps. The store retries whatever has failed every second. That is too often for
// a step that reads or copies a large file before it fails, as on a full disk, so such a step waits as
// RetryPolicy::after_slow_failure() says.
#pragma once

#include <chrono>
#include <exception>
#include <functional>

#include "daemon/common/retry_policy.h"

namespace gimpsd::store {

class SlowRetry {
 public:
  // Runs the step. During the back-off it rethrows the last failure instead.
  void run(const std::function<void()>& step) {
    const Clock::time_point began = Clock::now();
    if (began < next_try_) std::rethrow_exception(failure_);
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
      next_try_ = began + std::chrono::ceil<Clock::duration>(RetryPolicy::after_slow_failure(Clock::now() - began));
      throw;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_try_;
  std::exception_ptr failure_;
};

}  // namespace gimpsd::store
