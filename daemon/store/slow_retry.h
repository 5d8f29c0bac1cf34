// The store tries again every second whatever has failed. That is too often for a step that reads or copies a large
// file before it fails, as on a full disk, so such a step waits a hundred times as long as its last try took.
#pragma once

#include <chrono>
#include <exception>
#include <functional>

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
      if (const Clock::duration took = Clock::now() - began; took > quick) next_try_ = began + 100 * took;
      throw;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds quick{20};

  Clock::time_point next_try_;
  std::exception_ptr failure_;
};

}  // namespace gimpsd::store
