// Why a job failed. The service decides from the kind whether to blame the assignment, the device or neither.
#pragma once

#include <stdexcept>
#include <string>

namespace gimpsd::job {

// The checkpoints are kept in every case.
struct Failed {
  enum class Kind {
    bad_work,    // no device can run it as it stands: its kind, its plan, a missing start value, a newer format
    no_plan,     // this device cannot run it, but another might
    bad_device,  // the device was lost repeatedly, or failed its self-test or check after check
    disk,        // worth trying again later
    host,        // likewise: memory, threads or something else that is no fault of the device
    in_use,      // another worker or process is running the same job
  };
  Kind kind = Kind::bad_work;
  std::string message;
  // The device failed before any work, in a way that says nothing about the job: in its self-test, or as UnfitDevice.
  bool unfit_device = false;
};

// A stop was honoured, but not by a checkpoint.
struct Unsaved : std::runtime_error {
  Unsaved() : std::runtime_error("stopped, but the latest work could not be saved") {}
};

Failed failure_from(const std::exception& error);

}  // namespace gimpsd::job
