// Detects that a job runs far slower than similar jobs usually do on its device. A slowdown counts only if it lasts for
// a whole window of ten minutes, so a check, a checkpoint or another program's brief use of the GPU is ignored.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "daemon/service/common/clock.h"

namespace gimpsd::service {

class SpeedMonitor {
 public:
  // The ratio of costs that counts as a slowdown. It is below 2, so that half speed is caught, and above the step from
  // one FFT length to the next.
  static constexpr double far = 1.7;

  // `load` is a key for all that the device is running, so that under one load `cost` should stay the same. When a
  // window establishes a new usual cost, this records it and returns its ratio to the old one.
  std::optional<double> observe(const std::string& load, double cost, std::map<std::string, double>& usual_costs,
                                Time now) {
    if (!window_ || window_->load != load) window_ = {load, now + length, cost, cost};
    window_->least = std::min(window_->least, cost);
    window_->most = std::max(window_->most, cost);
    if (now < window_->end) return std::nullopt;

    const Window seen = *std::exchange(window_, std::nullopt);
    if (usual_costs.size() >= most_loads && !usual_costs.contains(load)) usual_costs.erase(usual_costs.begin());
    double& usual = usual_costs.try_emplace(load, seen.most).first->second;
    if (seen.least > far * usual) return seen.least / std::exchange(usual, seen.least);
    if (seen.most < 0.95 * usual) return seen.most / std::exchange(usual, seen.most);
    return std::nullopt;
  }
  void discard_window() { window_.reset(); }

 private:
  static constexpr Seconds length = std::chrono::minutes(10);
  static constexpr size_t most_loads = 200;

  struct Window {
    std::string load;
    Time end;
    double least = 0;
    double most = 0;
  };
  std::optional<Window> window_;
};

}  // namespace gimpsd::service
