// The reasons for which a job can fail. The service uses the kind of failure to decide whether to blame the assignment,
// the device or neither.
#pragma once

#include <stdexcept>
#include <string>

namespace gimpsd::job {

// The job's checkpoints are kept whatever the reason.
struct Failed {
  enum class Kind {
    bad_work,    // No device can run it: for example its plan is wrong, or its files are of a newer format.
    no_plan,     // This device cannot run it, but another might.
    bad_device,  // The device was lost repeatedly, failed its self-test, or failed one check after another.
    disk,        // A file could not be read or written. It is worth trying again later.
    host,        // The host lacked memory or threads, or had another fault. This too may pass.
    in_use,      // Another thread or process is running the same job.
  };
  Kind kind = Kind::bad_work;
  std::string message;
  // The device failed before it began the work, in its self-test or with UnfitDevice, so the job is not to blame.
  bool unfit_device = false;
};

// Thrown if a job has stopped on request but could not write its checkpoint.
struct Unsaved : std::runtime_error {
  Unsaved() : std::runtime_error("stopped, but the latest work could not be saved") {}
};

// Classifies an exception that has ended a job.
Failed failure_from(const std::exception& error);

}  // namespace gimpsd::job
