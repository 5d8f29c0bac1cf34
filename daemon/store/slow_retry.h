// The store tries again every second whatever has failed. That is too often for a step that reads or copies a large
// file before it fails, as on a full disk, so such a step waits as RetryPolicy::after_slow_failure() says.
#pragma once

#include <chrono>
#include <exception>
#include <functional>

#include "daemon/common/retry_policy.h"

namespace gimpsd::store {

class SlowRetry {
 public:
  // While it waits, it throws the last failure again.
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
