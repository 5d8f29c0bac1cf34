// What a job of any kind works with: its locked folder, its device, and the ways to tell of itself and to be stopped.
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

  void report(Progress progress) const;
  // Calls `flush` until it says that all is saved, however long the disk is full. Throws Unsaved on a stop that may not
  // wait.
  void keep_trying(const std::function<bool()>& flush);

  primenet::Result result(primenet::Result::Outcome outcome, unsigned errors = 0, uint64_t length = 0);

  const primenet::Assignment& assignment;
  const uint32_t exponent;
  const Device& device;
  const Options& options;
  const std::stop_token stop;
  const Notify notify;
  const uint64_t spare_host_bytes;  // beside what the job needs in any case
  const Paths paths;
  // These three are for arithmetic modulo M. The pacer reports through the meter.
  Meter meter;
  Pacer pacer;
  EngineSupervisor supervisor;

 private:
  const Observer& observer_;
  FolderLock lock_;
};

}  // namespace gimpsd::job
