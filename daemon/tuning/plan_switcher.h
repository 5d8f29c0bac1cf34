// Switches a job between two FFT plans: the fastest when it has the device to itself, and the fastest when it shares
// the device with a second job.
//
// The best plan for one job can leave no room for a second, and at a job's start nobody knows whether a second will
// come. So when the other job starts or ends, a job whose best plan changes saves a checkpoint and starts again.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "daemon/job/job.h"

namespace gimpsd::tuning {

class PlanSwitcher {
 public:
  // A job that is left alone waits `patience_seconds` before it switches, since another job may be about to start.
  explicit PlanSwitcher(double patience_seconds = 60) : patience_seconds_(patience_seconds) {}

  // Like job::run(), for the job in slot `index`, which is 0 or 1. Each slot calls this from its own thread.
  job::Outcome run(size_t index, const primenet::Assignment& assignment, const Device& device, job::Options options,
                   const job::Observer& observer, const std::stop_token& stop);

 private:
  double patience_seconds_;
  std::array<std::atomic<bool>, 2> computing_{};
};

}  // namespace gimpsd::tuning
