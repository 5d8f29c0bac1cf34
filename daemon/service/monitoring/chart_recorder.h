// The charts' history: status reports, averaged over equal steps of time and kept for a day and for a month.
#pragma once

#include <array>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/status/report.h"
#include "daemon/store/notes.h"

namespace gimpsd::service {

class ChartRecorder {
 public:
  explicit ChartRecorder(const std::vector<store::ChartPoint>& stored);

  // Takes reports at equal intervals.
  void sample(const status::Report& report);
  // The points that have changed since the last call.
  std::vector<store::ChartPoint> take_changes();
  status::History history(status::Span span) const;

 private:
  class Mean {
   public:
    void add(std::optional<double> value, double weight);
    std::optional<double> value() const { return weight_ > 0 ? std::optional(sum_ / weight_) : std::nullopt; }

   private:
    double sum_ = 0;
    double weight_ = 0;
  };
  struct Step {
    std::optional<std::time_t> time;
    Mean busy, us_per_iteration, celsius, watts;
    void add(const status::Point& point, double weight);
  };
  struct Chart {
    std::map<std::time_t, status::Point> points;
    Step latest;
    std::optional<std::time_t> changed_from;
  };
  struct DeviceCharts {
    std::array<Chart, 2> by_span;
    std::optional<uint64_t> errors;  // at the last sample
  };

  static void add(Chart& chart, status::Span span, const status::Point& sample);

  std::map<std::string, DeviceCharts> devices_;
};

// The interval at which the chronicle expects its samples.
inline constexpr std::time_t sample_seconds = 2;

}  // namespace gimpsd::service
