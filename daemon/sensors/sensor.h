// A card's temperature and power: from NVIDIA's management library if it is installed, or else from the kernel's hwmon
// files, which AMD's and Intel's drivers provide.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "engine/device.h"

namespace gimpsd::sensors {

struct Reading {
  std::optional<double> temperature_celsius;
  std::optional<double> power_watts;
};

// Never throws: what cannot be read is left out. A call can block for as long as a driver hangs, so it does not belong
// on the event loop. One thread at a time may call it.
using Sensor = std::function<Reading()>;

// The kernel's list of PCI devices, /sys/bus/pci/devices. Tests name another folder in GIMPSD_PCI_DEVICES.
std::filesystem::path pci_devices_folder();

struct Sources {
  std::string nvml = "libnvidia-ml.so.1";
  std::filesystem::path pci_devices = pci_devices_folder();
};

// Does not touch the driver: the card is looked up when the sensor is read.
Sensor sensor_of(const DeviceInfo& device, const Sources& sources = {});

}  // namespace gimpsd::sensors
