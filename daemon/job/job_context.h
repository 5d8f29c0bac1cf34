// Everything that a running job of any kind works with: its locked folder, its engine, and the means to report progress
// and to notice a stop request. Constructing it checks that the job fits the host's memory.
#pragma once

#include <functional>
#include <stop_token>

#include "daemon/job/job.h"
#include "daemon/job/meter.h"
#include "engine/work/common/engine_supervisor.h"
#include "engine/work/common/pacer.h"

namespace gimpsd::job {

class JobContext {
 public:
  JobContext(const primenet::Assignment& work, const Device& on, const Options& with, const Observer& observer,
             std::stop_token stop_token);

  // Passes the progress to the observer, and adds what the supervisor knows about sharing the device.
  void report(Progress progress) const;
  // Calls `flush` once a second until it returns true, however long the disk is full. Throws Unsaved if a stop is
  // requested that may not wait for the disk.
  void keep_trying(const std::function<bool()>& flush);

  // Returns the iteration at which a test of so many iterations is to end, which is earlier with Options::stop_at.
  uint64_t last_iteration(uint64_t iterations) const;
  // Completes a result with the fields that all kinds share. `length` is that of the FFT, if one was used.
  primenet::Result result(primenet::WorkResult outcome, unsigned errors = 0, uint64_t length = 0);

  const primenet::Assignment& assignment;
  const uint32_t exponent;
  const Device& device;
  const Options& options;
  const std::stop_token stop;
  const Notify notify;
  const uint64_t spare_host_bytes;  // the host's memory that is left beside what the job needs in any case
  const Paths paths;
  // These three serve arithmetic modulo M. The pacer counts the products, and passes the count to the meter.
  Meter meter;
  Pacer pacer;
  EngineSupervisor supervisor;

 private:
  const Observer& observer_;
  FolderLock lock_;
};

}  // namespace gimpsd::job
