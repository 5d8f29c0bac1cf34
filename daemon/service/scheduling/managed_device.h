// All that the service knows of one device, apart from its jobs. What is in the notes follows the card by its id.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "daemon/sensors/sensor.h"
#include "daemon/service/scheduling/health.h"

namespace gimpsd::service {

// The share of its time that a device may work. It falls at each reading above the limit, and creeps back at each that
// is clearly below: heat follows the load only slowly, so large steps would overshoot.
class Thermostat {
 public:
  void sensed(std::optional<double> celsius, std::optional<double> limit) {
    if (!celsius || !limit) {
      share_ = 1;
    } else if (*celsius > *limit) {
      share_ = std::max(share_ * 0.95, 0.05);
    } else if (*celsius <= *limit - 3) {
      share_ = std::min(share_ + 0.01, 1.0);
    }
  }
  double share() const { return share_; }
  bool throttled() const { return share_ < 1; }

 private:
  double share_ = 1;
};

struct ManagedDevice {
  ManagedDevice(const Setup& setup, const DeviceSetup& device, store::DeviceNotes& device_notes, Time now, Date date)
      : notes(device_notes), health(setup, device, device_notes, now, date), last_temperature(now), last_advance(now) {}

  store::DeviceNotes& notes;
  Health health;
  Thermostat thermostat;
  sensors::Reading reading;
  Time sensed;
  Time last_temperature;           // when one was last read, or else the last time that the device was idle
  bool compiling = false;          // whether one of its jobs is waiting for the driver's compiler
  Time last_advance;               // of its work, or else the last time that none was expected
  std::deque<Time> failed_checks;  // the latest few
};

using ManagedDevices = std::vector<ManagedDevice>;  // as Setup::devices

}  // namespace gimpsd::service
