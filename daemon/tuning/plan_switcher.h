// Keeps each of a device's two jobs on the plan for the company that it has.
//
// The best plan for one job can keep a second off the device altogether, and no one knows at a job's start whether a
// second will come. So when company comes or goes, a job that would take another plan saves itself and starts again.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "daemon/job/job.h"

namespace gimpsd::tuning {

class PlanSwitcher {
 public:
  // A job that is left alone waits so long for the next to come.
  explicit PlanSwitcher(double patience_seconds = 60) : patience_seconds_(patience_seconds) {}

  // As job::run(), in place 0 or 1, each on a thread of its own.
  job::Outcome run(size_t index, const primenet::Assignment& assignment, const Device& device, job::Options options,
                   const job::Observer& observer, const std::stop_token& stop);

 private:
  double patience_seconds_;
  std::array<std::atomic<bool>, 2> computing_{};
};

}  // namespace gimpsd::tuning
